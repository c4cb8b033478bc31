import { QueryObserver } from "@tanstack/react-query";
import { api, type Inputs, type Outputs, queryClient } from "../../api/client.ts";

export type Validation = Outputs["tools"]["validate"];

/** When the query of a text loses its last observer, its request is aborted, and main drops it from the queue. */
export const VALIDATION_QUERY_OPTIONS = { gcTime: 10_000, trpc: { abortOnUnmount: true } };

/** Validates exactly this text. It observes the query, so that further typing cannot cancel it before `signal` aborts. */
export async function fetchValidation(input: Inputs["tools"]["validate"], signal?: AbortSignal): Promise<Validation> {
  const options = api.tools.validate.queryOptions(input, VALIDATION_QUERY_OPTIONS);
  const unsubscribe = new QueryObserver(queryClient, { ...options, enabled: false }).subscribe(() => undefined);
  signal?.addEventListener("abort", unsubscribe);
  try {
    return await queryClient.fetchQuery(options);
  } finally {
    unsubscribe();
  }
}
