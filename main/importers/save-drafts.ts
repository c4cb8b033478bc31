import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Connection, ConnectionInput } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import type { SecretMatcher, VaultSecrets } from "../connections/vault-secrets.ts";
import type { Store } from "../store/store.ts";
import { nameOf } from "../tools/tool.ts";
import type { Tools } from "../tools/tools.ts";
import { type Converted, NAME_TAKEN, type Picked } from "./import.ts";
import type { ImportThread } from "./import-thread.ts";

const CONVERTED_PER_STEP = 20;
/** A transaction holds up every call, so a large import takes several. */
const SAVED_PER_STEP = 50;
const REST_MS = 5;

interface Parts {
  store: Store;
  connections: Connections;
  tools: Tools;
  vaultSecrets: VaultSecrets;
}

export interface Progress {
  step: "converting" | "saving";
  done: number;
  total: number;
}

interface Order {
  thread: ImportThread;
  picks: Picked[];
  into: { connectionId: string } | { connection: ConnectionInput };
  signal: AbortSignal | undefined;
  report: (progress: Progress) => void;
}

type Named = Pick<Converted, "name" | "method" | "path">;

export interface Outcome {
  connectionId: string;
  saved: (Named & { toolId: string; notes: string[] })[];
  /** The picks that cannot become drafts. If there is one, nothing was saved. */
  rejected: (Named & { index: number; reason: string })[];
}

/** The names that an import into the connection cannot use. */
export function listTakenNames(tools: Tools, connectionId: string): string[] {
  return tools.ofConnection(connectionId).flatMap((tool) => (tool.archived ? [] : [nameOf(tool), tool.draftName]));
}

/** Saves every picked operation as a draft, or none. If it fails or is cancelled, what it had saved is removed again. */
export async function saveDrafts(parts: Parts, { thread, picks, into, signal, report }: Order): Promise<Outcome> {
  const { store, connections, tools, vaultSecrets } = parts;
  const existing = "connectionId" in into ? connections.get(into.connectionId) : undefined;
  const account = "connection" in into ? connections.accountFrom(into.connection) : undefined;
  const { settings } = account ?? connections.get(existing?.id ?? "");
  const matcher = account ? vaultSecrets.getMatcherIncluding(account) : vaultSecrets.getMatcher();

  const converted: Converted[] = [];
  for (const slice of slicesOf(picks, CONVERTED_PER_STEP)) {
    report({ step: "converting", done: converted.length, total: picks.length });
    const results = await thread.call("convert", slice, settings, matcher.secrets);
    converted.push(...results.map((result) => rejectIfSecret(result, matcher)));
    signal?.throwIfAborted();
  }

  const takenNames = new Set(existing && listTakenNames(tools, existing.id));
  const rejected = converted.flatMap((each, position) => {
    const reason = "reason" in each ? each.reason : takenNames.has(each.name) && NAME_TAKEN;
    takenNames.add(each.name);
    return reason ? { ...namedAs(each), index: picks[position]?.index ?? 0, reason } : [];
  });
  if (rejected.length > 0) return { connectionId: existing?.id ?? "", saved: [], rejected };
  const valid = converted.filter((each) => "source" in each);

  let connection: Connection | undefined;
  const saved: Outcome["saved"] = [];
  try {
    for (const slice of slicesOf(valid, SAVED_PER_STEP)) {
      if (connection) await sleep(REST_MS, undefined, { signal });
      report({ step: "saving", done: saved.length, total: valid.length });
      store.write(() => {
        // The drafts were checked against the connection as it was.
        connection ??=
          "connection" in into
            ? connections.create(into.connection)
            : connections.get(into.connectionId, existing?.version);
        for (const draft of slice) {
          const { id } = tools.addRevision(
            { toolId: randomUUID(), connectionId: connection.id, kind: "http", baseRevision: 0, source: draft.source },
            { name: draft.name, description: draft.description },
          );
          saved.push({ ...namedAs(draft), toolId: id, notes: draft.notes });
        }
      });
    }
  } catch (error) {
    await undo(parts, saved, existing ? undefined : connection);
    throw error;
  }
  return { connectionId: connection?.id ?? "", saved, rejected: [] };
}

/** Conversion does not remove a secret that the administrator typed as a fixed value. */
export function rejectIfSecret(converted: Converted, matcher: SecretMatcher): Converted {
  const match = "source" in converted && matcher.find(converted.source);
  if (!match) return converted;
  const { source: _source, description: _description, ...rest } = converted;
  return { ...rest, reason: `A fixed value contains ${match.owner}. Remove it.` };
}

async function undo(
  { store, connections, tools }: Parts,
  saved: Outcome["saved"],
  created?: Connection,
): Promise<void> {
  for (const slice of slicesOf(saved, SAVED_PER_STEP)) {
    store.write(() => {
      // One that someone has changed since is theirs.
      for (const { toolId } of slice) if (tools.find(toolId)?.version === 1) tools.delete(toolId, 1);
    });
    await sleep(REST_MS);
  }
  const left = created && connections.find(created.id);
  if (left && tools.ofConnection(left.id).length === 0) connections.delete(left.id, left.version);
}

function namedAs({ name, method, path }: Named): Named {
  return { name, method, path };
}

function* slicesOf<T>(items: T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
