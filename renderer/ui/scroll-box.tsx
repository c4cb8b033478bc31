import { clsx } from "clsx";
import type { ReactNode } from "react";

/** Text that may overflow. It takes the focus, so that the keyboard can scroll it. */
export function ScrollBox({ className, children }: { className: string; children: ReactNode }): ReactNode {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
    <div tabIndex={0} className={clsx("overflow-y-auto -outline-offset-2", className)}>
      {children}
    </div>
  );
}
