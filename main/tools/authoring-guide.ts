import typings from "../../resources/authoring/toolbooth.d.ts?raw";
import type { Connection } from "../connections/connection.ts";
import { policyFor } from "../connections/own-policy.ts";
import { MASK } from "../egress/masking.ts";
import type { AllowedPaths, RequestPolicy } from "../egress/policy.ts";
import { providerOf } from "../providers/providers.ts";
import { startersOf } from "../providers/starters.ts";
import { isPlainText } from "../support/secret-spotting.ts";
import formats from "./authoring-guide.md?raw";

/** Some APIs take their key as a segment of the path. */
const MIN_KEY_LENGTH = 16;

/** What a model or an agent reads before it writes a tool. It tells neither a connection's host nor any secret. */
export function authoringGuide(connection?: Connection): string {
  const sections = [formats, `## Typings of a code tool\n\n${fenced(typings)}`, connection && sectionOn(connection)];
  return sections.flatMap((section) => section?.trim() ?? []).join("\n\n");
}

function sectionOn({ settings }: Connection): string {
  const provider = providerOf(settings);
  if (provider.id === "mcp") return "## This connection\n\nIt is an MCP server, which lists its own tools.";
  const basePath = new URL(settings.base_url).pathname.replaceAll(/[^/]+/g, (segment) =>
    segment.length >= MIN_KEY_LENGTH && !isPlainText(segment) ? MASK : segment,
  );
  const facts = [
    `Provider: ${provider.id === "custom" && settings.provider !== "custom" ? settings.provider : provider.title}.`,
    basePath === "/"
      ? "Its base URL has no path, so write each path whole."
      : `Its base URL ends in ${basePath}, so leave that out of each path.`,
    ...factsOf(policyFor(provider, settings.policy)),
  ];
  const [starter] = startersOf(provider);
  return [
    "## This connection",
    facts.map((fact) => `- ${fact}`).join("\n"),
    starter && `A tool for this provider:\n\n${fenced(starter.source)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function factsOf(policy: RequestPolicy): string[] {
  const { methods, allowed, narrowedTo, refused, postsThatRead, requestHeaders, files, limits } = policy;
  const listed = (heading: string, items: readonly string[] | null): string[] =>
    items?.length ? [`${heading}: ${items.join(", ")}`] : [];
  const rules = (heading: string, each: readonly AllowedPaths[] | null): string[] =>
    (each ?? []).flatMap((rule) => {
      const usable = rule.methods.filter((method) => methods.includes(method));
      return usable.length > 0 ? listed(`${heading} ${usable.join(", ")}`, rule.paths) : [];
    });
  return [
    ...listed("Methods", methods),
    allowed || narrowedTo
      ? "Only the paths below are allowed. In them, * or {name} is one segment, ** is any number, and a|b is either word."
      : "Every path under the base URL is allowed.",
    ...rules("Allowed for", allowed),
    ...rules(allowed ? "Narrowed further for" : "Allowed for", narrowedTo),
    ...refused.flatMap(({ paths, because }) => listed(`Refused, because it ${because}`, paths)),
    ...listed("POSTs that count as reads", postsThatRead),
    ...listed("The only request headers", requestHeaders),
    ...listed("Refused query keys", policy.refusedParams),
    files ? 'Files can be moved, with responseType "file".' : "Files cannot be moved.",
    `One call has ${limits.seconds} s and ${limits.requests} requests. Redirects are not followed.`,
  ];
}

function fenced(code: string): string {
  return `\`\`\`ts\n${code.trim()}\n\`\`\``;
}
