import { unescape } from "node:querystring";
import { echoesOf } from "../connections/token-input.ts";
import { isPlainText } from "../support/secret-spotting.ts";

/** Wider than what blocks a save: masking one value too many does less harm than showing one. */
const CREDENTIAL_NAME = /key|token|secret|pass|pwd|pw$|auth(?!or$)|cred|cookie|session|salt|(?:^|_)(?:pat|pin)$/i;
const SETTING_NAME = /_(?:mode|type|method|user|username|name|host|url|file|path|dir)$/i;

const URL_LOGIN = /(\w{1,32}):\/\/([^\s:/@]*):([^\s/]+)@/g;
/** As in a query, a connection string or JSON. */
const NAMED_VALUE = /\b([\w.-]{1,64})"? ?[=:] ?"?(?:(?:Bearer|Basic|Token) )?(?!\/\/)([^\s"&;,?]+)/g;

/**
 * What to mask of a command's variables. Only a plain setting is spared, such as `production`, since tool names and
 * schemas rightly hold the same words.
 */
export function secretsInEnv(env: Record<string, string>): string[] {
  return Object.entries(env).flatMap(([name, value]) => {
    const inner = secretsWithin(value);
    if (namesCredential(name)) return [...echoesOf(value), ...inner];
    return inner.length > 0 || !isPlainText(value) ? [value, ...inner] : [];
  });
}

function namesCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !SETTING_NAME.test(name);
}

/** A server takes such values apart, and may echo one part alone. */
function secretsWithin(value: string): string[] {
  const logins = value.matchAll(URL_LOGIN).flatMap(([, scheme, user, password = ""]) => [
    `${user}:${password}`,
    // As in postgres://postgres:postgres@, the word alone then gives nothing away.
    ...(password === user || password === scheme ? [] : [password, unescape(password)]),
  ]);
  const named = value
    .matchAll(NAMED_VALUE)
    .flatMap(([, name = "", text = ""]) => (namesCredential(name) ? [text] : []));
  return [...logins, ...named];
}
