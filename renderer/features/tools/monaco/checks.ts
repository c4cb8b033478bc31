import type { Position } from "../../../../main/support/positions.ts";
import type { Fix, Problem } from "../../../../main/tools/tool-kind.ts";
import type { Connection, Tool } from "../../../api/queries.ts";
import { fetchValidation, type Validation } from "../validation-query.ts";
import { monaco } from "./setup.ts";

/** The tool that an editor holds. */
export interface Subject {
  kind: Tool["kind"];
  connection: Connection;
  starters: { source: string }[];
}

export function textOf(model: monaco.editor.ITextModel): string {
  return model.getValue(monaco.editor.EndOfLinePreference.LF);
}

export function rangeOf({ line, column, endLine, endColumn }: Position): monaco.Range {
  return new monaco.Range(line, column, endLine, endColumn);
}

export function editsOf({ edits }: Fix): { range: monaco.Range; text: string }[] {
  return edits.map((edit) => ({ range: rangeOf(edit), text: edit.text }));
}

/** Validates exactly this text, which is cached after a pause in typing. Empty if Monaco cancels the request. */
export async function check(
  source: string,
  { kind, connection }: Subject,
  token?: monaco.CancellationToken,
): Promise<Pick<Validation, "advice" | "paths">> {
  const controller = new AbortController();
  token?.onCancellationRequested(() => controller.abort());
  try {
    return await fetchValidation({ kind, source, connectionId: connection.id }, controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    return { advice: [] };
  }
}

/** Advice that is on show may be about an earlier text, so its fix is looked up again for the present one. */
export async function currentFixFor(shown: Problem, source: string, subject: Subject): Promise<Fix | undefined> {
  const distanceOf = ({ line, column }: Problem): number =>
    Math.abs(line - shown.line) * source.length + Math.abs(column - shown.column);
  const { advice } = await check(source, subject);
  const alike = advice.filter(({ message }) => message === shown.message);
  return alike.toSorted((a, b) => distanceOf(a) - distanceOf(b))[0]?.fix;
}
