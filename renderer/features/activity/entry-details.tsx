import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { CallDetails, EntryInFull } from "../../../main/activity/entry.ts";
import { api } from "../../api/client.ts";
import { ConnectionName } from "../../ui/badge.tsx";
import { buttonStyle } from "../../ui/button.tsx";
import { CodeBlock } from "../../ui/code-block.tsx";
import { formatDuration, formatMoment } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Facts, Section } from "../../ui/page.tsx";
import { SaveLoggedCall } from "../tools/cases/save-logged-call.tsx";
import { EntryStatus, PartialBadge } from "./entry-status.tsx";
import { ConsoleLines, ExchangeList } from "./exchange-list.tsx";
import type { ActivitySearch } from "./search-params.ts";

export function EntryDetails({ id }: { id: number }): ReactNode {
  const { data: entry, error } = useQuery(api.activity.get.queryOptions({ id }));
  return (
    <aside
      aria-label="Details"
      className="relative flex w-[min(32rem,52%)] shrink-0 flex-col gap-5 overflow-y-auto border-l p-4"
    >
      <Link
        to="/activity"
        search={(current: ActivitySearch) => ({ ...current, entry: undefined })}
        aria-label="Close the details"
        className={`${buttonStyle("quiet")} absolute top-3 right-2 px-1.5!`}
      >
        <X />
      </Link>
      {error && <p className="text-muted">{error.message}</p>}
      {entry && <Summary entry={entry} />}
      {entry && <SaveLoggedCall entry={entry} />}
      {entry?.arguments && (
        <Section title="Arguments">
          <CodeBlock label="Arguments" text={entry.arguments} />
        </Section>
      )}
      {entry?.details && <Course details={entry.details} />}
    </aside>
  );
}

function Summary({ entry }: { entry: EntryInFull }): ReactNode {
  const { status, at, actor, connectionName, production, toolName, revision, durationMs, summary, details } = entry;
  return (
    <Facts
      facts={{
        Status: (
          <span className="flex gap-2">
            <EntryStatus status={status} isError={entry.isError} />
            {entry.isPartial && <PartialBadge />}
          </span>
        ),
        When: formatMoment(at),
        By: actor,
        Connection: connectionName && <ConnectionName name={connectionName} production={production} />,
        Tool: toolName && (
          <>
            <code>
              <InertText>{toolName}</InertText>
            </code>
            {revision !== null && `, revision ${revision}`}
          </>
        ),
        Took: durationMs === null ? null : formatDuration(durationMs),
        Waited: details?.waitedMs === undefined ? null : `${formatDuration(details.waitedMs)} for a person`,
        "Thrown at": details?.line === undefined ? null : `Line ${details.line}`,
        Note: summary === "" || details?.result?.startsWith(summary) ? null : <InertText>{summary}</InertText>,
      }}
    />
  );
}

function Course({ details: { events, exchanges, console, result } }: { details: CallDetails }): ReactNode {
  return (
    <>
      {events.length > 0 && (
        <Section title="Decisions">
          <ol>
            {events.map(({ at, text }, index) => (
              <li key={index} className="flex gap-3">
                <time className="shrink-0 text-xs leading-5 text-muted tabular-nums">{formatMoment(at)}</time>
                <span className="min-w-0 wrap-anywhere">
                  <InertText>{text}</InertText>
                </span>
              </li>
            ))}
          </ol>
        </Section>
      )}
      <Section title="Requests">
        <ExchangeList exchanges={exchanges} empty="None." />
      </Section>
      {result && (
        <Section title="Result">
          <CodeBlock label="Result" text={result} />
        </Section>
      )}
      {console.length > 0 && (
        <Section title="Console">
          <ConsoleLines lines={console} />
        </Section>
      )}
    </>
  );
}
