import type { Catalogue } from "../agents/catalogue.ts";
import type { Connections } from "../connections/connections.ts";
import type { Tool } from "../tools/tool.ts";
import { playgroundAgent, type Selection } from "./agent.ts";
import { MAX_TOOLS } from "./turn.ts";

export interface Choices {
  /** The tools that can be selected: those listed to an agent that has every connection. */
  tools: (Pick<Tool, "id" | "connectionId" | "permission"> & { name: string })[];
  maxTools: number;
  /** Every non-production connection, or none if together they exceed `maxTools`. */
  defaultSelection: Selection;
}

export function listChoices({ catalogue, connections }: { catalogue: Catalogue; connections: Connections }): Choices {
  const allConnections = connections.all();
  const tools = catalogue
    .listedFor(playgroundAgent({ connectionIds: allConnections.map(({ id }) => id), toolIds: [] }))
    .map(({ name, tool: { id, connectionId, permission } }) => ({ id, name, connectionId, permission }));
  const productionIds = new Set(allConnections.filter(({ settings }) => settings.production).map(({ id }) => id));
  const defaultTools = tools.filter(({ connectionId }) => !productionIds.has(connectionId));
  const connectionIds = defaultTools.length <= MAX_TOOLS ? defaultTools.map(({ connectionId }) => connectionId) : [];
  return { tools, maxTools: MAX_TOOLS, defaultSelection: { connectionIds: [...new Set(connectionIds)], toolIds: [] } };
}
