import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { credentialFor } from "../connections/auth.ts";
import { parsePasted } from "../connections/base-url.ts";
import type { ConnectionSettings } from "../connections/connection.ts";
import { policyFor } from "../connections/own-policy.ts";
import type { PathSecret } from "../connections/path-secret.ts";
import type { SignIn } from "../connections/sign-in-for.ts";
import { checkPathRules } from "../egress/path-rules.ts";
import { providerOf } from "../providers/providers.ts";
import { LIMITS } from "../support/limits.ts";
import { Refusal } from "../support/refusal.ts";
import { clip, formatBytes } from "../support/text.ts";
import { refusalIn } from "../tools/advice/reach.ts";
import { checkFile } from "../tools/http/check-file.ts";
import type { ClassifiedValue, RequestValue } from "../tools/http/request-values.ts";
import { type Address, addressesOf, endpointUnder, splitUrl } from "./addresses.ts";
import {
  type Description,
  type Input,
  leaveOut,
  type Operation,
  orLeftOut,
  type Request,
  textIn,
} from "./description.ts";
import { type Choices, describeInputs, toolFileOf } from "./draft.ts";
import { toolNamesFor } from "./naming.ts";
import { mostWithOnePathSecret, pathSecretLike, signInPathOf } from "./path-sign-in.ts";
import { prose } from "./prose.ts";
import { collectSecrets, redactOperation, redactSchema } from "./redact.ts";
import { SecretSet } from "./secret-set.ts";
import { type SuggestedConnection, suggestConnection } from "./suggest-connection.ts";

export const NAME_TAKEN = "The connection already has a tool of this name.";

/** One row of the list from which operations are picked. */
export interface Listed extends Pick<Operation, "method" | "path" | "summary" | "group"> {
  name: string;
}

export interface Picked {
  index: number;
  choices?: Choices;
  /** In place of the operation's own path. */
  endpoint?: string;
}

/** A value that the administrator can mark as secret or not. */
export interface ValueView extends Pick<ClassifiedValue, "in" | "name" | "role"> {
  key: string;
  /** Null unless `role` is `plain`. */
  text: string | null;
}

/** The same for every request of a source that sends the value under that name. It does not reveal the value. */
export function getValueKey({ in: location, name, value }: RequestValue): string {
  return hash("sha256", JSON.stringify([location, location === "path" ? "" : name, value]));
}

/** An operation as a tool, or why it is none. */
export type Converted = Pick<Listed, "name" | "method" | "path"> & {
  arguments: { name: string; in: Input["in"]; type: string; description: string; canHide: boolean }[];
  values: ValueView[];
  notes: string[];
} & ({ source: string; description: string } | { reason: string });

/** A source that has been read, from which tools can be made for any connection. */
export class Import {
  readonly addresses: Address[];
  /** Redacted, except for each operation's `signIn` and the other fields that list secrets. */
  readonly description: Description;
  readonly #secrets: SecretSet;
  readonly #names: string[];
  readonly #signIns = new Map<string, SignIn | null>();
  readonly #pathSecrets = new Map<string, PathSecret | undefined>();

