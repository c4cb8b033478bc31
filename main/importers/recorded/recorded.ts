import type { Pairs } from "../../connections/sign-in-for.ts";
import { pathHoldsSecret } from "../../support/secret-spotting.ts";
import { isUnder } from "../../support/url-paths.ts";
import { classifyFields, type SecretOverride } from "../../tools/http/request-values.ts";
import { splitUrl } from "../addresses.ts";
import { type Input, leaveOut, type Operation, orLeftOut, type Request, toolMethodOf } from "../description.ts";
import { holdsSecret } from "../prose.ts";
import { hasLiteralValue, separateCredentials } from "./credentials.ts";
import { bodyInputsOf, fieldInputsOf, listBodyFields } from "./inputs.ts";
import { VARIABLE } from "./examples.ts";
import { headerInputsOf } from "./headers.ts";
import { parameterizePath } from "./path-ids.ts";

/** One request as a curl command or a Postman collection has it: values, and no schema. */
export interface Recorded {
  method: string;
  url: string;
  /** The start of `url` that is the API's address, if the source tells. */
  base?: string;
  headers: Pairs;
  /** Added to the URL's own. */
  query: Pairs;
  /** The parameters in `query` that the source lists but does not send. */
  disabledQueryNames?: Set<string>;
  body?: { text: string } | { fields: Pairs } | { graphql: string; variables: string };
  /** Known to be credentials, whatever they look like. */
  credentials: { headers: Pairs; params: Pairs };
  /** Fills in the variables that hold secrets, which are left as they are everywhere but in a credential. */
  reveal?: (text: string) => string;
  /** Whether its values are a real request's, as a command's are, or only samples of what may be sent. */
  isLiteral: boolean;
  /** Of its fields, by name. */
  descriptions?: Map<string, string>;
  timeoutMs?: number;
  whyNot?: string;
  notes: string[];
}

export function operationOf(
  recorded: Recorded,
  labels: Partial<Pick<Operation, "id" | "summary" | "description" | "group">>,
  override: SecretOverride = () => undefined,
): Operation {
  const [address = "", search = ""] = withSecretAddress(recorded)
    .trim()
    .replace(/#.*/s, "")
    .split(/\?(.*)/s);
  const { origin, path: wholePath } = splitUrl(address);
  const [, scheme = "", login, host = ""] = /^([^/]*:\/\/)?(?:(.*)@)?(.*)$/s.exec(origin) ?? [];
  const fields: Pairs = [...new URLSearchParams(search), ...recorded.query];
  const separated = separateCredentials(recorded, { login, path: templateOf(wholePath), query: fields }, override);
  const { signIn, pathSecret, headers, query, mask } = separated;
  const basePath = splitUrl(recorded.base ?? "").path.replace(/\/$/, "");
  const hasBase = !pathSecret && isUnder(separated.path, basePath) && !/[{?]/.test(basePath);
  const {
    path,
    ids,
    values: pathValues,
  } = parameterizePath(separated.path.slice(hasBase ? basePath.length : 0), override);
  const values = [...pathValues, ...separated.values];

  let graphql: { name: string; isMutation: boolean } | undefined;
  const request = orLeftOut((): Request => {
    if (recorded.whyNot) leaveOut(recorded.whyNot);
    if (!/^(?:https?:\/\/|\{\{.*)?$/i.test(scheme)) leaveOut("It is not an HTTP request.");
    if (separated.whyNot) leaveOut(separated.whyNot);
    const notes = [...recorded.notes];
    const masked = { ...recorded, body: maskedBody(recorded.body, mask) };
    const body = bodyInputsOf(masked, notes);
    const bodyFields = listBodyFields(masked).filter(
      (field) => hasLiteralValue(field) && !holdsSecret(field[1], field[0]),
    );
    for (const value of classifyFields("body", bodyFields, override)) values.push(value);
    graphql = body.document;
    const inPath = Array.from(path.matchAll(/\{([^{}]+)\}/g), ([, name = ""]): Input => {
      return {
        in: "path",
        name,
        schema: { type: "string", example: ids.get(name) },
        fallback: recorded.method === "GET" ? ids.get(name) : undefined,
        isRequired: true,
        description: recorded.descriptions?.get(name),
      };
    });
    const inputs = [
      ...inPath,
      ...fieldInputsOf("query", query, recorded),
      ...headerInputsOf(headers, notes),
      ...body.inputs,
    ];
    return {
      method: body.document ? "GRAPHQL" : toolMethodOf(recorded.method),
      inputs,
      bodyType: body.type,
      query: body.document?.query,
      timeoutMs: recorded.timeoutMs,
      notes,
    };
  });
  // A webhook has no path of its own to be named after.
  const words = path === "" && pathSecret?.template.match(/(?<=\/)[a-z]+(?=\/)/g);
  return {
    id: mask(labels.id ?? "", "") || graphql?.name || (words ? [recorded.method, ...words].join(" ") : ""),
    method: graphql ? (graphql.isMutation ? "MUTATION" : "QUERY") : recorded.method,
    servers: [scheme + host + (hasBase ? basePath : "")],
    path,
    summary: mask(labels.summary ?? "", "…"),
    description: mask(labels.description ?? "", "…"),
    group: labels.group ?? "",
    signIn,
    pathSecret,
    credentials: separated.credentials,
    values,
    request: () => request,
  };
}

/** A secret variable may hold a webhook's whole address, of which only the end belongs in the vault. */
function withSecretAddress({ url, reveal = (text) => text }: Recorded): string {
  return url.replace(/^\{\{[^{}]+\}\}/, (variable) =>
    pathHoldsSecret(reveal(variable)) ? reveal(variable) : variable,
  );
}

function maskedBody(body: Recorded["body"], mask: (text: string, replacement: string) => string): Recorded["body"] {
  const masked = (text: string): string => mask(text, "{{secret}}");
  if (!body) return undefined;
  if ("text" in body) return { text: masked(body.text) };
  if ("fields" in body) return { fields: body.fields.map(([name, value]) => [name, masked(value)]) };
  return { graphql: masked(body.graphql), variables: masked(body.variables) };
}

/** Documentation writes a value in the path as `{id}`, `{{id}}`, `:id` or `<id>`. */
function templateOf(path: string): string {
  return path.replaceAll(VARIABLE, "{$1}").replaceAll(/<([\w -]+)>|(?<=\/):([a-z_][\w-]*)/gi, "{$1$2}");
}
