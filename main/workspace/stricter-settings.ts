import { isDeepStrictEqual } from "node:util";
import type { Permission, Tool } from "../tools/tool.ts";
import type { Tools, ToolSettings } from "../tools/tools.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import type { ToolEntry } from "./connection-file.ts";
import { findDraftEntry, getEntryName, readNotes, writeNotes } from "./folder-notes.ts";

const STRICTNESS: Record<Permission, number> = { allow: 0, ask: 1, deny: 2 };
const FIRST_PUBLICATION = { enabled: true, permission: "ask", conditions: null } as const;

/**
 * The settings of `entry` that let fewer calls through than those of `tool`. Two sets of conditions have no order, and
 * neither have the values of `ask_at`, so those are never taken.
 */
export function getStricterSettings(
  entry: ToolEntry | undefined,
  tool: Pick<Tool, "enabled" | "permission" | "conditions">,
): ToolSettings {
  const { enabled, permission = tool.permission, conditions = tool.conditions } = entry ?? {};
  // A change from Allow to Ask would activate the tool's own conditions, which can be looser than those of `entry`.
  const removesConditions =
    permission === "ask" &&
    tool.permission !== "deny" &&
    tool.conditions !== null &&
    (tool.permission === "allow" ? !isDeepStrictEqual(conditions, tool.conditions) : conditions === null);
  return {
    ...(enabled === false && tool.enabled && { enabled }),
    ...(STRICTNESS[permission] > STRICTNESS[tool.permission] && { permission }),
    ...(removesConditions && { conditions: null }),
  };
}

/** The stricter settings that the first publication of an imported `draft` gets from its `connection.json`. */
export function getImportedSettings(secrets: NamedSecrets, draft: Tool): ToolSettings {
  return getStricterSettings(findDraftEntry(readNotes(secrets, draft.connectionId), draft), FIRST_PUBLICATION);
}

/** `Tools.publish`, followed by the tool's imported settings. The caller supplies the transaction. */
export function publishWithImportedSettings(
  { tools, secrets }: { tools: Tools; secrets: NamedSecrets },
  ...parameters: Parameters<Tools["publish"]>
): Tool {
  const draft = tools.get(parameters[0]);
  const { id, version, connectionId } = tools.publish(...parameters);
  if (draft.published) return tools.get(id);
  tools.configure(id, version, getImportedSettings(secrets, draft));
  const notes = readNotes(secrets, connectionId);
  notes.entries.delete(getEntryName(notes, draft));
  notes.entryNames.delete(id);
  writeNotes(secrets, connectionId, notes);
  return tools.get(id);
}
