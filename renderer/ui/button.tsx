import { clsx } from "clsx";
import { LoaderCircle } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const LOOKS = {
  primary: "bg-accent text-on-accent hover:brightness-110",
  plain: "border border-edge bg-raised hover:bg-hover",
  danger: "border border-edge bg-raised text-bad hover:bg-bad/10",
  quiet: "text-muted hover:bg-hover hover:text-ink",
};
type Look = keyof typeof LOOKS;

/** Also for links that should look like buttons. */
export function buttonStyle(look: Look = "plain"): string {
  return clsx(
    "inline-flex h-7 shrink-0 items-center justify-center gap-1.5 rounded-md px-2.5 font-medium whitespace-nowrap",
    "select-none disabled:pointer-events-none disabled:opacity-45",
    LOOKS[look],
  );
}

interface Props extends ComponentProps<"button"> {
  look?: Look;
  busy?: boolean;
}

export function Button({ look, busy = false, disabled = false, className, children, ...rest }: Props): ReactNode {
  return (
    <button type="button" disabled={disabled || busy} className={clsx(buttonStyle(look), className)} {...rest}>
      {busy && <LoaderCircle className="animate-spin" />}
      {children}
    </button>
  );
}
