import { policyFor } from "../../connections/own-policy.ts";
import { checkPathRules } from "../../egress/path-rules.ts";
import { type AllowedPaths, METHODS, type RequestPolicy } from "../../egress/policy.ts";
import { refuse, RequestError } from "../../egress/request-error.ts";
import { buildUrl } from "../../egress/url.ts";
import { providerOf } from "../../providers/providers.ts";
import type { Home } from "../tool-kind.ts";

/** In the shape of a path, stands for a value within one segment. */
export const ONE_SEGMENT = "*";
/** Stands for a value that may span segments, so that nothing is known from there on. */
export const ANY_SEGMENTS = "**";

/** What a connection's policy makes of a path that is known only by its shape, such as `/tickets/*`. */
export class Reach {
  readonly #policy: RequestPolicy;

  /** With no connection, only what every policy refuses is refused. */
  constructor({ provider = "", policy = {} }: Partial<Home> = {}) {
    this.#policy = policyFor(providerOf({ provider }), policy);
  }

  get methods(): readonly string[] {
    return this.#policy.methods;
  }

  /** Why no path of this shape can be sent with this method, if none can. */
  refusalOf(method: string, shape: string): string | undefined {
    return refusalIn(() => {
      const known = METHODS.find((each) => each === method.toUpperCase());
      if (!known) refuse(`"method" must be one of ${METHODS.join(", ")}.`);
      const segments = buildUrl(new URL("https://example.com"), shape, "").pathname.split("/").filter(Boolean);
      const end = segments.findIndex((segment) => segment.includes(ANY_SEGMENTS));
      const start = end < 0 ? segments : segments.slice(0, end);
      const policy = shape.includes(ONE_SEGMENT) ? loosened(this.#policy, start, end >= 0) : this.#policy;
      checkPathRules(policy, known, `/${start.join("/")}`, true);
    });
  }

  /** The methods that are allowed there, or why none is. */
  describe(shape: string): string {
    const allowed = METHODS.filter((method) => this.refusalOf(method, shape) === undefined);
    if (allowed.length === 0) return `Refused: ${this.refusalOf(this.methods[0] ?? "GET", shape)}`;
    const caveat = shape.includes(ANY_SEGMENTS) ? ", depending on the rest of the path" : "";
    return `This connection allows ${allowed.join(", ")} here${caveat}.`;
  }
}

/** The rule by which `check` refuses a request, if it does. */
export function refusalIn(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return error.message.replace(/^.*?: /, "");
  }
}

/** A policy that allows `segments` if the real one allows any path that they could turn out to be, or to begin. */
function loosened(policy: RequestPolicy, segments: string[], goesOn: boolean): RequestPolicy {
  const loosen = (pattern: string): string => {
    const parts = pattern.split("/").filter(Boolean);
    const isStretchy = (part: string, index: number): boolean =>
      part === "**" || (index === parts.length - 1 && Object.hasOwn(policy.placeholders, part.slice(1, -1)));
    const stretch = parts.findIndex(isStretchy);
    const loose = (stretch < 0 ? parts : parts.slice(0, stretch)).map((part, index) =>
      segments[index]?.includes(ONE_SEGMENT) ? "*" : part,
    );
    if (stretch >= 0) loose.push("**");
    return `/${(goesOn ? loose.slice(0, segments.length) : loose).join("/")}`;
  };
  const loosenAll = (rules: readonly AllowedPaths[] | null): AllowedPaths[] | null =>
    rules && rules.map((rule) => ({ ...rule, paths: rule.paths.map(loosen) }));
  const holdsWhateverFollows = (pattern: string): boolean => !goesOn || pattern.endsWith("/**");
  return {
    ...policy,
    allowed: loosenAll(policy.allowed),
    narrowedTo: loosenAll(policy.narrowedTo),
    refused: policy.refused
      .map((rule) => ({ ...rule, paths: rule.paths.filter(holdsWhateverFollows) }))
      .filter(({ paths }) => paths.length > 0),
    files: policy.files && { ...policy.files, filePaths: policy.files.filePaths.map(loosen) },
  };
}
