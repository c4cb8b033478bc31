import type { JsonObject } from "../../support/json.ts";
import { clip } from "../../support/text.ts";
import { objectIn, textIn } from "../description.ts";

const SCRIPT_NAMES = new Map([
  ["prerequest", "pre-request"],
  ["test", "test"],
]);

/** The values with which Postman does as a tool does. Any setting not named here does so when it is off. */
const AS_A_TOOL = new Map<string, unknown>([
  ["strictSSL", true],
  ["disableCookies", true],
  ["protocolVersion", "http1"],
]);

/** A note for each of the events that has a script. */
export function scriptNotesOf(events: JsonObject[]): string[] {
  return events.flatMap(({ listen, script }) => {
    const { exec, src } = objectIn(script);
    const name = SCRIPT_NAMES.get(textIn(listen));
    const hasCode = Boolean(src) || [exec].flat().some((line) => textIn(line).trim() !== "");
    return name && hasCode ? `Its ${name} script is not run.` : [];
  });
}

/** `behavior` is the `protocolProfileBehavior` of the request and its folders. */
export function settingNotesOf({ proxy, certificate }: JsonObject, behavior: JsonObject): string[] {
  // What becomes of a GET's body has its own note.
  const { disableBodyPruning: _pruning, ...settings } = behavior;
  const isOn = (value: unknown): boolean =>
    typeof value === "object" ? Object.values(value ?? {}).some(Boolean) : Boolean(value);
  const lost = Object.entries({ ...settings, proxy, certificate })
    .filter(([name, value]) => (AS_A_TOOL.has(name) ? value !== AS_A_TOOL.get(name) : isOn(value)))
    .map(([name]) => name);
  return lost.length > 0 ? [`Settings that are not carried over: ${clip(lost.join(", "), 300)}.`] : [];
}