  constructor(source: Description) {
    this.#secrets = collectSecrets(source);
    const operations = source.operations.map((operation) => redactOperation(operation, this.#secrets));
    this.description = { ...source, title: this.#secrets.replace(source.title, "…"), operations };
    this.addresses = addressesOf(operations);
    this.#names = toolNamesFor(operations);
  }

  list(): Listed[] {
    return this.description.operations.map(({ method, path, summary, description, group }, index) => ({
      name: this.#names[index] ?? "",
      method,
      path: clip(path, 300),
      summary: prose(summary || description, 120),
      group: clip(group, 100),
    }));
  }

  /** The source's address that a base URL is, or stands in for. */
  addressFor(baseUrl: string): Address {
    const { host } = splitUrl(baseUrl.trim());
    const address = this.addresses.find((each) => each.host === host) ?? this.addresses[0];
    if (!address) throw new Refusal("invalid", "The source describes no operation.");
    return address;
  }

  suggestConnection(baseUrl: string): SuggestedConnection {
    const address = this.addressFor(baseUrl);
    const name = prose(this.description.title, 80) || parsePasted(baseUrl)?.host.slice(0, 80) || "Imported API";
    const suggested = suggestConnection(name, baseUrl, this.#signInAt(address));
    const upgrade =
      address.isUpgraded && address.url === baseUrl
        ? ["The source says http://, but a connection needs https://."]
        : [];
    const unstated =
      suggested.settings.auth_type === "none" ? ["The source names no sign-in. Add one if the API needs it."] : [];
    return { ...suggested, notes: [...upgrade, ...unstated, ...suggested.notes] };
  }

  /** For each operation, why it cannot be a tool of this connection, as far as that is quick to tell. */
  obstacles(settings: ConnectionSettings, takenNames = new Set<string>()): (string | null)[] {
    return this.description.operations.map((operation, index) => {
      if (takenNames.has(this.#names[index] ?? "")) return NAME_TAKEN;
      const placed = orLeftOut(() => this.#place(operation, settings));
      return "reason" in placed ? placed.reason : null;
    });
  }

  /** Makes one tool, and has Validate check it. `vaultSecrets` are removed from it, like the source's own. */
  async convert(
    { index, choices = {}, endpoint }: Picked,
    settings: ConnectionSettings,
    vaultSecrets = new SecretSet([]),
  ): Promise<Converted> {
    const listed = this.description.operations[index];
    if (!listed) throw new Refusal("missing", "The source has no such operation.");
    const operation = redactOperation(listed, vaultSecrets);
    const isRenamed = operation.id !== listed.id || operation.path !== listed.path;
    const name = (isRenamed ? toolNamesFor([operation])[0] : this.#names[index]) ?? "";
    const known: Omit<Converted, "reason" | "source"> = {
      name,
      method: operation.method,
      path: operation.path,
      arguments: [],
      values: this.#describeValues(operation, vaultSecrets),
      notes: [],
    };
    const source = orLeftOut(() => {
      const placed = { ...this.#place(operation, settings), ...(endpoint && { endpoint }) };
      const inputs = describeInputs({ ...placed, reader: this.description.schemas }, suppliedBy(settings));
      for (const { schema } of inputs.open) {
        redactSchema(schema, this.#secrets);
        redactSchema(schema, vaultSecrets);
      }
      known.notes = [
        ...new Set(inputs.notes),
        ...this.#signInNotes(operation, settings),
        ...policyNotes(placed, settings),
      ];
      known.arguments = inputs.open.map(({ argument, in: place, schema, isRequired, fallback }) => ({
        name: argument,
        in: place,
        type: [schema.type ?? "any"].flat().map(textIn).join(" or "),
        description: typeof schema.description === "string" ? schema.description : "",
        canHide: !isRequired || fallback !== undefined,
      }));
      return toolFileOf({ name, operation, ...placed }, inputs, choices);
    });
    if (typeof source !== "string") return { ...known, ...source };
    // Indentation can be most of a deep schema's size.
    const text = Buffer.byteLength(source) > LIMITS.sourceBytes ? `${JSON.stringify(JSON.parse(source))}\n` : source;
    if (Buffer.byteLength(text) > LIMITS.sourceBytes)
      return { ...known, reason: `It is larger than ${formatBytes(LIMITS.sourceBytes)}.` };
    const { build, problems } = await checkFile(text, settings);
    return build
      ? { ...known, source: text, description: build.definition.description }
      : { ...known, reason: `It does not validate. ${problems[0]?.message}` };
  }

  #describeValues({ values = [] }: Operation, vaultSecrets: SecretSet): ValueView[] {
    const views = values.flatMap((value): ValueView[] => {
      const { role, name } = value;
      const text = role === "plain" ? value.value : null;
      // A copy of a known secret is removed whatever the administrator chooses.
      if ([this.#secrets, vaultSecrets].some((secrets) => secrets.isFoundIn([name, text]))) return [];
      return [{ key: getValueKey(value), in: value.in, name, role, text: text && clip(text, 200) }];
    });
    return [...new Map(views.map((view) => [view.key, view])).values()];
  }

  #place(operation: Operation, settings: ConnectionSettings): { endpoint: string; request: Request } {
    const isBareHost = providerOf(settings).policy.allowed !== null;
    const address = this.addressFor(settings.base_url);
    const endpoint = endpointUnder(settings.base_url, isBareHost, address, operation);
    const request = operation.request();
    if ("reason" in request) leaveOut(request.reason);
    if (!isDeepStrictEqual(operation.pathSecret, this.#pathSecretFor(address, settings))) {
      const fault = operation.pathSecret
        ? "Its path holds a credential that this connection does not send."
        : "Its path lacks the credential that this connection puts before every path.";
      leaveOut(`${fault} Import it into a connection of its own.`);
    }
    return { endpoint, request };
  }

  #operationsAt({ host }: Address): Operation[] {
    return this.description.operations.filter(({ servers }) => servers.some((each) => splitUrl(each).host === host));
  }

  #pathSecretFor(address: Address, settings: ConnectionSettings): PathSecret | undefined {
    const signInPath = signInPathOf(settings);
    if (signInPath === undefined) return undefined;
    const key = `${address.host} ${signInPath}`;
    if (!this.#pathSecrets.has(key))
      this.#pathSecrets.set(key, pathSecretLike(signInPath, this.#operationsAt(address)));
    return this.#pathSecrets.get(key);
  }

  /** The one that most operations on that host use. Another host's credentials are never offered. */
  #signInAt(address: Address): SignIn | null {
    const { host } = address;
    if (!this.#signIns.has(host)) {
      const used = mostWithOnePathSecret(this.#operationsAt(address)).flatMap(({ signIn }) => signIn ?? []);
      const [commonest] = [...Map.groupBy(used, (each) => JSON.stringify(each)).values()].toSorted(
        (a, b) => b.length - a.length,
      );
      this.#signIns.set(host, commonest?.[0] ?? null);
    }
    return this.#signIns.get(host) ?? null;
  }

  #signInNotes({ signIn }: Operation, { base_url }: ConnectionSettings): string[] {
    const isOdd = signIn && !isDeepStrictEqual(signIn, this.#signInAt(this.addressFor(base_url)));
    return isOdd ? ["The source gives it other credentials than the rest. The tool uses the connection's."] : [];
  }
}

function suppliedBy(settings: ConnectionSettings): (input: Input) => boolean {
  const { headers, params } = credentialFor(settings, {});
  const has = (sent: object, name: string): boolean =>
    Object.keys(sent).some((each) => each.toLowerCase() === name.toLowerCase());
  return ({ in: place, name }) => (place === "header" ? has(headers, name) : place === "query" && has(params, name));
}

/** The draft is still made, since a connection's policy can be changed. */
function policyNotes(
  { endpoint, request }: { endpoint: string; request: Request },
  settings: ConnectionSettings,
): string[] {
  const policy = policyFor(providerOf(settings), settings.policy);
  const path = endpoint.replaceAll(/\{[^{}]*\}/g, "1") || "/";
  const refusal = refusalIn(() =>
    checkPathRules(policy, request.method === "GRAPHQL" ? "POST" : request.method, path, false),
  );
  return refusal === undefined ? [] : ["The connection's policy would refuse its calls."];
}
