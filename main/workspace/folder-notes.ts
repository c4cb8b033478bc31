import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { TestCase } from "../cases/test-case.ts";
import type { Tool } from "../tools/tool.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import { type ToolEntry, toolEntrySchema } from "./connection-file.ts";

const TEXTS_KEPT_PER_FILE = 10;

const mapOf = <Value>(value: z.ZodType<Value>): z.ZodType<Map<string, Value>> =>
  z.array(z.tuple([z.string(), value])).transform((entries) => new Map(entries));

const notesSchema = z.object({
  /** By file name, the digests of the texts that were read or written. Only those may be replaced unasked. */
  digests: mapOf(z.array(z.string())),
  /** By tool id, the digests of the cases that its file last had. */
  cases: mapOf(z.array(z.string())),
  /** By tool id, the start of its files' names. */
  stems: mapOf(z.string()),
  /** By field, such as `token_input.token`, the variable that the file referred to. */
  variables: mapOf(z.string()),
  /** The file's `"tools"`. A draft has no settings of its own, so an export hands these on. */
  entries: mapOf(toolEntrySchema),
  /** By tool id, its key in `entries`, so that a draft keeps its entry when it is renamed. */
  entryNames: mapOf(z.string()).default(() => new Map()),
});

/** What is remembered of a connection's folder, so that an export fits the files that people already keep. */
export type FolderNotes = z.output<typeof notesSchema>;

export function readNotes(secrets: NamedSecrets, connectionId: string): FolderNotes {
  const blank = {
    digests: new Map(),
    cases: new Map(),
    stems: new Map(),
    variables: new Map(),
    entries: new Map(),
    entryNames: new Map(),
  };
  return secrets.get(nameFor(connectionId), notesSchema) ?? blank;
}

export function writeNotes(secrets: NamedSecrets, connectionId: string, notes: FolderNotes): void {
  if (isDeepStrictEqual(notes, readNotes(secrets, connectionId))) return;
  const stored = Object.entries(notes).map(([name, map]) => [name, [...map]]);
  secrets.put(nameFor(connectionId), Object.fromEntries(stored));
}

export function deleteNotes(secrets: NamedSecrets, connectionId: string): void {
  secrets.delete(nameFor(connectionId));
}

export function getEntryName({ entryNames }: FolderNotes, tool: Tool): string {
  return entryNames.get(tool.id) ?? tool.draftName;
}

/** The entry of `"tools"` that an unpublished `tool` was imported with. */
export function findDraftEntry(notes: FolderNotes, tool: Tool): ToolEntry | undefined {
  return tool.published ? undefined : notes.entries.get(getEntryName(notes, tool));
}

export function noteText(notes: FolderNotes, fileName: string, text: string): void {
  if (isKnownText(notes, fileName, text)) return;
  const earlier = notes.digests.get(fileName) ?? [];
  notes.digests.set(fileName, [digestOf(text), ...earlier].slice(0, TEXTS_KEPT_PER_FILE));
}

export function isKnownText({ digests }: FolderNotes, fileName: string, text: string): boolean {
  return digests.get(fileName)?.includes(digestOf(text)) ?? false;
}

export function noteCases(notes: FolderNotes, toolId: string, cases: TestCase[]): void {
  notes.cases.set(
    toolId,
    cases.map((each) => digestOf(JSON.stringify(each))),
  );
}

export function wasInFolder({ cases }: FolderNotes, toolId: string, testCase: TestCase): boolean {
  return cases.get(toolId)?.includes(digestOf(JSON.stringify(testCase))) ?? false;
}

function digestOf(text: string): string {
  return hash("sha256", text, "base64url").slice(0, 22);
}

function nameFor(connectionId: string): string {
  return `folder ${connectionId}`;
}
