import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Connection } from "../../api/queries.ts";
import { ConnectionName } from "../../ui/badge.tsx";

/** The way back to a connection, at the start of the title of a page under it. */
export function ConnectionCrumb({ connection: { id, settings } }: { connection: Connection }): ReactNode {
  return (
    <>
      <Link
        to="/connections/$connectionId"
        params={{ connectionId: id }}
        className="flex min-w-0 font-medium text-muted hover:text-ink"
      >
        <ConnectionName name={settings.account_alias} production={settings.production} />
      </Link>
      <span className="font-normal text-muted">/</span>
    </>
  );
}
