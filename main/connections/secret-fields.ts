import type { JsonObject } from "../support/json.ts";
import { snakeCase } from "../support/text.ts";

const OWNER = "user|tenant|account|company|customer|org|organi[sz]ation|workspace|project|site|instance";
/** These match a name in snake case. */
const ID = new RegExp(
  `(?:^|_)(?:id|name|login|email|region|realm|(?:sub)?domain|host|hostname|version|account_sid|(?:${OWNER})(?:id|name)?)$`,
);
const SECRET = /(?:secret|token|key|pass(?:word|phrase)?)$/;
const MAY_BE_SECRET = /secret|token|key(?!_?id)|pass|session|cookie|auth(?!or(?:_|$))/;
/** The user name of a pair such as `auth_id` and `auth_token`. Alone, it is all that an API asks for. */
const HALF_OF_A_PAIR =
  /(?:^|_)(?:(?:o?auth|key|app|application|api|client|access)_?id|o?auth_(?:user|user_?name|email))$/;

type Verdict = "secret" | "doubtful" | "half of a pair" | "plain";

/**
 * Which of a custom sign-in's fields are secret: all but those that the schema or a name shows to be ids, which replies
 * rightly repeat.
 */
export function secretsAmong(fields: [name: string, property: JsonObject][]): Set<string> {
  const verdicts = fields.map(([name, property]) => ({ name, verdict: verdictOn(snakeCase(name), property) }));
  const isPaired = verdicts.some(({ verdict }) => verdict === "secret");
  const secrets = verdicts.filter(({ verdict }) => (verdict === "half of a pair" ? !isPaired : verdict !== "plain"));
  return new Set(secrets.map(({ name }) => name));
}

function verdictOn(name: string, { writeOnly, format, enum: choices, type }: JsonObject): Verdict {
  if (typeof writeOnly === "boolean") return writeOnly ? "secret" : "plain";
  if (format === "password") return "secret";
  // Such as the `api_` of `api_key_id`, or the `session_` of `session_key_id`.
  const qualifier = name.replace(HALF_OF_A_PAIR, "");
  if (MAY_BE_SECRET.test(qualifier)) return SECRET.test(name) ? "secret" : "doubtful";
  if (choices !== undefined || type === "boolean") return "plain";
  if (qualifier !== name) return "half of a pair";
  return ID.test(name) ? "plain" : "doubtful";
}
