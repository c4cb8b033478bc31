import { TIMEOUT_MS } from "../../tools/http/tool-file.ts";
import type { Recorded } from "../recorded/recorded.ts";

/** These change only what curl shows, or ask for what a tool does anyway. */
const WITHOUT_EFFECT =
  /^(?:silent|show-error|verbose|include|fail.*|compressed|globoff|output.*|remote-.*|dump-header|write-out|trace.*|stderr|no-.*|progress-bar|http1\.1|basic)$/;

/** What a tool does in place of an option. */
const INSTEAD: [option: RegExp, fact: string][] = [
  [/^location/, "A tool follows no redirects."],
  [/^retry/, "A tool retries only reads, on 429 and 503."],
];

/** Reads the options that say how a request is sent, and not what it holds. */
export function settingsOf(options: [name: string, value: string][]): Pick<Recorded, "timeoutMs" | "notes"> {
  const maxTime = options.findLast(([name]) => name === "max-time")?.[1] ?? "";
  // To curl, 0 means no limit.
  const wantedMs = /^\d*\.?\d+$/.test(maxTime) ? Math.ceil(Number(maxTime) * 1000) || Infinity : undefined;
  const timeoutMs = wantedMs && Math.min(Math.max(wantedMs, TIMEOUT_MS.min), TIMEOUT_MS.max);
  const ignored = [...new Set(options.map(([name]) => name))].filter(
    (name) => !WITHOUT_EFFECT.test(name) && !(name === "max-time" && timeoutMs),
  );

  const notes: string[] = [];
  if (ignored.length > 0) {
    const listed = ignored.map((name) => `${name.length > 1 ? "--" : "-"}${name}`).join(", ");
    const facts = INSTEAD.filter(([option]) => ignored.some((name) => option.test(name))).map(([, fact]) => fact);
    notes.push([`Options that are not carried over: ${listed}.`, ...facts].join(" "));
  }
  if (timeoutMs && timeoutMs !== wantedMs)
    notes.push(`Its timeout is ${timeoutMs / 1000} s, the nearest to --max-time that a tool can have.`);
  return { timeoutMs, notes };
}
