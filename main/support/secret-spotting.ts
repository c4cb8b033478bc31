import { PLACEHOLDER } from "./text.ts";

const SECRET_NAME =
  /^(?:proxy-|x-)?authorization$|^cookie$|api[-_.]?key|(?:access|secret|private|subscription|functions|auth|license|app(?:lication)?)[-_.]?key|(?<!page[-_]?|next[-_]?|continuation[-_]?)token$|secret(?!ar)|passw(?:or)?d|^hapikey$|(?:^|[-_])auth$/i;

/** These hold a secret unless the value is mere words. */
const LIKELY_SECRET_NAME =
  /(?:master|admin|service|consumer|user|client|fastly)[-_.]?key$|(?:^|[-_.])(?:authorization|authentication|credentials?|pwd|pass)$/i;
const MIN_LENGTH_IF_LIKELY = 6;

/** These also name harmless things, such as a project's key or a country's code. */
const MAYBE_SECRET_NAME = /^(?:x-)?(?:key|code|sig|signature|appid|session(?:[-_]?id)?|sid)$/i;
const MIN_LENGTH_IF_UNSURE = 16;

/** Switches, and the words that APIs ask for in place of a token. */
const NEVER_SECRET =
  /^(?:true|false|yes|no|on|off|[01]|null|none|auto|required|optional|no-?check|fetch|basic|bearer|oauth2?|string)$/i;
/** As in `token=USDC`. */
const TICKER = /^[A-Z]{2,6}$/;

const WELL_KNOWN_FORM =
  /^(?:Bearer +\S{8,}$|eyJ[\w-]{8,}\.|[sr]k[-_][\w-]{16,}|gh[pousr]_\w{20,}|xox[a-z]-|pat-\w{3}-)/;
/** These schemes are everyday words too, as in "Basic membership". */
const AFTER_EVERYDAY_SCHEME = /^(?:Basic|Token) +(\S{8,})$/;

/** What comes before the secret in a webhook of Slack, Discord, Teams, IFTTT or n8n, and in a path of Telegram. */
const BEFORE_PATH_SECRET =
  /\/services\/T\w+\/B\w+\/|\/api\/webhooks\/\d+\/|\/(?:IncomingWebhook|with\/key|webhook|api[-_]?key)\/|\/bot(?=\d+:)/;
const PATH_SECRET = new RegExp(`(?<=${BEFORE_PATH_SECRET.source})[\\w:-]{16,}`, "g");

const WORD = /^(?:[a-z]{0,15}(?:[A-Z][a-z]{2,14}){0,3}|[A-Z]{1,12})\d{0,5}$/;

const UUID = /[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}/i;
const MIN_RANDOM_LENGTH = 16;
const MIN_DISTINCT_CHARACTERS = 6;
const MIN_MEAN_WORD_LENGTH = 3;
const MAX_WORD_LENGTH = 24;

/** Whether a header or a query parameter, as someone typed it, looks like a credential. */
export function looksSecret(name: string, value: unknown): boolean {
  if (typeof value !== "string") return false;
  const text = value.trim();
  // One that takes an argument holds nothing yet.
  const fixed = text
    .replaceAll(PLACEHOLDER, "")
    .replace(/^(?:Bearer|Basic|Token) /, "")
    .trim();
  if (fixed === "" || NEVER_SECRET.test(text) || (/token$/i.test(name) && TICKER.test(text))) return false;
  return (
    SECRET_NAME.test(name) ||
    (LIKELY_SECRET_NAME.test(name) && fixed.length >= MIN_LENGTH_IF_LIKELY && !isMereWords(fixed)) ||
    (MAYBE_SECRET_NAME.test(name) && text.length >= MIN_LENGTH_IF_UNSURE) ||
    WELL_KNOWN_FORM.test(text) ||
    !isMereWords(AFTER_EVERYDAY_SCHEME.exec(text)?.[1] ?? "")
  );
}

/** Whether a credential of a well-known form stands anywhere in a text. */
export function mentionsSecret(text: string): boolean {
  return text
    .matchAll(/(?:Bearer +)?[\w.-]{16,}/g)
    .some(([phrase]) => WELL_KNOWN_FORM.test(phrase) && !isPlainText(phrase));
}

/** Replaces the credentials of well-known forms in a URL's path. Any other generated text there may be an id. */
export function replaceSecretsInPath(path: string, replacementFor: (secret: string) => string): string {
  return path
    .replaceAll(PATH_SECRET, (part) => (isMereWords(part) ? part : replacementFor(part)))
    .replaceAll(/[\w.-]{16,}/g, (part) => (mentionsSecret(part) ? replacementFor(part) : part));
}

export function pathHoldsSecret(path: string): boolean {
  return replaceSecretsInPath(path, () => "") !== path;
}

/** Whether a text is only words and short numbers, as names, paths and addresses are, and as generated keys are not. */
export function isPlainText(text: string): boolean {
  return text.split(/[\s_.,:;/\\@=?&~-]/).every((part) => WORD.test(part));
}

/** Whether a whole value, after any scheme such as `Key `, looks randomly generated. Keys do, and so do many ids. */
export function isHighEntropy(value: string): boolean {
  const text = value.trim().replace(/^[a-z-]+ +/i, "");
  if (!/^[\w.~+/=:!*$@%|-]+$/.test(text) || text.includes("://")) return false;
  const randomTokens = text
    .replace(UUID, (uuid) => uuid.replaceAll("-", ""))
    .match(/[a-z\d]+/gi)
    ?.filter(isRandomToken);
  const characters = randomTokens?.join("") ?? "";
  return characters.length >= MIN_RANDOM_LENGTH && new Set(characters).size >= MIN_DISTINCT_CHARACTERS;
}

/** Words have long runs of one character class, and at most one number among them. */
function isRandomToken(token: string): boolean {
  const letterRuns = token.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  if (letterRuns.length === 0) return false;
  if (token.length >= MIN_RANDOM_LENGTH && /^[a-f\d]+$/i.test(token)) return true;
  const meanRunLength = letterRuns.join("").length / letterRuns.length;
  return (
    (token.match(/\d+/g)?.length ?? 0) > 1 ||
    meanRunLength < MIN_MEAN_WORD_LENGTH ||
    letterRuns.some(({ length }) => length > MAX_WORD_LENGTH)
  );
}

/** These are public, and are also ordinary words in schemas and descriptions. */
export function isDefaultPassword(secret: string): boolean {
  return /^(?:password|postgres)$/i.test(secret);
}

function isMereWords(text: string): boolean {
  return isPlainText(text) && !/\d/.test(text);
}
