import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { orLeftOut } from "../importers/description.ts";
import type { Converted, Import } from "../importers/import.ts";
import { download, loaderFor } from "../importers/load.ts";
import { readSource } from "../importers/read-source.ts";
import type { SuggestedConnection } from "../importers/suggest-connection.ts";
import { describeFileError } from "../support/file-paths.ts";
import { Refusal, systemCodeOf } from "../support/refusal.ts";
import { counted } from "../support/text.ts";
import { tidySource } from "../tools/authoring.ts";
import type { SecretOverride } from "../tools/http/request-values.ts";
import { CONNECTION_FILE } from "../workspace/folder.ts";
import { variableFor } from "../workspace/secret-references.ts";

/** No host can have this name, so no credential goes anywhere until someone sets the real one. */
const UNKNOWN_ADDRESS = "https://api.invalid";
const DIRECT = { proxyUrl: "", ca: "" };
const MAX_NAMED_FILES = 5;

export interface ConvertOptions {
  out: string;
  baseUrl?: string;
  followReferences?: boolean;
  /** Each is the name of a header or a field, or the text of a path segment. */
  secret?: string[];
  notSecret?: string[];
}

export async function convert(source: string, options: ConvertOptions): Promise<void> {
  const { out, baseUrl, followReferences } = options;
  const load = loaderFor(DIRECT);
  const { text, url } = await (/^https?:\/\//i.test(source) ? download(source, DIRECT) : load(pathToFileURL(source)));
  const read = await readSource(text, {
    location: url,
    load: followReferences ? load : undefined,
    secretOverride: createSecretOverride(options),
  });
  const connection = baseUrl === undefined ? connectionAsStated(read) : read.suggestConnection(baseUrl);

  const converted: Converted[] = [];
  for (const index of read.description.operations.keys())
    converted.push(await read.convert({ index }, connection.settings));
  const tools = converted.filter((each) => "source" in each);
  for (const each of converted) {
    const label = [each.method, each.path || each.name].join(" ");
    if ("reason" in each) say(`Left out ${label}: ${each.reason}`);
    else for (const note of each.notes) say(`${each.name}: ${note}`);
  }
  for (const note of [...read.description.notes, ...connection.notes]) say(note);
  if (converted.some(({ values }) => values.some(({ role }) => role !== "plain")))
    say("Values that look like keys were not copied. To keep one, add --not-secret with its name or path segment.");
  if (!followReferences && read.description.schemas.references.unread().length > 0) {
    say("The source refers to other files or hosts. To read those too, add --follow-references.");
  }
  if (tools.length === 0) throw new Refusal("invalid", "No operation became a tool, so nothing was written.");

  const variables = connection.secretNames.map((name) => [name, variableFor(basename(resolve(out)), name)] as const);
  writeAll(out, [
    [CONNECTION_FILE, connectionFileOf(connection, variables)],
    ...tools.map(({ name, source: file }): [string, string] => [`${name}.tool.json`, file]),
  ]);
  const { base_url } = connection.settings;
  say(
    `Wrote ${counted(tools.length, "tool")} for ${base_url} to ${out}, and left out ${counted(converted.length - tools.length, "operation")}.`,
  );
  if (connection.found) say("The credentials in the source were not copied.");
  if (variables.length > 0)
    say(`Before toolbooth apply, set ${variables.map(([, variable]) => variable).join(" and ")}.`);
}

function createSecretOverride({ secret = [], notSecret = [] }: ConvertOptions): SecretOverride {
  return ({ in: location, name, value }) => {
    const isMatch = (given: string): boolean =>
      location === "path" ? given === value : given.toLowerCase() === name.toLowerCase();
    if (secret.some(isMatch)) return true;
    return notSecret.some(isMatch) ? false : undefined;
  };
}

function connectionAsStated(read: Import): SuggestedConnection {
  const url = read.addresses[0]?.url ?? "";
  const stated =
    url === ""
      ? { reason: "The source does not give the API's address." }
      : orLeftOut(() => read.suggestConnection(url));
  if (!("reason" in stated)) return stated;
  const { notes, ...rest } = read.suggestConnection(UNKNOWN_ADDRESS + (read.addresses[0]?.path ?? ""));
  const remedy = `Set base_url in ${CONNECTION_FILE}, or convert with --base-url.`;
  return { ...rest, notes: [...notes, `${stated.reason} ${remedy}`] };
}

function connectionFileOf({ settings }: SuggestedConnection, variables: (readonly [string, string])[]): string {
  const { provider, account_alias, base_url, auth_type, auth_options } = settings;
  const references = variables.map(([name, variable]) => [name, `\${${variable}}`]);
  const file = {
    provider,
    account_alias,
    base_url,
    auth_type,
    auth_options: auth_options ?? undefined,
    auth_schema: (settings.auth_type === "custom" && settings.auth_schema) || undefined,
    token_input: references.length > 0 ? Object.fromEntries(references) : undefined,
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}

/** Writes nothing if that would replace a file that is different. */
function writeAll(folder: string, files: [name: string, text: string][]): void {
  try {
    const present = new Set(files.filter(([name]) => lstatSync(join(folder, name), { throwIfNoEntry: false })));
    const differing = [...present]
      .filter(
        ([name, text]) =>
          !existsSync(join(folder, name)) || tidySource(readFileSync(join(folder, name), "utf8")) !== text,
      )
      .map(([name]) => name);
    if (differing.length > 0) {
      const names = differing.slice(0, MAX_NAMED_FILES).join(", ") + (differing.length > MAX_NAMED_FILES ? ", …" : "");
      const fault = `${counted(differing.length, "file")} in ${folder} would be replaced (${names}).`;
      throw new Refusal(
        "invalid",
        `Nothing was written: ${fault} Remove what you do not need, or choose another folder.`,
      );
    }
    mkdirSync(folder, { recursive: true });
    for (const file of files) if (!present.has(file)) writeFileSync(join(folder, file[0]), file[1], { flag: "wx" });
  } catch (error) {
    const code = systemCodeOf(error);
    throw error instanceof Refusal || code === undefined
      ? error
      : new Refusal("invalid", describeFileError(error, folder, "written"));
  }
}

/** A source's text must not steer the terminal. */
function say(line: string): void {
  console.log(line.replaceAll(/[\p{Cc}\p{Cf}]/gu, " "));
}
