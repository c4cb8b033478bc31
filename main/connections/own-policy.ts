import { z } from "zod";
import { reasonToRefuse } from "../egress/path-rules.ts";
import { type AllowedPaths, type CallLimits, type Method, METHODS, type RequestPolicy } from "../egress/policy.ts";
import { BASE_POLICY, type Provider } from "../providers/provider.ts";
import { vendorOfHost } from "../providers/providers.ts";
import { refuseField } from "../support/refusal.ts";

const MAX_RULES = 200;
const SEGMENT = String.raw`(?:\*\*?|\{\w+\}|[^/*{}?#%\\\s]+)`;
const PATTERN = new RegExp(`^(?:/${SEGMENT})*/?$`);

const methodSchema = z
  .string()
  .trim()
  .toUpperCase()
  .pipe(z.enum(METHODS, `Use ${METHODS.join(", ")}.`));

function isPattern(text: string): boolean {
  // With a second `**`, matching would take time in the square of a path's length.
  return text.startsWith("/") && PATTERN.test(text) && text.split("**").length <= 2;
}

const HOW_TO_WRITE = "Start with /, and use * for one whole segment, or ** once for any number of them.";
const listOf = <T>(item: z.ZodType<T>): z.ZodOptional<z.ZodArray<z.ZodType<T>>> =>
  z.array(item, "Write a list, in square brackets.").max(MAX_RULES, `Use at most ${MAX_RULES} entries.`).optional();
const isNotEmpty = (list?: unknown[]): boolean => list?.length !== 0;
const NOTHING_LEFT = "An empty list would allow nothing. Leave it out, or disable the tools.";
const ruleText = z.string("Write each entry as text.").trim().max(500);
const patternSchema = ruleText.refine(isPattern, `Write a path such as "/invoices/**". ${HOW_TO_WRITE}`);
const ruleSchema = ruleText.refine((rule) => {
  const { methods, paths } = parseRule(rule);
  return methods.every((method) => METHODS.includes(method)) && paths.every(isPattern);
}, `Write a rule such as "GET /invoices/**" or "GET,POST /invoices/*/notes". ${HOW_TO_WRITE}`);

const limit = (name: keyof CallLimits): z.ZodOptional<z.ZodInt> => {
  const most = BASE_POLICY.limits[name];
  const error = `Use a whole number from 1 to ${most}. A policy can only lower a limit.`;
  return z.int(error).min(1, error).max(most, error).optional();
};

export const ownPolicySchema = z.strictObject(
  {
    methods: listOf(methodSchema).refine(isNotEmpty, NOTHING_LEFT),
    paths: listOf(ruleSchema).refine(isNotEmpty, NOTHING_LEFT),
    refuse: listOf(patternSchema),
    open: listOf(ruleSchema),
    reads: listOf(patternSchema),
    files: z.boolean("Use true or false.").optional(),
    redirect_hosts: listOf(
      ruleText
        .toLowerCase()
        .regex(
          /^(?:\*\.[a-z\d-]+\.)?[a-z\d.-]+(?::\d+)?$/,
          'Write a host such as "files.example.com" or "*.example.com".',
        ),
    ),
    limits: z
      .strictObject({
        seconds: limit("seconds"),
        requests: limit("requests"),
        request_bytes: limit("request_bytes"),
        reply_bytes: limit("reply_bytes"),
        file_bytes: limit("file_bytes"),
      })
      .optional(),
  },
  { error: (issue) => (issue.code === "invalid_type" ? "Write the policy as an object." : undefined) },
);
/** A connection's changes to its provider's policy. */
export type OwnPolicy = z.infer<typeof ownPolicySchema>;

