import { clip } from "../support/text.ts";
import { matchesAny } from "./path-patterns.ts";
import type { AllowedPaths, Effect, Method, RequestPolicy } from "./policy.ts";
import { refuse } from "./request-error.ts";
import { fullyDecoded } from "./url.ts";

/** Refuses a request that the policy does not allow, or says whether it reads or writes. `path` is under the base URL. */
export function checkPathRules(policy: RequestPolicy, method: Method, path: string, isFile: boolean): Effect {
  const { owner, methods, allowed, narrowedTo, postsThatRead, placeholders, files } = policy;
  const matches = (patterns: readonly string[]): boolean =>
    patterns.length > 0 &&
    readingsOf(path).every((reading) => matchesAny(patterns, withoutEnding(reading, policy), placeholders));

  const request = `${method} ${clip(path, 300)}`;
  const because = reasonToRefuse(policy, path);
  if (because !== undefined) refuse(`${owner} policy refuses ${request}, because it ${because}.`);
  if (!methods.includes(method)) refuse(`this connection allows only ${methods.join(", ")}, not ${method}.`);
  if (policy.isStrict && /;|\\|\/\//.test(fullyDecoded(path))) refuse('"path" cannot contain ";" or a backslash.');
  if (policy.isStrict && fullyDecoded(path).split("/").length !== path.split("/").length) {
    refuse('"path" cannot contain an encoded slash.');
  }

  const requireAllowed = (rules: readonly AllowedPaths[], whose: string): void => {
    const here = new Set(rules.filter((rule) => matches(rule.paths)).flatMap((rule) => rule.methods));
    if (here.has(method)) return;
    const rule = here.size > 0 ? `allows only ${[...here].join(", ")} there` : "does not list that path";
    refuse(`${request} is not allowed: ${whose} policy ${rule}.`);
  };
  if (files && matches(files.filePaths)) {
    if (!isFile) refuse(`${request} is a file. GET it with responseType "file".`);
  } else if (allowed) requireAllowed(allowed, owner);
  if (narrowedTo) requireAllowed(narrowedTo, "this connection's own");

  const isRead = method === "GET" || method === "HEAD" || (method === "POST" && matches(postsThatRead));
  return isRead ? "read" : "write";
}

/** Why a path is refused outright, if it is, however it is spelt: in any case or encoding, and with any ending. */
export function reasonToRefuse({ refused, placeholders }: RequestPolicy, path: string): string | undefined {
  if (refused.length === 0) return undefined;
  const spellings = readingsOf(path).flatMap((reading) => [reading, reading.replaceAll(/\.[^./]*(?=\/|$)/g, "")]);
  return refused.find(({ paths }) =>
    spellings.some((spelling) => matchesAny(paths, spelling, placeholders, { ignoreCase: true })),
  )?.because;
}

/** The path as a careful server reads it, and as the most eager ones do. A rule must hold for them all. */
function readingsOf(path: string): string[] {
  const join = (segments: string[]): string => segments.map((segment) => segment && `/${segment}`).join("");
  if (/^[\w/.-]*$/.test(path)) return [join(path.split("/"))];
  const decoded = fullyDecoded(path);
  const eager = [decoded, decoded.replace(/[?#\p{Cc}].*/su, "")].map((text) =>
    join(text.split(/[/\\]/).map((segment) => segment.replace(/;.*/s, "").trim())),
  );
  const careful = path.split("/").map((segment) => decodeURIComponent(segment).replaceAll("/", "%2F"));
  return [...new Set([join(careful), ...eager])];
}

function withoutEnding(path: string, { optionalEnding }: RequestPolicy): string {
  return optionalEnding && path.endsWith(optionalEnding)
    ? path.slice(0, -optionalEnding.length).replace(/\/$/, "")
    : path;
}
