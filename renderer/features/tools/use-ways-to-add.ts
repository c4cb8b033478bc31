import { useNavigate } from "@tanstack/react-router";
import { type Connection, type Provider, useProviders, useTools } from "../../api/queries.ts";
import { NEW_TOOLS, toNewTool } from "./links.ts";

export const STARTERS_ID = "starters";

/** Gives the provider's starter tools that a connection does not have yet. */
export function useStartersLeft(): (connection: Connection) => Provider["starters"] {
  const [providers, tools] = [useProviders(), useTools()];
  return ({ id, settings }) =>
    (providers.find((provider) => provider.id === settings.provider)?.starters ?? []).filter(
      ({ name }) => !tools.some((tool) => tool.connectionId === id && tool.name === settings.tool_prefix + name),
    );
}

/** Gives what Add Custom Tool offers on a connection, by label. */
export function useWaysToAddTool(): (connection: Connection) => Record<string, () => void> {
  const navigate = useNavigate();
  const startersLeftOn = useStartersLeft();
  return (connection) => {
    if (connection.settings.provider === "mcp") return {};
    const params = { connectionId: connection.id };
    const showStarters = async (): Promise<void> => {
      await navigate({ to: "/connections/$connectionId", params, hash: STARTERS_ID });
      document.querySelector<HTMLElement>(`#${STARTERS_ID} button`)?.focus({ focusVisible: true });
    };
    return {
      ...Object.fromEntries(
        NEW_TOOLS.map(({ start, label }) => [label, () => void navigate(toNewTool(connection.id, start))]),
      ),
      "Import from an API description": () => void navigate({ to: "/import", search: params }),
      "Schema Assistant": () => void navigate({ to: "/connections/$connectionId/assistant", params }),
      ...(startersLeftOn(connection).length > 0 && { "Starter tool": () => void showStarters() }),
    };
  };
}
