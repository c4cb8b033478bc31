import type { PathSecret } from "../connections/path-secret.ts";
import type { SignIn } from "../connections/sign-in-for.ts";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import type { ClassifiedValue } from "../tools/http/request-values.ts";
import type { HttpConfig, Parameter } from "../tools/http/tool-file.ts";
import type { SchemaReader } from "./schema/schema-reader.ts";

/** What every kind of source is read into. */
export interface Description {
  format: string;
  title: string;
  operations: Operation[];
  /** Reads the schemas of the inputs. */
  schemas: SchemaReader;
  /** Those that the source declares, whether or not an operation sends them. */
  credentials?: string[];
  notes: string[];
}

export interface Operation {
  /** What its tool is named after. */
  id: string;
  /** `QUERY` or `MUTATION` for GraphQL. */
  method: string;
  /** Any of these serves it. One may be relative or empty, or hold a `{{variable}}`. */
  servers: string[];
  /** Under a server, with a `{name}` for each input in the path. */
  path: string;
  summary: string;
  description: string;
  group: string;
  /** A secret that the source does not give is a `{{variable}}`. */
  signIn: SignIn | null;
  /** The part of `signIn` that stands straight after the host. Neither `servers` nor `path` has it. */
  pathSecret?: PathSecret;
  /** Every credential that a recorded request sends. */
  credentials?: string[];
  /** The other literal values of a recorded request, and the credentials that were detected only by their entropy. */
  values?: ClassifiedValue[];
  /** Worked out only when needed, since listing a large document should not wait for it. */
  request: () => Request | LeftOut;
}

export interface Request {
  method: HttpConfig["method"];
  inputs: Input[];
  bodyType: HttpConfig["body_type"];
  /** The GraphQL document. */
  query?: string;
  timeoutMs?: number;
  /** What could not be carried over. */
  notes: string[];
}

/** One value of a request. */
export interface Input extends Pick<Parameter, "style" | "explode" | "value"> {
  in: Parameter["in"] | "variable";
  /** On the wire. */
  name: string;
  /** As the source has it, in any dialect. */
  schema?: unknown;
  description?: string;
  isRequired?: boolean;
  /** Sent if the agent gives none. */
  fallback?: unknown;
}

export interface LeftOut {
  reason: string;
}

const TOOL_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;

export function toolMethodOf(method: string): Request["method"] {
  return TOOL_METHODS.find((known) => known === method) ?? leaveOut(`A tool cannot use the method ${method}.`);
}

export function leaveOut(reason: string): never {
  throw new Refusal("invalid", reason);
}

/** Runs the work for one operation, so that its fault leaves out no other. */
export function orLeftOut<T>(work: () => T): T | LeftOut {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return { reason: "It nests too deeply." };
    if (error instanceof Refusal) return { reason: error.message };
    throw error;
  }
}

/** As `orLeftOut`, but done at the first call and only then. */
export function lazily<T>(work: () => T): () => T | LeftOut {
  let result: T | LeftOut | undefined;
  return () => (result ??= orLeftOut(work));
}

// Real documents often break their format's rules, so a value of the wrong kind counts as absent.
export const objectIn = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const isScalar = (value: unknown): value is string | number | boolean =>
  typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
export const textIn = (value: unknown): string => (isScalar(value) ? String(value) : "");
