import { dirname, resolve as resolvePath } from "node:path";
import { z } from "zod";
import {
  type ConnectionInput,
  connectionInputSchema,
  type ConnectionSettings,
  settingsFrom,
} from "../connections/connection.ts";
import { isPem } from "../connections/network.ts";
import { secretsFor } from "../connections/secrets.ts";
import { expandPath } from "../support/file-paths.ts";
import { NO_SUCH_FIELD, parseOrRefuse } from "../support/parse.ts";
import type { Position } from "../support/positions.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { readTypedJson } from "../support/typed-json.ts";
import { askAtSchema, jsonSchemaSchema, permissionSchema } from "../tools/tool.ts";
import type { TextFile } from "./folder.ts";
import { resolveReferences, type SecretSource, UNREAD, variableIn } from "./secret-references.ts";

/** A fault in a file, and where it stands. */
export interface Finding extends Pick<Position, "line" | "column"> {
  path: string;
  message: string;
}

export interface ConnectionFile extends TextFile {
  /** With defaults, for a new connection. */
  input: ConnectionInput;
  settings: ConnectionSettings;
  /** The fields that the file itself states. */
  statedFields: string[];
  /** By field, such as `token_input.token`, the variables that it refers to. */
  variables: Map<string, string>;
  toolEntries: Map<string, ToolEntry>;
  findingAt: (field: string[], message: string) => Finding;
}

export const toolEntrySchema = z.strictObject({
  enabled: z.boolean().optional(),
  permission: z
    .preprocess(
      (permission) => (typeof permission === "string" ? permission.toLowerCase() : permission),
      permissionSchema,
    )
    .optional(),
  ask_at: askAtSchema.optional(),
  conditions: jsonSchemaSchema.nullish(),
});
export type ToolEntry = z.output<typeof toolEntrySchema>;

export const connectionFileSchema = connectionInputSchema.extend({
  $schema: z.string().optional(),
  account_alias: connectionInputSchema.shape.account_alias.optional(),
  tools: z.record(z.string(), toolEntrySchema).default({}),
});

/** Reads `connection.json`. Returns its first fault instead, if it has one. */
export function readConnectionFile(file: TextFile, key: string, secrets: SecretSource): ConnectionFile | Finding {
  const { value, fault, positionOf } = readTypedJson(file.text);
  if (fault) return { path: file.path, ...fault };
  const findingAt = (field: string[], message: string): Finding => ({
    path: file.path,
    ...positionOf(field),
    message: field.length === 0 ? message : `${field.join(".")}: ${message}`,
  });
  try {
    const {
      $schema: _schema,
      tools,
      account_alias = key,
      token_input,
      env,
      ...rest
    } = parseOrRefuse(connectionFileSchema, value);
    const input = {
      ...rest,
      account_alias,
      token_input: token_input && resolveReferences("token_input", token_input, secrets),
      env: env && resolveReferences("env", env, secrets),
    };
    if (input.ca_file && !isPem(input.ca_file))
      input.ca_file = resolvePath(dirname(file.path), expandPath(input.ca_file));
    const settings = settingsFrom(input);
    checkSecrets(settings, input);
    return {
      ...file,
      input,
      settings,
      statedFields: Object.keys(value as object),
      variables: variablesIn({ token_input, env }),
      toolEntries: new Map(Object.entries(tools)),
      findingAt,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return findingAt(error.details.field?.split(".") ?? [], error.message);
  }
}

function checkSecrets(settings: ConnectionSettings, input: ConnectionInput): void {
  try {
    if (input.token_input ?? input.env) secretsFor(settings, input);
  } catch (error) {
    // Nothing can be said of the form of a secret that was not read, such as a private key.
    const name = error instanceof Refusal ? error.details.field?.replace("token_input.", "") : undefined;
    const isUnread = input.token_input?.[name ?? ""] === UNREAD && messageOf(error) !== NO_SUCH_FIELD;
    if (!isUnread) throw error;
  }
}

function variablesIn(secrets: Pick<ConnectionInput, "token_input" | "env">): Map<string, string> {
  const variables = new Map<string, string>();
  for (const [within, values = {}] of Object.entries(secrets)) {
    for (const [name, value] of Object.entries(values)) {
      const variable = variableIn(value, `${within}.${name}`);
      if (variable) variables.set(`${within}.${name}`, variable);
    }
  }
  return variables;
}
