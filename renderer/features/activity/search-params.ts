import { useWindowState } from "../../api/window-state.ts";
import { type FilterParams, PERIODS, STATUSES } from "./filter-bar.tsx";

export interface ActivitySearch extends FilterParams {
  /** The id of the entry whose details are open. */
  entry?: number;
  view?: "charts";
}

/** The router parses a value as JSON where it can, so a hand-typed `text=4812` arrives as a number. */
function parseText(value: unknown): string | undefined {
  return (typeof value === "string" && value !== "") || typeof value === "number" ? String(value) : undefined;
}

/** Drops each invalid parameter. */
export function parseActivitySearch(search: Record<string, unknown>): ActivitySearch {
  const { entry, view, status, hours } = search;
  return {
    text: parseText(search.text),
    status:
      typeof status === "string" && Object.hasOwn(STATUSES, status) ? (status as FilterParams["status"]) : undefined,
    agentId: parseText(search.agentId),
    connectionId: parseText(search.connectionId),
    toolId: parseText(search.toolId),
    hours: typeof hours === "number" && Object.hasOwn(PERIODS, hours) ? hours : undefined,
    view: view === "charts" ? view : undefined,
    entry: typeof entry === "number" ? entry : undefined,
  };
}

/** The filters that Activity last showed, which the navigation's links to it restore. */
export function useLastFilterParams(): [FilterParams, (params: FilterParams) => void] {
  return useWindowState<FilterParams>("activity filter", {});
}
