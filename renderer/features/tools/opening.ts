import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import example from "../../../resources/authoring/example.tool.ts?raw";
import { client, type Outputs, queryClient } from "../../api/client.ts";
import { type Connection, type Tool, useProvider } from "../../api/queries.ts";
import { GRAPHQL_EXAMPLE, HTTP_EXAMPLE } from "./http/examples.ts";

export const EXAMPLE_SOURCE: string = example;

export type Opening = Outputs["tools"]["open"];

/** The tool as it was when the editor opened. It is fetched afresh each time, and never changes under the editor. */
export function useOpening(toolId: string, serversRevision: number): Opening | undefined {
  const queryFn = (): Promise<Opening> =>
    client.tools.open.query({ id: toolId, backupId: sessionStorage.getItem(`backup ${toolId}`) ?? undefined });
  return useQuery({ queryKey: ["opening", toolId, serversRevision], queryFn, gcTime: 0, throwOnError: true }).data;
}

/** A reload starts a new session, which asks for this backup rather than that of another closed tab. */
export function storeBackupId(toolId: string, backupId: string): void {
  sessionStorage.setItem(`backup ${toolId}`, backupId);
}

/** Reopens the editor on another backup. The current one stays stored. */
export function switchToBackup(toolId: string, backupId: string): void {
  storeBackupId(toolId, backupId);
  void queryClient.resetQueries({ queryKey: ["opening", toolId] });
}

/** What a new tool starts as. For code, it is something that the connection's policy allows. */
export function useExample({ settings }: Connection, opening: Opening): { kind: Tool["kind"]; source: string } {
  const { start = "code" } = useSearch({ from: "/connections/$connectionId/tools/$toolId" });
  const [starter] = useProvider(settings.provider).starters;
  const kind = opening.kind ?? (start === "code" ? "code" : "http");
  if (kind !== "code") return { kind, source: start === "graphql" ? GRAPHQL_EXAMPLE : HTTP_EXAMPLE };
  return { kind, source: starter?.source.replace(/name: "\w+"/, 'name: "my_tool"') ?? EXAMPLE_SOURCE };
}
