import type { ConnectionSettings } from "../connections/connection.ts";
import type { Position } from "../support/positions.ts";
import type { Build, Definition } from "./tool.ts";

/** Something to say about a place in a tool's source. Lines and columns count from 1, and the message has the remedy. */
export interface Problem extends Position {
  message: string;
  /** In a JSON file, the dotted path of the value, by which a form finds its field. */
  field?: string;
  fix?: Fix;
}

/** Edits that are made together. They do not overlap, and fit only the very text that was checked. */
export interface Fix {
  title: string;
  edits: (Position & { text: string })[];
}

export interface Validation {
  problems: Problem[];
  /** It blocks nothing. */
  advice: Problem[];
  /** What the connection's policy says of each path in the source, for the editor to show on hover. */
  paths?: Problem[];
  /** Present whenever the source says enough, even with problems elsewhere in it. */
  definition: Definition | null;
  /** Present only if there are no problems. */
  build: Build | null;
  /** Why the text may not even be saved as a draft, if it may not. */
  whyNotSaved?: string;
}

/** What Validate knows of a tool's connection. A file may be checked with none. */
export type Home = Pick<ConnectionSettings, "base_url" | "tool_prefix"> &
  Partial<Pick<ConnectionSettings, "provider" | "policy">>;

/** The validation of a source that could not be looked into at all. */
export function rejectedWhole(message: string): Validation {
  const problems = [{ message, line: 1, column: 1, endLine: 1, endColumn: 2 }];
  return { problems, advice: [], definition: null, build: null };
}
