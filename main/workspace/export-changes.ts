import { clip } from "../support/text.ts";
import { type ConnectionFile, readConnectionFile, type ToolEntry } from "./connection-file.ts";

const MAX_VALUE_BYTES = 200;
const DEFAULT_ENTRY: ToolEntry = { enabled: true, permission: "ask", ask_at: "call", conditions: null };

/**
 * The settings that differ between two texts of the `connection.json` at `path`, each as `field: old → new`. It compares
 * parsed settings and not text, because the file on disk can hold a literal secret. Empty if either text is invalid.
 */
export function listSettingChanges(path: string, key: string, oldText: string, newText: string): string[] {
  const before = readConnectionFile({ path, text: oldText }, key, null);
  const after = readConnectionFile({ path, text: newText }, key, null);
  if ("message" in before || "message" in after) return [];
  return [...compareFields("", before.settings, after.settings), ...compareToolEntries(before, after)];
}

function compareToolEntries(before: ConnectionFile, after: ConnectionFile): string[] {
  return [...new Set([...before.toolEntries.keys(), ...after.toolEntries.keys()])].flatMap((name) => {
    const [oldEntry, newEntry] = [before.toolEntries.get(name), after.toolEntries.get(name)];
    if (!newEntry) return `tools.${name}: removed`;
    return compareFields(`tools.${name}.`, { ...DEFAULT_ENTRY, ...oldEntry }, { ...DEFAULT_ENTRY, ...newEntry });
  });
}

function compareFields(prefix: string, before: object, after: object): string[] {
  return Object.keys({ ...before, ...after }).flatMap((field) => {
    const [from = "", to = ""] = [before, after].map((fields) => JSON.stringify(Reflect.get(fields, field) ?? null));
    return from === to ? [] : `${prefix}${field}: ${clip(from, MAX_VALUE_BYTES)} → ${clip(to, MAX_VALUE_BYTES)}`;
  });
}
