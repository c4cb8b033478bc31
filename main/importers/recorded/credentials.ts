import { unescape } from "node:querystring";
import { type PathSecret, splitAfterSecret } from "../../connections/path-secret.ts";
import { type Pairs, type SignIn, signInFor } from "../../connections/sign-in-for.ts";
import { basicAuth, echoesOf } from "../../connections/token-input.ts";
import { isPlainText, looksSecret, replaceSecretsInPath } from "../../support/secret-spotting.ts";
import {
  type ClassifiedValue,
  classifyFields,
  classifyPathSegments,
  replacePathSegments,
  type SecretOverride,
} from "../../tools/http/request-values.ts";
import { type LeftOut, orLeftOut } from "../description.ts";
import { BOT_TOKEN_VARIABLE } from "../path-sign-in.ts";
import { MIN_SECRET_LENGTH } from "../secret-set.ts";
import { isStandIn } from "./examples.ts";
import { isClientHeader } from "./headers.ts";
import type { Recorded } from "./recorded.ts";

type Pair = Pairs[number];
type Replacer = typeof replaceSecretsInPath;

/** Validate lets these names pass. But a copied request is real, so a generated value under one is taken for a secret. */
const SUSPECT_HEADER = /(?<!idempotency[-_]?)key$|auth|session|signature|passphrase|credential|jwt|[cx]srf/i;
const SUSPECT_FIELD = /session|signature|credential|jwt|[cx]srf/i;
const MIN_SUSPECT_LENGTH = 16;
const SECRET_IN_PATH = "[secret]";

/** The parts of a request's URL that may hold a credential. */
interface Parts {
  /** The user and password. */
  login: string | undefined;
  /** With a `{name}` for each variable. */
  path: string;
  query: Pairs;
}

interface Separated {
  signIn: SignIn | null;
  pathSecret: PathSecret | undefined;
  /** What follows `pathSecret`. */
  path: string;
  /** Why the path cannot be sent, if it cannot. */
  whyNot: string | undefined;
  headers: Pairs;
  query: Pairs;
  /** The values of `signIn`. */
  credentials: string[];
  /** The headers and parameters that are not known credentials, and a path segment that was classified as one. */
  values: ClassifiedValue[];
  /** Puts `replacement` wherever a text repeats one of the secrets. */
  mask: (text: string, replacement: string) => string;
}

export function isSecretName(name: string): boolean {
  return looksSecret(name, "v4lue");
}

