import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Cases } from "../cases/cases.ts";
import { MAX_CASE_NAME_LENGTH, type TestCase } from "../cases/test-case.ts";
import type { Store } from "../store/store.ts";
import { Refusal } from "../support/refusal.ts";
import type { Authoring } from "./authoring.ts";
import type { Revisions } from "./revisions.ts";
import { isUnreviewed, type Tool } from "./tool.ts";
import { findByName, type Tools } from "./tools.ts";

interface Parts {
  store: Store;
  authoring: Authoring;
  cases: Cases;
  revisions: Revisions;
  tools: Tools;
}

/**
 * Copies a tool and its cases as a draft. Where the other connection has that name already, it gets a new revision.
 * Without `editorText`, the source is the newest revision, which is the one that the editor opens.
 */
export async function copyTool(
  parts: Parts,
  toolId: string,
  connectionId: string,
  editorText?: string,
  signal?: AbortSignal,
): Promise<Tool> {
  const { store, authoring, cases, revisions, tools } = parts;
  const original = tools.get(toolId);
  const { kind, latestRevision } = original;
  if (kind === "upstream") throw new Refusal("invalid", "An MCP server lists its own tools.");
  if (original.connectionId === connectionId) throw new Refusal("invalid", "Choose another connection.");
  // There it could become a revision of a tool that is allowed, with nothing to say who wrote it.
  if (isUnreviewed(original))
    throw new Refusal("invalid", "An agent proposed this draft. Publish or edit it here first.");
  const isEdited = editorText !== undefined && editorText !== revisions.find(toolId, latestRevision)?.source;
  const source = isEdited ? editorText : revisions.verifiedSource(toolId, latestRevision);
  const { definition, problems, whyNotSaved } = await authoring.validate(kind, source, undefined, signal);
  // Without a definition there is no name to match, so each copy would add another untitled tool.
  if (!definition || whyNotSaved !== undefined) {
    const reason = whyNotSaved ?? `Fix line ${problems[0]?.line} first: ${problems[0]?.message}`;
    throw new Refusal("invalid", `Not copied. ${reason}`);
  }

  return store.write(() => {
    const candidates = tools.ofConnection(connectionId).filter((tool) => tool.kind === kind && !tool.archived);
    const target = findByName(candidates, definition.name);
    const draft = { toolId: target?.id ?? randomUUID(), baseRevision: target?.latestRevision ?? 0 };
    const copy = tools.addRevision({ ...draft, connectionId, kind, source }, definition);
    const existing = cases.of(copy.id);
    tools.putCases(copy.id, existing.version, mergeCases(existing.cases, cases.of(toolId).cases));
    return copy;
  });
}

/** Keeps every existing case. A copied case gets a suffix if its name is taken, and is skipped if it is there already. */
function mergeCases(existing: TestCase[], copied: TestCase[]): TestCase[] {
  const merged = [...existing];
  for (const testCase of copied) {
    for (let copyNumber = 0; ; copyNumber += 1) {
      const suffix = copyNumber === 0 ? "" : ` (copy ${copyNumber})`;
      const name = testCase.name.slice(0, MAX_CASE_NAME_LENGTH - suffix.length).toWellFormed() + suffix;
      const renamed = { ...testCase, name };
      if (!merged.some((other) => other.name === name)) merged.push(renamed);
      if (merged.some((other) => isDeepStrictEqual(other, renamed))) break;
    }
  }
  return merged;
}
