import { stringify } from "safe-stable-stringify";
import type { Activity } from "../activity/activity.ts";
import { isActive } from "../agents/agent.ts";
import type { Agents } from "../agents/agents.ts";
import type { Store } from "../store/store.ts";
import { describeFileError } from "../support/file-paths.ts";
import { isJsonObject, type JsonObject } from "../support/json.ts";
import { messageOf, Refusal, systemCodeOf } from "../support/refusal.ts";
import { type Client, SERVER_NAME, TRANSPORT_KEYS } from "./clients.ts";
import { type ConfigFile, readConfigFile, replaceConfigFile } from "./config-file.ts";
import { type ConfigFormat, JSON_FORMAT, TOML_FORMAT, valueAt } from "./config-formats.ts";

const NEW_TOKEN = "NEW_TOKEN";

export interface ConnectPreview {
  path: string;
  /** Toolbooth's own entry as a file by itself, before and after. The rest may hold other servers' secrets. */
  before: string;
  after: string;
  /** Why Connect will not touch the file, if it will not. */
  problem: string | null;
  /** The agent whose token the entry holds now. A client has one entry, so connecting another agent replaces it. */
  connectedAgent: { id: string; name: string } | null;
}

/** Everything that Connect would write for this client, as a file by itself. */
export function snippetFor(client: Client, entry: JsonObject): string {
  return formatOf(client).withEntry("", [client.root, SERVER_NAME], entry);
}

export function previewConnect(agents: Agents, client: Client, url: string): ConnectPreview {
  const entry = client.entry(url, NEW_TOKEN);
  const preview = {
    path: client.path(),
    before: "",
    after: snippetFor(client, entry),
    problem: null,
    connectedAgent: null,
  };
  try {
    const { existing } = edit(client, entry);
    const transport = Object.entries(existing).filter(([key]) => TRANSPORT_KEYS.includes(key));
    const shown = withoutSecrets(Object.fromEntries(transport), { ...entry, command: existing.command }) as JsonObject;
    const before = transport.length > 0 ? snippetFor(client, shown) : "";
    return { ...preview, before, connectedAgent: findConnectedAgent(agents, existing) };
  } catch (error) {
    return { ...preview, problem: messageOf(error) };
  }
}

/** Gives the agent a new token, and the client that token. If the file cannot be written, the old token stays good. */
export function connectClient(
  { store, agents, activity }: { store: Store; agents: Agents; activity: Activity },
  agentId: string,
  client: Client,
  url: string,
): { path: string; backup: string | null } {
  return store.write(() => {
    const token = agents.rotateToken(agentId, `written to the configuration of ${client.title}`);
    const { file, text, existing } = edit(client, client.entry(url, token));
    const replaced = findConnectedAgent(agents, existing);
    if (replaced) {
      const summary = `Replaced the agent "${replaced.name}" in ${client.title} with "${agents.get(agentId).name}"`;
      activity.recordChange(summary, { agentId: replaced.id });
    }
    return { path: file.path, backup: replaceConfigFile(file, text) };
  });
}

function findConnectedAgent(agents: Agents, entry: JsonObject): ConnectPreview["connectedAgent"] {
  const agent = agents.findByTokenIn(JSON.stringify(entry));
  return agent && isActive(agent) ? { id: agent.id, name: agent.name } : null;
}

function formatOf(client: Client): ConfigFormat {
  return client.path().endsWith(".toml") ? TOML_FORMAT : JSON_FORMAT;
}

function edit(client: Client, entry: JsonObject): { file: ConfigFile; text: string; existing: JsonObject } {
  const [format, keys] = [formatOf(client), [client.root, SERVER_NAME] as [string, string]];
  try {
    const file = readConfigFile(client.path());
    const [, bom = "", before = ""] = /^(\uFEFF?)(.*)$/s.exec(file.text ?? "") ?? [];
    const value = format.read(before);
    const servers = valueAt(value, [client.root]) ?? {};
    if (!isJsonObject(value) || !isJsonObject(servers))
      throw new Error(`It, or its "${client.root}", is not an object.`);
    const existing = isJsonObject(servers[SERVER_NAME]) ? servers[SERVER_NAME] : {};
    const kept = Object.entries(existing).filter(([key]) => !TRANSPORT_KEYS.includes(key));

    // Read back, so that no layout that the editing did not foresee can cost the user a setting.
    const text = format.withEntry(before, keys, entry);
    const expected = {
      ...value,
      [client.root]: { ...servers, [SERVER_NAME]: { ...Object.fromEntries(kept), ...entry } },
    };
    if (!readsAs(() => format.read(text), expected))
      throw new Error("Its servers are written in a form that cannot be edited safely.");
    return { file, text: bom + text, existing };
  } catch (error) {
    const cause = systemCodeOf(error)?.match(/^E[A-Z]+$/) ? describeFileError(error, "It", "read") : messageOf(error);
    throw new Refusal("invalid", `${client.path()} was left as it is. ${cause}`);
  }
}

function readsAs(read: () => unknown, expected: unknown): boolean {
  try {
    return stringify(read()) === stringify(expected);
  } catch {
    return false;
  }
}

/** An entry that someone else wrote can hold a secret anywhere, so only what Toolbooth knows to be harmless is shown. */
function withoutSecrets(value: unknown, harmless: unknown): unknown {
  if (Array.isArray(value))
    return value.map((item, index) => withoutSecrets(item, Array.isArray(harmless) && harmless[index]));
  if (isJsonObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key, withoutSecrets(child, valueAt(harmless, [key]))]),
    );
  if (value === harmless) return value;
  if (typeof harmless === "string" && harmless.endsWith(NEW_TOKEN)) return harmless.replace(NEW_TOKEN, "OLD_TOKEN");
  return /^(?:http:\/\/(?:127\.0\.0\.1|localhost):\d+\/mcp|stdio|sse|http)$/.test(String(value)) ? value : "HIDDEN";
}
