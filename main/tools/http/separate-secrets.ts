import { unescape } from "node:querystring";
import { splitAfterSecret } from "../../connections/path-secret.ts";
import type { Pairs, SentSecrets } from "../../connections/sign-in-for.ts";
import { basicAuth } from "../../connections/token-input.ts";
import type { JsonObject } from "../../support/json.ts";
import { looksSecret, replaceSecretsInPath } from "../../support/secret-spotting.ts";
import { PLACEHOLDER } from "../../support/text.ts";
import { type Endpoint, endpointOf } from "./endpoint.ts";
import {
  type ClassifiedValue,
  classifyFields,
  classifyPathSegments,
  replacePathSegments,
  type RequestValue,
} from "./request-values.ts";

/** The administrator's decisions on which values are secret, by `getOverrideKey`. */
export type SecretOverrides = Record<string, boolean>;

/** A path segment has no name but its text. A header or a parameter stays marked while its value is edited. */
export function getOverrideKey({ in: location, name, value }: RequestValue): string {
  return `${location} ${location === "path" ? value : name}`;
}

/** The literal values of a whole URL and its headers, other than the credentials that are known by name or form. */
export function listRequestValues(url: string, headers: JsonObject, overrides: SecretOverrides): ClassifiedValue[] {
  const { path, query } = parseUrl(url);
  const override = (value: RequestValue): boolean | undefined => overrides[getOverrideKey(value)];
  const isCandidate = (field: [string, unknown]): field is Pairs[number] =>
    typeof field[1] === "string" && field[1] !== "" && field[1].search(PLACEHOLDER) < 0 && !looksSecret(...field);
  const pathWithoutKnownSecrets = replaceSecretsInPath(path, () => "{secret}");
  return [
    ...classifyPathSegments(pathWithoutKnownSecrets, override),
    ...classifyFields("query", query.filter(isCandidate), override),
    ...classifyFields("header", Object.entries(headers).filter(isCandidate), override),
  ];
}

/** Takes the secrets out of a whole URL and its headers, as someone typed them. */
export function separateSecrets(
  url: string,
  typed: JsonObject,
  overrides: SecretOverrides = {},
): { endpoint: string; headers: JsonObject; secrets: SentSecrets } {
  const { origin, path, query } = parseUrl(url);
  const { username = "", password = "" } = URL.parse(origin) ?? {};
  const { authorization } = basicAuth(unescape(username), unescape(password));
  const headers = [...Object.entries(typed), ...(username === "" ? [] : [["Authorization", authorization]])] as Pairs;
  // The connection sends a value just as the tool would, so even a probable id can go to the vault.
  const marked = listRequestValues(url, typed, overrides).filter(({ role }) => role !== "plain");
  const isSecret = (location: RequestValue["in"], [name, value]: Pairs[number]): boolean =>
    looksSecret(name, value) || marked.some((each) => each.in === location && each.name === name);
  const segments = marked.filter((value) => value.in === "path");
  const { start, rest } = splitAfterSecret(path, (text, replacementFor) =>
    replacePathSegments(replaceSecretsInPath(text, replacementFor), segments, ({ value }) => replacementFor(value)),
  );
  // As typed, so that placeholders keep their braces.
  const keptQuery = (/\?([^#]*)/.exec(url.trim())?.[1] ?? "")
    .split("&")
    .filter((pair) => pair !== "" && ![...new URLSearchParams(pair)].some((field) => isSecret("query", field)));
  return {
    endpoint: origin.replace(/\/\/.*@/s, "//") + rest + (keptQuery.length > 0 ? `?${keptQuery.join("&")}` : ""),
    headers: Object.fromEntries(headers.filter((pair) => !isSecret("header", pair))),
    secrets: {
      headers: headers.filter((pair) => isSecret("header", pair)),
      params: query.filter((pair) => isSecret("query", pair)),
      path: start,
    },
  };
}

/** Leaves a gap, so that the rest of the path stays where it was typed. */
export function withoutPathSecrets(url: string, overrides: SecretOverrides): string {
  const segments = listRequestValues(url, {}, overrides).filter(
    (value) => value.in === "path" && value.role !== "plain",
  );
  return replaceSecretsInPath(replaceUrlSegments(url, segments, ""), () => "");
}

/** `segments` are from `listRequestValues(url)`. */
export function replaceUrlSegments(url: string, segments: ClassifiedValue[], replacement: string): string {
  return url.replace(
    /^((?:[^/?#]*:\/\/)?[^/?#]*)([^?#]*)/,
    (_, origin: string, path: string) => origin + replacePathSegments(path, segments, () => replacement),
  );
}

function parseUrl(url: string): Endpoint {
  return endpointOf({ endpoint: url.includes("://") ? url.trim() : `https://${url.trim()}` });
}
