import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, client } from "../../api/client.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { List } from "../../ui/page.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { CaseRow } from "./cases/case-row.tsx";
import { hasFailed, type Replay, type Replaying, useReplay } from "./cases/use-cases.ts";
import { DiffView } from "./diff-view.tsx";
import type { Candidate } from "./publish-dialog.tsx";
import type { Definition } from "./use-validation.ts";

type Tab = "Code" | "What agents see" | "Cases" | "Paths reached";

/** What publishing will change: the code, the definition, the cases' outcomes and where their requests go. */
export function PublishReview({ candidate, replaying }: { candidate: Candidate; replaying: Replaying }): ReactNode {
  const { tool, revision, source, definition } = candidate;
  const { id, version, publishedRevision } = tool;
  const isFirst = publishedRevision === null;
  const published = useQuery(
    api.tools.revision.queryOptions({ id, number: publishedRevision ?? 0 }, { enabled: !isFirst }),
  ).data;
  const publishedDefinition = useQuery({
    queryKey: ["published definition", id, version],
    queryFn: () => client.tools.publishedDefinition.query({ id }),
  }).data;
  const reachedBefore = reachedBy(useReplay(id, undefined).data);
  const reached = reachedBy(replaying.data);
  const failures = replaying.data?.filter(hasFailed) ?? [];
  const [chosen, setChosen] = useState<Tab>();

  const diff = (before: string | undefined, after: string): ReactNode =>
    (isFirst || before !== undefined) && (
      <DiffView
        before={{ label: isFirst ? "Nothing is published" : `Published: revision ${publishedRevision}`, text: before }}
        after={{ label: `Revision ${revision}`, text: after }}
      />
    );
  const [seenBefore, seen] = [publishedDefinition ? asSeen(publishedDefinition) : undefined, asSeen(definition)];
  const paths = [...reached.union(reachedBefore)].toSorted();
  const markOf = (path: string): string => (reachedBefore.has(path) ? (reached.has(path) ? "" : "−") : "+");
  const noCases = (
    <p className="text-muted">
      {tool.kind === "upstream"
        ? "An MCP server's tools have no cases."
        : "It has no test cases. Save a run as one, and it is replayed here."}
    </p>
  );

  return (
    <Tabs
      className="-mx-4 -my-3"
      value={chosen ?? (failures.length > 0 ? "Cases" : isFirst && !tool.proposedBy ? "What agents see" : "Code")}
      onChange={setChosen}
      tabs={{
        Code: { isChanged: published && published.source !== source, content: diff(published?.source, source) },
        "What agents see": {
          isChanged: seenBefore !== undefined && seenBefore !== seen,
          content: diff(seenBefore, seen),
        },
        Cases: {
          count: replaying.data?.length,
          content: replaying.error ? (
            <Notice tone="bad">{replaying.error.message}</Notice>
          ) : replaying.data?.length === 0 ? (
            noCases
          ) : (
            <List>
              {[...failures, ...(replaying.data?.filter((each) => !hasFailed(each)) ?? [])].map((replay, index) => (
                <CaseRow key={index} name={replay.expected.name} replay={replay} />
              ))}
            </List>
          ),
        },
        "Paths reached": {
          isChanged: !isFirst && paths.some((path) => markOf(path) !== ""),
          content:
            replaying.data?.length === 0 ? (
              noCases
            ) : paths.length === 0 ? (
              <p className="text-muted">The cases made no request.</p>
            ) : (
              <List>
                {paths.map((path) => (
                  <li
                    key={path}
                    className={`px-3 py-1 font-mono wrap-anywhere whitespace-pre-wrap ${{ "+": "bg-good/12", "−": "bg-bad/12" }[markOf(path)] ?? ""}`}
                  >
                    <InertText>{`${markOf(path) || " "} ${path}`}</InertText>
                  </li>
                ))}
              </List>
            ),
        },
      }}
    />
  );
}

function reachedBy(replays: Replay[] = []): Set<string> {
  return new Set(replays.flatMap(({ reached }) => reached));
}

function asSeen({ listEntry }: Definition): string {
  return JSON.stringify(listEntry, null, 2);
}
