import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { buttonStyle } from "../../ui/button.tsx";
import { formatCount } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { List, PageBody, Section } from "../../ui/page.tsx";
import { useSearch } from "../../ui/use-search.tsx";
import { toTool } from "../tools/links.ts";
import type { Listing, Outcome, Plan } from "./use-import.ts";

export interface Finished {
  outcome: Outcome;
  plan: Plan;
  isNewConnection: boolean;
}

export function Summary({ listing, outcome, plan, isNewConnection }: Finished & { listing: Listing }): ReactNode {
  const { connectionId, saved } = outcome;
  const savedNames = new Set(saved.map(({ name }) => name));
  const neverOffered = listing.operations.flatMap((operation, index) => {
    const reason = plan.obstacles[index];
    return reason && !savedNames.has(operation.name) ? { ...operation, reason } : [];
  });
  const [first] = saved;
  const notes = [
    ...listing.notes,
    ...(plan.hasCredential && !isNewConnection
      ? ["The credential in the source was not kept. The tools use the connection's."]
      : []),
  ];
  return (
    <PageBody>
      <Notice
        tone="good"
        actions={
          saved.length === 1 && first ? (
            <Link {...toTool(connectionId, first.toolId)} autoFocus className={buttonStyle("primary")}>
              Review the draft
            </Link>
          ) : (
            <Link
              to="/connections/$connectionId"
              params={{ connectionId }}
              autoFocus
              className={buttonStyle("primary")}
            >
              Review the drafts
            </Link>
          )
        }
      >
        {formatCount(saved.length, "draft")} saved. Agents see a tool only once you publish it.
      </Notice>
      {notes.length > 0 && (
        <ul className="list-disc space-y-1 pl-4 wrap-anywhere text-muted">
          {notes.map((note) => (
            <li key={note}>
              <InertText>{note}</InertText>
            </li>
          ))}
        </ul>
      )}
      <Remarks title="Left out" rows={neverOffered.map((each) => ({ ...each, notes: [each.reason] }))} />
      <Remarks title="Imported in part" rows={saved.filter((each) => each.notes.length > 0)} />
    </PageBody>
  );
}

function Remarks({ title, rows }: { title: string; rows: Omit<Outcome["saved"][number], "toolId">[] }): ReactNode {
  const { shown, search } = useSearch(rows, "an operation");
  return (
    rows.length > 0 && (
      <Section title={`${title}: ${rows.length.toLocaleString()}`}>
        {search}
        <List>
          {shown.map(({ name, method, path, notes }) => (
            <li key={name} className="px-4 py-2 wrap-anywhere">
              <code className="mr-2 font-medium">{name}</code>
              <span className="text-xs text-muted">
                {method} <InertText>{path}</InertText>
              </span>
              {notes.map((note) => (
                <p key={note} className="text-muted">
                  <InertText>{note}</InertText>
                </p>
              ))}
            </li>
          ))}
        </List>
      </Section>
    )
  );
}
