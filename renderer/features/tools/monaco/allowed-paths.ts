import type { Connection } from "../../../api/queries.ts";

type Policy = Connection["policy"];
type Rule = NonNullable<Policy["allowed"]>[number];

export interface AllowedPath {
  /** With `*` or `{name}` for a segment that the author fills in. */
  path: string;
  methods: readonly string[];
  /** Whether everything beneath it is allowed too. */
  isOpenEnded: boolean;
}

const MAX_SPELLINGS = 200;

/**
 * The paths to offer for a policy, each `a|b` spelt out. `examples` are paths that are known to work, and give
 * a provider's `{version}`. These are only suggestions: Validate says what the policy makes of the finished path.
 */
export function allowedPaths(policy: Policy, examples: string[]): AllowedPath[] {
  const versions = placeholdersSeenIn(examples, policy.allowed ?? []);
  const spellOut = (rules: readonly Rule[]): AllowedPath[] =>
    rules.flatMap(({ methods, paths }) =>
      paths.flatMap((pattern) =>
        spellingsOf(pattern.replace(/\/\*\*$/, "").replaceAll(/\{\w+\}/g, (name) => versions.get(name) ?? name)).map(
          (path) => ({ path, methods, isOpenEnded: pattern.endsWith("/**") }),
        ),
      ),
    );
  // A provider's last placeholder stands for an optional record, and what lies beneath that.
  const providers = spellOut([
    ...(policy.allowed ?? []).map((rule) => ({
      ...rule,
      paths: rule.paths.map((path) => path.replace(/\{\w+\}$/, "**")),
    })),
    { methods: ["POST"], paths: policy.postsThatRead },
  ]);
  const refused = spellOut(policy.refused.map(({ paths }) => ({ methods: [], paths })));
  const narrowed =
    policy.narrowedTo && spellOut(policy.narrowedTo).flatMap((own) => narrowedBy(own, providers, policy));
  const offered = (narrowed ?? providers).filter(
    ({ path }) => path !== "" && !refused.some((rule) => covers(rule, path)),
  );
  return [...new Set(offered.map(({ path }) => path))]
    .slice(0, MAX_SPELLINGS)
    .map((path) => {
      const rules = offered.filter((rule) => covers(rule, path));
      const methods = policy.methods.filter((method) => rules.some((rule) => rule.methods.includes(method)));
      return { path, methods, isOpenEnded: rules.some(({ isOpenEnded }) => isOpenEnded) };
    })
    .filter(({ methods }) => methods.length > 0);
}

/** What both the connection's own rule and the provider allow. */
function narrowedBy(own: AllowedPath, providers: AllowedPath[], { allowed }: Policy): AllowedPath[] {
  if (!allowed) return [own];
  return providers.flatMap((rule) => {
    const methods = own.methods.filter((method) => rule.methods.includes(method));
    if (covers(rule, own.path)) return { ...own, methods };
    return covers(own, rule.path) ? { ...rule, methods } : [];
  });
}

function covers(rule: AllowedPath, path: string): boolean {
  const [wanted, given] = [rule.path.split("/"), path.split("/")];
  const isLongEnough = rule.isOpenEnded ? given.length >= wanted.length : given.length === wanted.length;
  return isLongEnough && wanted.every((segment, index) => segment === given[index] || /^[*{]/.test(segment));
}

function spellingsOf(pattern: string): string[] {
  return pattern
    .split("/")
    .filter(Boolean)
    .reduce(
      (starts, segment) =>
        starts.flatMap((start) => segment.split("|").map((word) => `${start}/${word}`)).slice(0, MAX_SPELLINGS),
      [""],
    );
}

function placeholdersSeenIn(examples: string[], rules: readonly Rule[]): Map<string, string> {
  const seen = new Map<string, string>();
  for (const pattern of rules.flatMap(({ paths }) => paths)) {
    const [, start = "", name] = /^([^{]*)(\{\w+\})\//.exec(pattern) ?? [];
    const example = examples.find((path) => spellingsOf(start).some((spelling) => path.startsWith(`${spelling}/`)));
    const segment = example?.split("/")[start.split("/").length - 1];
    if (name && segment) seen.set(name, segment);
  }
  return seen;
}
