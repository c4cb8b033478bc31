import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect, useEffectEvent, useMemo } from "react";
import type { Filter } from "../../../main/activity/log-reader.ts";
import { api } from "../../api/client.ts";
import { Notice } from "../../ui/notice.tsx";
import { Page } from "../../ui/page.tsx";
import { Segmented } from "../../ui/toggles.tsx";
import { Charts } from "./charts.tsx";
import { EntryDetails } from "./entry-details.tsx";
import { EntryList } from "./entry-list.tsx";
import { ExportMenu } from "./export-menu.tsx";
import { FilterBar, type FilterParams } from "./filter-bar.tsx";
import { type ActivitySearch, useLastFilterParams } from "./search-params.ts";

const VIEWS = { log: { label: "Log" }, charts: { label: "Charts" } };

const HOUR_MS = 3_600_000;

function createFilter({ hours, ...params }: FilterParams): Filter {
  return { ...params, since: hours && Date.now() - hours * HOUR_MS };
}

export function ActivityPage(): ReactNode {
  const search = useSearch({ from: "/activity" });
  const { entry: selectedId, view = "log", text, status, agentId, connectionId, toolId, hours } = search;
  // Stable while only `entry` changes, because a new filter scrolls the list to the top.
  const params = useMemo(
    () => ({ text, status, agentId, connectionId, toolId, hours }),
    [text, status, agentId, connectionId, toolId, hours],
  );
  const filter = useMemo(() => createFilter(params), [params]);
  const [, setLastParams] = useLastFilterParams();
  const saveParams = useEffectEvent(setLastParams);
  useEffect(() => saveParams(params), [params]);

  const navigate = useNavigate({ from: "/activity" });
  const updateSearch = (changes: ActivitySearch): void =>
    void navigate({ search: (current: ActivitySearch) => ({ ...current, ...changes }), replace: true });
  const clearFilter = (): void => void navigate({ search: { entry: selectedId }, replace: true });
  const setView = (chosen: keyof typeof VIEWS): void => updateSearch({ view: chosen === "log" ? undefined : chosen });
  const showTool = (id: string): void => void navigate({ search: { toolId: id } });
  const { data: isIndexed = true } = useQuery(api.activity.isIndexed.queryOptions());
  return (
    <Page
      title="Activity"
      actions={
        <>
          {view === "log" && <ExportMenu filter={filter} />}
          <Segmented label="View" value={view} choices={VIEWS} onChange={setView} />
        </>
      }
    >
      {view === "log" && <FilterBar filter={params} onChange={updateSearch} onClear={clearFilter} />}
      {!isIndexed && (
        <Notice bar tone="warn">
          The log is being indexed. Until that is done, searches, filters and charts leave out its newer entries.
        </Notice>
      )}
      {view === "charts" ? (
        <Charts onChoose={showTool} />
      ) : (
        <div className="flex min-h-0 flex-1">
          <EntryList filter={filter} />
          {selectedId !== undefined && <EntryDetails key={selectedId} id={selectedId} />}
        </div>
      )}
    </Page>
  );
}
