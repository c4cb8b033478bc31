import { MutationCache, QueryClient } from "@tanstack/react-query";
import { createTRPCClient } from "@trpc/client";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { toast } from "sonner";
import type { ApiRouter } from "../../main/api/router.ts";
import { channel } from "./channel.ts";
import { deduplicationLink } from "./deduplication-link.ts";
import { channelLink } from "./link.ts";

export type Inputs = inferRouterInputs<ApiRouter>;
export type Outputs = inferRouterOutputs<ApiRouter>;

/** For a mutation whose screen shows the error itself. Any other failure becomes a toast. */
export const SHOWS_OWN_ERROR = { meta: { showsOwnError: true } };

export const queryClient = new QueryClient({
  defaultOptions: {
    // Main says when something changes, and is reachable with no network.
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    // Mutations can hold secrets, so none is kept once its screen has gone.
    mutations: { networkMode: "always", gcTime: 0 },
  },
  mutationCache: new MutationCache({
    onError: (error, _input, _context, mutation): void => {
      if (!mutation.meta?.showsOwnError) toast.error(error.message);
    },
  }),
});

export const client = createTRPCClient<ApiRouter>({ links: [deduplicationLink, channelLink(channel)] });

export const api = createTRPCOptionsProxy<ApiRouter>({ client, queryClient });
