import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { credentialFor } from "../../connections/auth.ts";
import { parseSecureUrl } from "../../connections/base-url.ts";
import { type Connection, type ConnectionInput, connectionInputSchema } from "../../connections/connection.ts";
import type { Account, Connections } from "../../connections/connections.ts";
import { signInFor } from "../../connections/sign-in-for.ts";
import type { Store } from "../../store/store.ts";
import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { parseOrRefuse } from "../../support/parse.ts";
import { Refusal, refuseField } from "../../support/refusal.ts";
import { readTypedJson } from "../../support/typed-json.ts";
import type { Authoring } from "../authoring.ts";
import type { Tool } from "../tool.ts";
import type { Tools } from "../tools.ts";
import { endpointOf, pathUnder } from "./endpoint.ts";
import { separateSecrets, withoutPathSecrets } from "./separate-secrets.ts";

/** The one form, as it was typed. */
export const quickFormSchema = z.object({
  status: z.enum(["enabled", "disabled", "draft"]),
  name: z.string(),
  description: z.string(),
  input_schema: z.string(),
  endpoint: z.string(),
  method: z.string(),
  timeout_ms: z.string(),
  headers: z.string(),
  query: z.string(),
  secretOverrides: z.record(z.string(), z.boolean()).optional(),
});
export type QuickForm = z.infer<typeof quickFormSchema>;

const NAME_TAKEN =
  "Another connection publishes this name. Choose another, or create a draft: publishing that offers a tool prefix.";

interface Parts {
  store: Store;
  authoring: Authoring;
  connections: Connections;
  tools: Tools;
}

/** Makes a tool from a whole URL, with a connection that takes its secrets. All or nothing. */
export async function createQuickTool({ store, authoring, connections, tools }: Parts, form: QuickForm): Promise<Tool> {
  const input_schema = objectIn(form, "input_schema");
  const { endpoint, headers, secrets } = separateSecrets(
    form.endpoint,
    objectIn(form, "headers"),
    form.secretOverrides,
  );
  if (/[{}]/.test(endpointOf({ endpoint }).origin)) refuseField("endpoint", "An argument cannot choose the host.");
  const { origin, host } = parseSecureUrl(
    endpointOf({ endpoint }).origin,
    "endpoint",
    "https://api.example.com/orders",
  );
  const wanted = parseOrRefuse(connectionInputSchema, {
    account_alias: connections.createUniqueName(host.slice(0, 80)),
    base_url: origin,
    ...signInFor(secrets),
  });
  const twin = findTwin(connections, wanted, endpoint);
  const home = twin?.settings ?? connections.accountFrom(wanted).settings;

  const { name, description, method, query } = form;
  const { search } = /(?<search>\?.*)?$/s.exec(endpoint)?.groups ?? {};
  const path = (pathUnder(home.base_url, endpointOf({ endpoint })) ?? endpoint) + (search ?? "");
  const config = {
    endpoint: path,
    method,
    headers,
    timeout_ms: Number(form.timeout_ms),
    query: method === "GRAPHQL" ? query : undefined,
  };
  const source = `${JSON.stringify({ name, description: description || undefined, config, input_schema }, null, 2)}\n`;
  const { build, problems } = await authoring.validate("http", source, home);
  if (!build)
    throw new Refusal("invalid", problems[0]?.message ?? "", { field: problems[0]?.field?.replace(/^config\./, "") });

  return store.write(() => {
    const connectionId = (twin ? connections.get(twin.id, twin.version) : connections.create(wanted)).id;
    const tool = tools.addRevision(
      { toolId: randomUUID(), connectionId, kind: "http", baseRevision: 0, source },
      build.definition,
    );
    if (form.status === "draft") return tool;
    try {
      return tools.publish(tool.id, tool.version, { ...build, revision: 1 }, { enable: form.status === "enabled" });
    } catch (error) {
      if (!(error instanceof Refusal) || error.code !== "name-clash") throw error;
      return refuseField("name", NAME_TAKEN);
    }
  });
}

/** The form as it may be kept against a crash. Headers that cannot be read could hold anything, so they are dropped. */
export function withoutSecrets(form: QuickForm): QuickForm {
  const { value } = readTypedJson(form.headers);
  const { secretOverrides: overrides = {} } = form;
  const { endpoint, headers } = separateSecrets(
    withoutPathSecrets(form.endpoint, overrides),
    isJsonObject(value) ? value : {},
    overrides,
  );
  // The key of a path segment contains its text, and the marked values are gone.
  const secretOverrides =
    form.secretOverrides &&
    Object.fromEntries(Object.entries(overrides).filter(([key, isSecret]) => !isSecret || !key.startsWith("path ")));
  return {
    ...form,
    secretOverrides,
    endpoint: form.endpoint.trim() && endpoint,
    headers: JSON.stringify(headers, null, 2),
  };
}

function objectIn(form: QuickForm, field: "input_schema" | "headers"): JsonObject {
  const { value, fault } = readTypedJson(form[field].trim() || "{}");
  if (fault) refuseField(field, `Line ${fault.line}: ${fault.message}`);
  return isJsonObject(value) ? value : refuseField(field, "Write a JSON object, in curly brackets.");
}

/** A connection that already reaches the endpoint with the very same credential. */
function findTwin(connections: Connections, wanted: ConnectionInput, endpoint: string): Connection | undefined {
  const sentBy = ({ settings, secrets }: Account): unknown => {
    const { headers, params, path } = credentialFor(settings, secrets);
    return [settings.provider === "mcp" || settings.auth_type === "oauth2", headers, params, path];
  };
  const sent = sentBy(connections.accountFrom(wanted));
  return connections.all().find((connection) => {
    const account =
      pathUnder(connection.settings.base_url, endpointOf({ endpoint })) === null
        ? null
        : connections.accountOf(connection);
    return account && isDeepStrictEqual(sentBy(account), sent);
  });
}