/** Refuses what could never take effect with this provider, rather than let it look as if it did. */
export function checkOwnPolicy(provider: Provider, own: OwnPolicy): void {
  const { id, title, policy } = provider;
  const { limits: { seconds: _seconds, ...otherLimits } = {}, ...rules } = own;
  if (id === "mcp" && Object.keys({ ...rules, ...otherLimits }).length > 0) {
    refuseField("policy", "An MCP server's policy has only limits.seconds. Publish just the tools that you want.");
  }
  const isBuiltIn = policy.allowed !== null;
  if (isBuiltIn && own.reads) refuseField("policy.reads", `${title}'s policy decides which requests read.`);
  if (isBuiltIn && own.redirect_hosts) refuseField("policy.redirect_hosts", `${title}'s policy decides the hosts.`);
  if (isBuiltIn && own.files && !policy.files) refuseField("policy.files", `${title} carries JSON only.`);
  if (!isBuiltIn && own.open) refuseField("policy.open", "Every path under a custom API's base URL is open already.");
  if (!isBuiltIn && own.redirect_hosts && !own.files) refuseField("policy.redirect_hosts", 'Also set "files": true.');
  for (const host of own.redirect_hosts ?? []) {
    const vendor = vendorOfHost(host.replace(/:\d+$/, ""));
    if (vendor) refuseField("policy.redirect_hosts", `${host} can be reached only as ${vendor.title}.`);
  }
  // A vendor's base URL is its bare host, so a rule that leaves out "/api/v2" would silently match nothing.
  const { allowed, files } = policyFor(provider, { open: own.open });
  const reachable = [...(allowed ?? []).flatMap(({ paths }) => paths), ...(files?.filePaths ?? [])];
  const rootsOf = (pattern: string): string[] => pattern.split("/")[1]?.toLowerCase().split("|") ?? [];
  const isWild = (root: string): boolean => /^[*{]/.test(root);
  const roots = reachable.flatMap(rootsOf);
  for (const list of isBuiltIn && !roots.some(isWild) ? (["paths", "refuse"] as const) : []) {
    const stray = own[list]?.find((rule) => !rootsOf(rule).some((root) => isWild(root) || roots.includes(root)));
    if (stray)
      refuseField(
        `policy.${list}`,
        `"${stray}" matches nothing. Start at the host, as in /${reachable[0]?.split("/")[1]}/….`,
      );
  }
  for (const [index, rule] of (own.open ?? []).entries()) {
    const { methods, paths } = parseRule(rule, policy.methods);
    const because = reasonToRefuse(policy, paths[0] ?? "");
    if (because) refuseField(`policy.open.${index}`, `That path cannot be opened, because it ${because}.`);
    if (methods.some((method) => !policy.methods.includes(method))) {
      refuseField(`policy.open.${index}`, `${title} allows only ${policy.methods.join(", ")}.`);
    }
  }
}

export function policyFor({ policy }: Provider, own: OwnPolicy): RequestPolicy {
  const { optionalEnding = "" } = policy;
  const bare = (rule: string): string =>
    optionalEnding && rule.endsWith(optionalEnding) ? rule.slice(0, -optionalEnding.length) : rule;
  const rulesOf = (rules: string[]): AllowedPaths[] => rules.map((rule) => parseRule(bare(rule), policy.methods));
  const opened = rulesOf(own.open ?? []).map((rule) => ({ ...rule, title: "Opened by this connection" }));
  const ownFiles = own.files
    ? { storageHosts: own.redirect_hosts?.map((host) => host.replace(/:443$/, "")) ?? [], filePaths: [] }
    : null;
  return {
    ...policy,
    methods: policy.methods.filter((method) => own.methods?.includes(method) ?? true),
    allowed: policy.allowed && [...policy.allowed, ...opened],
    narrowedTo: own.paths ? rulesOf(own.paths) : null,
    refused: own.refuse?.length
      ? [
          ...policy.refused,
          { paths: own.refuse.map(bare), because: "is on this connection's own list of refused paths" },
        ]
      : policy.refused,
    postsThatRead: own.reads ?? policy.postsThatRead,
    files: own.files === false ? null : (policy.files ?? ownFiles),
    limits: { ...policy.limits, ...own.limits },
  };
}

/** Reads `GET,POST /path`. With no method, a rule is for all that the provider has. */
function parseRule(rule: string, allMethods: readonly Method[] = METHODS): AllowedPaths {
  const start = Math.max(0, rule.indexOf("/"));
  const methods = rule
    .slice(0, start)
    .toUpperCase()
    .split(/[\s,]+/)
    .filter(Boolean) as Method[];
  return { methods: methods.length > 0 ? methods : allMethods, paths: [rule.slice(start)] };
}
