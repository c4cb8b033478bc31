import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Filter } from "../../../main/activity/log-reader.ts";
import type { PLAYGROUND_ID } from "../../../main/playground/agent.ts";
import { api } from "../../api/client.ts";
import { useAgents, useConnections, useTools } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { formatConnection } from "../../ui/format.ts";

const CONTROL = "h-7 min-w-0 rounded-md border border-edge bg-raised -outline-offset-1";

export const STATUSES = {
  succeeded: "Succeeded",
  failed: "Failed",
  refused: "Stopped",
  open: "In progress",
  changes: "Changes",
};
const PLAYGROUND: [typeof PLAYGROUND_ID, string] = ["playground", "Playground"];
export const PERIODS = { 1: "Last hour", 24: "Last 24 hours", 168: "Last 7 days", 720: "Last 30 days" };

/** The filters as the URL holds them. The period is relative, so that it means the same when the URL is reopened. */
export type FilterParams = Omit<Filter, "since" | "callsOnly"> & { hours?: number };

export function isFiltered(filter: Filter | FilterParams): boolean {
  return Object.values(filter).some(Boolean);
}

interface Props {
  filter: FilterParams;
  onChange: (changes: FilterParams) => void;
  onClear: () => void;
}

export function FilterBar({ filter, onChange: set, onClear }: Props): ReactNode {
  const [agents, connections, tools] = [useAgents(), useConnections(), useTools()];
  const { data: removed } = useQuery(api.activity.removedSubjects.queryOptions());
  const { text = "", status, agentId, connectionId, toolId, hours } = filter;
  // The router updates `text` asynchronously, which would move the caret and drop keystrokes.
  const [pendingText, setPendingText] = useState<string>();
  if (pendingText === text) setPendingText(undefined);
  const toolsShown = tools.filter(
    (tool) =>
      tool.id === toolId ||
      ((tool.publishedRevision !== null || tool.status === "archived") &&
        tool.connectionId === (connectionId ?? tool.connectionId)),
  );
  return (
    <search className="flex shrink-0 flex-wrap items-center gap-2 border-b px-4 py-2">
      <div className="relative min-w-44 flex-1">
        <Search className="pointer-events-none absolute top-[7px] left-2 text-muted" />
        <input
          type="search"
          aria-label="Search the log"
          placeholder="A record id or any word"
          maxLength={500}
          spellCheck={false}
          className={`${CONTROL} w-full pr-2 pl-7 placeholder:text-muted`}
          value={pendingText ?? text}
          onChange={({ target }) => {
            setPendingText(target.value);
            set({ text: target.value || undefined });
          }}
        />
      </div>
      <Choice
        noun="status"
        value={status}
        options={Object.entries(STATUSES)}
        onChange={(chosen) => set({ status: chosen as Filter["status"] })}
      />
      <Choice
        noun="agent"
        removed={removed?.agents}
        value={agentId}
        options={[...agents.map(({ id, name }): [string, string] => [id, name]), PLAYGROUND]}
        onChange={(id) => set({ agentId: id })}
      />
      <Choice
        noun="connection"
        removed={removed?.connections}
        value={connectionId}
        options={connections.map(({ id, settings }) => [id, formatConnection(settings)])}
        onChange={(id) => set({ connectionId: id, toolId: undefined })}
      />
      <Choice
        noun="tool"
        removed={removed?.tools}
        value={toolId}
        options={toolsShown.map(({ id, name }) => [id, name])}
        onChange={(id) => set({ toolId: id })}
      />
      <Choice
        noun="time"
        value={hours?.toString()}
        options={Object.entries(PERIODS)}
        onChange={(chosen) => set({ hours: chosen ? Number(chosen) : undefined })}
      />
      <Button look="quiet" className="px-1.5!" disabled={!isFiltered(filter)} onClick={onClear}>
        Clear
      </Button>
    </search>
  );
}

interface ChoiceProps {
  noun: string;
  value: string | undefined;
  options: [value: string, label: string][];
  /** They no longer exist, but the log still has their entries. */
  removed?: { id: string; name: string }[];
  onChange: (value: string | undefined) => void;
}

function Choice({ noun, value = "", options, removed = [], onChange }: ChoiceProps): ReactNode {
  return (
    <select
      aria-label={`Filter by ${noun}`}
      className={`${CONTROL} field-sizing-content max-w-40 truncate px-1 ${value ? "border-accent!" : "text-muted"}`}
      value={value}
      onChange={({ target }) => onChange(target.value || undefined)}
    >
      <option value="">Any {noun}</option>
      {options.map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
      {removed.length > 0 && (
        <optgroup label="Removed">
          {removed.map(({ id, name }) => (
            <option key={id} value={id}>
              {name} (removed)
            </option>
          ))}
        </optgroup>
      )}
    </select>
  );
}
