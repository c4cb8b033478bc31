import { slug } from "../support/text.ts";
import { CUSTOM_API } from "./custom-api.ts";
import { HUBSPOT } from "./hubspot.ts";
import { MCP_SERVER } from "./mcp.ts";
import { ORACLE_FUSION } from "./oracle-fusion.ts";
import type { BuiltInProvider, Provider } from "./provider.ts";
import { SALESFORCE } from "./salesforce.ts";
import { ZENDESK } from "./zendesk.ts";

export const BUILT_IN_PROVIDERS: readonly BuiltInProvider[] = [SALESFORCE, HUBSPOT, ORACLE_FUSION, ZENDESK];

export const PROVIDERS: readonly Provider[] = [...BUILT_IN_PROVIDERS, MCP_SERVER, CUSTOM_API];

/** The provider of a stored connection. Any other id is the label of a custom API. */
export function providerOf({ provider }: { provider: string }): Provider {
  return PROVIDERS.find(({ id }) => id === provider) ?? CUSTOM_API;
}

export function providerNamed(name: string): BuiltInProvider | undefined {
  return BUILT_IN_PROVIDERS.find(({ names }) => names.test(slug(name, "")));
}

export function vendorOfHost(hostname: string): BuiltInProvider | undefined {
  return BUILT_IN_PROVIDERS.find(({ vendorHosts }) => vendorHosts.test(hostname.replace(/\.+$/, "")));
}