/** Takes the credentials out of a request. */
export function separateCredentials(
  recorded: Recorded,
  { login, path, query }: Parts,
  override: SecretOverride,
): Separated {
  const { headers, credentials, reveal = (text) => text } = recorded;
  const isSecret = ([name, value]: Pair, suspect: RegExp): boolean =>
    reveal(value) !== value ||
    looksSecret(name, value) ||
    (isStandIn(value)
      ? isSecretName(name)
      : suspect.test(name) && value.length >= MIN_SUSPECT_LENGTH && !isPlainText(value));
  const [username = "", password = ""] = unescape(reveal(login ?? "")).split(/:(.*)/s);
  const inAddress: Pairs = login ? [["Authorization", basicAuth(username, password).authorization]] : [];
  const plainly = {
    headers: [...inAddress, ...credentials.headers, ...headers.filter((pair) => isSecret(pair, SUSPECT_HEADER))],
    params: [...credentials.params, ...query.filter((pair) => isSecret(pair, SUSPECT_FIELD))],
  };

  const beside = [...plainly.headers, ...plainly.params].map(([, value]) => reveal(value));
  const replaceKnownSecrets = replacerInPath(beside, reveal);
  const segments = replaceKnownSecrets(path, () => "") === path ? classifyPathSegments(path, override) : [];
  const secretSegments = segments.filter(isCredential).slice(0, 1);
  const replaceSecrets: Replacer =
    secretSegments.length === 0
      ? replaceKnownSecrets
      : (text, replacementFor) => replacePathSegments(text, secretSegments, ({ value }) => replacementFor(value));
  const split = orLeftOut(() => splitAfterSecret(path, replaceSecrets));
  const { start, rest, reason }: Partial<LeftOut> & { start?: PathSecret; rest: string } =
    "reason" in split ? { ...split, rest: replaceSecrets(path, () => SECRET_IN_PATH) } : split;

  const echoes = echoesAmong([...beside, start?.secret ?? ""]);
  const isEcho = ([, value]: Pair): boolean => echoes.some((secret) => value.includes(secret));
  // As with curl, a header that is written out wins over one that an option makes.
  const byName = (pairs: Pairs): Map<string, Pair> =>
    new Map(
      pairs.map(([name, value]) => [name.toLowerCase(), [name, reveal(value).replace(/<[^<>]+>$/, "{{value}}")]]),
    );
  const knownHeaders = byName([...plainly.headers, ...headers.filter(isEcho)]);
  const knownParams = byName([...plainly.params, ...query.filter(isEcho)]);
  const otherHeaders = headers.filter(([name]) => !knownHeaders.has(name.toLowerCase()));
  const otherParams = query.filter(([name]) => !knownParams.has(name.toLowerCase()));

  const ownHeaders = otherHeaders.filter(
    ([name, value]) => !isClientHeader(name, value) && !/^content-type$/i.test(name),
  );
  const headerValues = classifyFields("header", ownHeaders.filter(hasLiteralValue), override);
  const paramValues = classifyFields("query", otherParams.filter(hasLiteralValue), override);
  // These also stay inputs, which a tool drops only if its connection sends them.
  const listCredentials = (values: ClassifiedValue[]): Pairs =>
    values.filter(isCredential).map(({ name, value }) => [name, value]);
  const sent = {
    headers: [...knownHeaders.values(), ...listCredentials(headerValues)],
    params: [...knownParams.values(), ...listCredentials(paramValues)],
    path: start,
  };
  const sentValues = [...sent.headers, ...sent.params].map(([, value]) => value).concat(start?.secret ?? []);
  return {
    signIn: sentValues.length > 0 ? signInFor(sent) : null,
    pathSecret: start,
    path: rest,
    whyNot: reason,
    headers: otherHeaders,
    query: otherParams,
    credentials: [...beside, ...sentValues],
    values: [...secretSegments, ...paramValues, ...headerValues],
    mask: (text, replacement) => replaceEach(text, echoes, () => replacement),
  };
}

export function hasLiteralValue([, value]: Pair): boolean {
  return value !== "" && !isStandIn(value);
}

function isCredential({ role }: ClassifiedValue): boolean {
  return role === "secret";
}

/** Finds a path's secrets by their form, by the secrets that the request sends `beside` it, or by their variable. */
function replacerInPath(beside: string[], reveal: (text: string) => string): Replacer {
  return (path, replacementFor) => {
    const replaced = replaceEach(replaceSecretsInPath(path, replacementFor), echoesAmong(beside), replacementFor);
    if (replaced !== path) return replaced;
    return path.replace(/\{([^{}]+)\}/, (placeholder, name: string) => {
      const [variable, value] = [`{{${name}}}`, reveal(`{{${name}}}`)];
      // If the request signs in otherwise, a token in its path is only what it asks about.
      const signsIn = BOT_TOKEN_VARIABLE.test(path) || (value !== variable && beside.length === 0);
      return signsIn ? replacementFor(value) : placeholder;
    });
  };
}

function echoesAmong(secrets: string[]): string[] {
  return secrets
    .flatMap(echoesOf)
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH && !isStandIn(secret) && !isPlainText(secret))
    .flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed())]);
}

function replaceEach(text: string, secrets: string[], replacementFor: (secret: string) => string): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, () => replacementFor(secret)), text);
}
