import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface PageProps {
  title: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, actions, children }: PageProps): ReactNode {
  return (
    <div className="flex h-full flex-col">
      <header className="flex h-12 shrink-0 items-center gap-2 border-b px-4">
        <h1 className="flex min-w-0 flex-1 items-center gap-2 text-sm font-semibold">{title}</h1>
        {actions}
      </header>
      {children}
    </div>
  );
}

/** The scrolling part of a page, as one column. */
export function PageBody({ narrow = false, children }: { narrow?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="relative min-h-0 min-w-0 flex-1 overflow-y-auto">
      <div className={clsx("mx-auto flex flex-col gap-7 p-6", narrow ? "max-w-2xl" : "max-w-5xl")}>{children}</div>
    </div>
  );
}

interface SectionProps {
  /** For a link that scrolls to it. */
  id?: string;
  title: string;
  hint?: ReactNode;
  children: ReactNode;
}

export function Section({ id, title, hint, children }: SectionProps): ReactNode {
  return (
    <section id={id} aria-label={title} className="flex min-w-0 scroll-mt-6 flex-col gap-2">
      <div>
        <h2 className="font-semibold">{title}</h2>
        {hint && <p className="text-muted">{hint}</p>}
      </div>
      {children}
    </section>
  );
}

/** Rows in a frame. */
export function List({ children }: { children: ReactNode }): ReactNode {
  return <ul className="divide-y overflow-hidden rounded-lg border">{children}</ul>;
}

/** `stacked` puts each name above its value, for a narrow panel. */
export function Facts({ facts, stacked = false }: { facts: Record<string, ReactNode>; stacked?: boolean }): ReactNode {
  return (
    <dl className={stacked ? "[&_dd]:mb-3" : "grid grid-cols-[max-content_minmax(0,1fr)] gap-x-6 gap-y-1.5"}>
      {Object.entries(facts)
        .filter(([, value]) => value !== null)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-sm flex-col items-center gap-1 px-4 py-10 text-center">
      <Icon className="mb-2 size-6! text-muted" strokeWidth={1.5} />
      <h2 className="text-sm font-semibold">{title}</h2>
      <p className="text-muted">{children}</p>
      {action && <div className="mt-3 flex gap-2">{action}</div>}
    </div>
  );
}
