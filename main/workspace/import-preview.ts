import { isDeepStrictEqual } from "node:util";
import { commandLineOf } from "../connections/command.ts";
import {
  type Connection,
  type ConnectionInput,
  type ConnectionSettings,
  settingsFrom,
} from "../connections/connection.ts";
import type { NetworkDefaults } from "../connections/network-defaults.ts";
import { getReusableSecrets } from "../connections/secrets.ts";
import type { TokenInput } from "../connections/token-input.ts";
import { providerOf } from "../providers/providers.ts";
import { Refusal, refuseField } from "../support/refusal.ts";
import { nameOf } from "../tools/tool.ts";
import type { ToolSettings } from "../tools/tools.ts";
import { type AppliedConnection, applyFolders, type ApplyParts, type Change, fileOf, inputFor } from "./apply.ts";
import type { CheckedFolder } from "./check-folders.ts";
import {
  findEntry,
  formerNameOf,
  isRetargeted,
  matchTools,
  mergeCases,
  namesWithOtherSettings,
} from "./compare-folder.ts";
import type { ConnectionFile } from "./connection-file.ts";
import { readNotes } from "./folder-notes.ts";
import { listImportTargets } from "./import-targets.ts";
import { otherRecipients } from "./recipients.ts";
import { getStricterSettings } from "./stricter-settings.ts";

type Parts = ApplyParts & { networkDefaults: NetworkDefaults };

export interface ConnectionPreview extends Pick<ConnectionSettings, "account_alias" | "production" | "policy"> {
  /** The key of the connection that is created or updated. */
  key: string;
  /** The connection that is updated, as it is now. */
  existing: { id: string; name: string } | null;
  /** Its published tools, if they would reach another address or command. */
  retargetedTools: string[];
  providerTitle: string;
  origin: string;
  command: string;
  otherRecipients: string[];
  /** Null for a new connection. The values are JSON. */
  changes: { field: string; from: string; to: string }[] | null;
  /** The secrets that the file only refers to. */
  secrets: { field: string; variable: string }[];
  /** The fields among `secrets` that keep a stored value if they are left empty. */
  keptSecretFields: string[];
  tools: { name: string; change: Change; formerName?: string }[];
  /** The published tools that take stricter settings from the file. */
  stricterSettings: { name: string; settings: ToolSettings }[];
  /** The published tools to which the file gives further settings, which an import does not take. */
  otherSettings: string[];
}

/** The default way to import one directory, and another if its key matches a connection to a different address. */
export interface DirectoryPreview extends ConnectionPreview {
  alternative?: ConnectionPreview;
}

/** Folders that a person is looking at before they are loaded. What is loaded is what was shown, not the disk again. */
export class PendingImport {
  readonly previews: DirectoryPreview[];
  readonly #targets: ReturnType<typeof listImportTargets>[];
  readonly #standing: unknown;

  constructor(
    private readonly parts: Parts,
    folders: CheckedFolder[],
  ) {
    const keys = new Set(folders.map(({ key }) => key.toLowerCase()));
    this.#targets = folders.map((folder) => listImportTargets(parts.connections, folder, keys));
    this.previews = this.#targets.map(([first, second]) => ({
      ...previewOf(parts, first),
      alternative: second && previewOf(parts, second),
    }));
    this.#standing = this.#whatThePreviewRestsOn();
  }

  /**
   * `typed` has the secrets by `key/field`; one that is empty keeps its stored value. `alternativeKeys` are the keys of
   * the alternatives that were chosen over their defaults.
   */
  load(
    typed: TokenInput,
    { allowCommands, alternativeKeys }: { allowCommands: boolean; alternativeKeys: string[] },
  ): AppliedConnection[] {
    if (!allowCommands && this.previews.some(({ command }) => command !== "")) {
      throw new Refusal("unconfirmed", "Confirm that the commands may run on this computer.");
    }
    return this.parts.store.write(() => {
      if (!isDeepStrictEqual(this.#standing, this.#whatThePreviewRestsOn())) {
        throw new Refusal("stale", "A connection was changed since this preview. Read the folder again.");
      }
      const folders = this.#targets
        .map(([first, second]) => (second && alternativeKeys.includes(second.key) ? second : first))
        .map((folder) => ({ ...folder, connection: withSecrets(this.parts, fileOf(folder), folder.key, typed) }));
      return applyFolders(this.parts, folders, { publish: false, tighten: true });
    });
  }

  #whatThePreviewRestsOn(): unknown {
    const { connections, networkDefaults } = this.parts;
    return [networkDefaults.read(), this.#targets.flat().map(({ key }) => connections.findByKey(key)?.version)];
  }
}

