import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { VaultSecrets } from "../../connections/vault-secrets.ts";
import type { Store } from "../../store/store.ts";
import type { ListedTool, Listing } from "../../upstream/listing.ts";
import { functionNameFor } from "../names.ts";
import type { Revisions } from "../revisions.ts";
import { CHANGED_UPSTREAM } from "../tool.ts";
import type { Tools } from "../tools.ts";
import { checkPinned, sourceFor } from "./pinned.ts";

const NO_LONGER_LISTED = "Its server no longer lists it.";
const TOOLS_PER_STEP = 10;

interface Parts {
  store: Store;
  tools: Tools;
  revisions: Revisions;
  vaultSecrets: VaultSecrets;
}

/** Brings a connection's tools in step with its server's list. It publishes nothing, and can only hold back. */
export function syncTools(parts: Parts, connectionId: string, listing: Listing): void {
  parts.store.write(() => {
    for (const step of stepsOf(parts, connectionId, listing)) step();
  });
}

/** The same in many transactions, with other work in between: checking 500 new tools takes over a second. */
export async function syncToolsGradually(
  parts: Parts,
  connectionId: string,
  listing: Listing,
  signal: AbortSignal,
): Promise<void> {
  for (const [index, step] of stepsOf(parts, connectionId, listing).entries()) {
    if (index > 0) await nextTurn();
    if (signal.aborted) return;
    parts.store.write(step);
  }
}

/** Each step reads the tools afresh, since they may be changed between two. */
function stepsOf(parts: Parts, connectionId: string, received: Listing): (() => void)[] {
  // The session masks only the secrets of its own connection.
  const listing = { ...received, tools: parts.vaultSecrets.getMatcher().maskJson(received.tools) };
  // Those that can keep their names choose first.
  const waiting = listing.tools.toSorted((a, b) => Number(keepsItsName(b.name)) - Number(keepsItsName(a.name)));
  const steps = [(): void => holdBackUnlisted(parts, connectionId, listing)];
  while (waiting.length > 0) {
    const slice = waiting.splice(0, TOOLS_PER_STEP);
    steps.push(() => syncListed(parts, connectionId, slice));
  }
  return steps;
}

function keepsItsName(name: string): boolean {
  return /^[\w-]{1,64}$/.test(name);
}

function holdBackUnlisted({ tools }: Parts, connectionId: string, listing: Listing): void {
  const names = new Set<string | undefined>(listing.tools.map(({ name }) => name));
  for (const { id, upstreamName, archived } of tools.ofConnection(connectionId)) {
    if (!archived && !names.has(upstreamName)) tools.noteUpstream(id, { upstreamName, heldBack: NO_LONGER_LISTED });
  }
}

function syncListed({ tools, revisions }: Parts, connectionId: string, slice: ListedTool[]): void {
  const known = new Map(tools.ofConnection(connectionId).map((tool) => [tool.upstreamName, tool]));
  const taken = new Set(known.values().map(({ draftName }) => draftName));
  for (const listed of slice) {
    const before = known.get(listed.name);
    if (before?.archived) continue;
    const isFree = keepsItsName(listed.name) && !taken.has(listed.name);
    const name = before?.draftName ?? (isFree ? listed.name : functionNameFor(listed.name, (each) => taken.has(each)));
    taken.add(name);

    const source = sourceFor(name, listed);
    const [toolId, baseRevision] = [before?.id ?? randomUUID(), before?.latestRevision ?? 0];
    const isAsBefore = revisions.find(toolId, baseRevision)?.source === source;
    if (isAsBefore && before?.heldBack !== NO_LONGER_LISTED && !before?.unverified) continue;
    const {
      problems: [problem],
      definition,
    } = checkPinned(source);
    const { published } = tools.addRevision(
      { toolId, connectionId, kind: "upstream", baseRevision, source },
      definition ?? { name, description: "" },
    );
    const heldBack = problem
      ? `It cannot be published: ${problem.message}`
      : published && published.program.source !== source
        ? CHANGED_UPSTREAM
        : undefined;
    tools.noteUpstream(toolId, { upstreamName: listed.name, heldBack });
  }
}
