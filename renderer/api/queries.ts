import { useSuspenseQuery } from "@tanstack/react-query";
import { api, type Outputs, queryClient } from "./client.ts";
import { loadWindowState } from "./window-state.ts";

export type Status = Outputs["session"]["status"];
export type Connection = Outputs["connections"]["list"][number];
export type Provider = Outputs["providers"]["list"][number];
export type Tool = Outputs["tools"]["list"][number];
export type Agent = Outputs["agents"]["list"][number];
export type Prompt = Outputs["approvals"]["list"][number];
export type Grant = Outputs["approvals"]["grants"][number];

export const useStatus = (): Status => useSuspenseQuery(api.session.status.queryOptions()).data;
export const useSettings = (): Outputs["settings"]["get"] => useSuspenseQuery(api.settings.get.queryOptions()).data;
export const useConnections = (): Connection[] => useSuspenseQuery(api.connections.list.queryOptions()).data;
export const useProviders = (): Provider[] => useSuspenseQuery(api.providers.list.queryOptions()).data;
export const useNetworkDefaults = (): Outputs["settings"]["network"] =>
  useSuspenseQuery(api.settings.network.queryOptions()).data;
export const useTools = (): Tool[] => useSuspenseQuery(api.tools.list.queryOptions()).data;
export const useUnsaved = (): Outputs["tools"]["unsaved"] => useSuspenseQuery(api.tools.unsaved.queryOptions()).data;
export const useAgents = (): Agent[] => useSuspenseQuery(api.agents.list.queryOptions()).data;
export const usePrompts = (): Prompt[] => useSuspenseQuery(api.approvals.list.queryOptions()).data;
export const useGrants = (): Grant[] => useSuspenseQuery(api.approvals.grants.queryOptions()).data;
export const useUnansweredCount = (): number => usePrompts().filter((prompt) => !prompt.approved).length;

/** Any unknown id is the label of a custom API. */
export function useProvider(id: string): Provider {
  const providers = useProviders();
  const provider = providers.find((each) => each.id === id) ?? providers.find((each) => each.id === "custom");
  if (!provider) throw new Error("The list of providers has no custom API.");
  return provider;
}

/** Fetches all at once what the frame of the window needs, which React would otherwise ask for one by one. */
export async function loadFrame(): Promise<void> {
  await Promise.all([
    loadWindowState(),
    queryClient.prefetchQuery(api.settings.get.queryOptions()),
    queryClient.prefetchQuery(api.connections.list.queryOptions()),
    queryClient.prefetchQuery(api.providers.list.queryOptions()),
    queryClient.prefetchQuery(api.settings.network.queryOptions()),
    queryClient.prefetchQuery(api.tools.list.queryOptions()),
    queryClient.prefetchQuery(api.tools.unsaved.queryOptions()),
    queryClient.prefetchQuery(api.agents.list.queryOptions()),
    queryClient.prefetchQuery(api.approvals.list.queryOptions()),
    queryClient.prefetchQuery(api.approvals.grants.queryOptions()),
  ]);
}