function previewOf(
  { connections, networkDefaults, tools, revisions, cases, secrets }: Parts,
  folder: CheckedFolder,
): ConnectionPreview {
  const [file, before] = [fileOf(folder), connections.findByKey(folder.key)];
  const { proxy_url, ca_file } = networkDefaults.read();
  const settings = settingsFrom({ proxy_url, ca_file, ...inputFor(before, file) });
  const { account_alias, production, policy, base_url, command } = settings;
  const changes = Object.entries(before?.settings ?? {})
    .map(([field, from]) => ({ field, from, to: Reflect.get(settings, field) as unknown }))
    .filter(({ from, to }) => !isDeepStrictEqual(from, to))
    .map(({ field, from, to }) => ({ field, from: JSON.stringify(from), to: JSON.stringify(to ?? null) }));
  const known = before ? tools.ofConnection(before.id) : [];
  const notes = readNotes(secrets, before?.id ?? "");
  const matches = matchTools(known, folder.tools, notes, revisions);
  const stored = before && connections.accountOf(before);
  const reusable = stored && getReusableSecrets(settings, stored);
  const newNames = new Map(matches.map((tool, index) => [tool, folder.tools[index]?.build.definition.name]));
  const published = known
    .filter((tool) => tool.published)
    .map((tool) => ({ ...tool, draftName: newNames.get(tool) ?? tool.draftName }))
    .map((tool) => ({ tool, name: nameOf(tool), stricter: getStricterSettings(findEntry(file, tool), tool) }));
  return {
    key: folder.key,
    existing: before ? { id: before.id, name: before.settings.account_alias } : null,
    retargetedTools: before && isRetargeted(before.settings, settings) ? published.map(({ name }) => name) : [],
    account_alias,
    production,
    policy,
    providerTitle: providerOf(settings).title,
    origin: base_url,
    command:
      command && [...Object.keys(file.input.env ?? {}).map((name) => `${name}=…`), commandLineOf(settings)].join(" "),
    otherRecipients: otherRecipients(settings),
    changes: before ? changes : null,
    secrets: Array.from(file.variables, ([field, variable]) => ({ field, variable })).toSorted(userNameFirst),
    keptSecretFields: Object.keys(reusable ?? {}).map((name) => `${command ? "env" : "token_input"}.${name}`),
    stricterSettings: published.flatMap(({ name, stricter }) =>
      Object.keys(stricter).length > 0 ? { name, settings: stricter } : [],
    ),
    otherSettings: namesWithOtherSettings(
      file,
      published.map(({ tool, stricter }) => ({ ...tool, ...stricter })),
    ),
    tools: folder.tools.map(({ text, cases: fromFile, build: { definition } }, index) => {
      const tool = matches[index];
      const own = tool ? cases.of(tool.id).cases : [];
      const hasSameCases =
        !tool || !fromFile || JSON.stringify(mergeCases(notes, tool.id, own, fromFile)) === JSON.stringify(own);
      const isSame =
        tool && !tool.archived && hasSameCases && revisions.find(tool.id, tool.latestRevision)?.source === text;
      const change = isSame ? "unchanged" : tool ? "changed" : "added";
      return { name: definition.name, change, formerName: formerNameOf(tool, definition.name) };
    }),
  };
}

/** An export sorts its fields, which would ask for the password first. */
function userNameFirst(a: { field: string }, b: { field: string }): number {
  return Number(b.field.endsWith(".username")) - Number(a.field.endsWith(".username"));
}

/** Replaces each reference in `file` with the secret in `typed`, or else with the stored one. */
function withSecrets(parts: Parts, file: ConnectionFile, key: string, typed: TokenInput): ConnectionFile {
  const { variables, statedFields } = file;
  if (variables.size === 0) return file;
  const group = file.settings.command ? "env" : "token_input";
  const literals = Object.entries(file.input[group] ?? {});
  const entered = literals.map(([name, value]): [string, string] => {
    const field = `${group}.${name}`;
    return [name, variables.has(field) ? (typed[`${key}/${field}`] ?? "") : value];
  });
  const before = parts.connections.findByKey(key);
  const input = { ...inputFor(before, file), [group]: Object.fromEntries(entered) };
  const emptyNames = literals.flatMap(([name, value]) => (value === "" ? name : []));
  const merged = before ? mergeStoredSecrets(parts, input, before, emptyNames) : input;
  for (const [name] of literals) {
    const field = `${group}.${name}`;
    if (variables.has(field) && !merged[group]?.[name]) refuseField(`${key}/${field}`, "Enter it.");
  }
  return { ...file, input: merged, statedFields: [...statedFields, "auth_type", "auth_options"] };
}

/** Prefixes the field of an error with the key, as the preview's form names its fields. */
function mergeStoredSecrets(
  { connections }: Parts,
  input: ConnectionInput,
  current: Connection,
  removedNames: string[],
): ConnectionInput {
  try {
    return connections.withStoredSecrets(input, current, removedNames);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return refuseField(`${current.key}/${error.details.field}`, error.message);
  }
}
