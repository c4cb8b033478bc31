import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "../../api/client.ts";

export type Model = NonNullable<Outputs["model"]["get"]>;

/** Null if none is set up, and undefined for the moment that it takes to find out. */
export function useModel(): Model | null | undefined {
  return useQuery(api.model.get.queryOptions(undefined, { throwOnError: true })).data;
}
