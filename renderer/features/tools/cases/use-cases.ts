import { useQuery } from "@tanstack/react-query";
import { api, client, type Outputs, queryClient } from "../../../api/client.ts";

export type TestCase = Outputs["cases"]["list"]["cases"][number];
export type Replay = Outputs["cases"]["replay"][number];

export function useCases(toolId: string): Outputs["cases"]["list"] {
  return useQuery(api.cases.list.queryOptions({ id: toolId })).data ?? { version: 0, cases: [] };
}

/** `version` is that of the list on show. */
export async function putCases(toolId: string, version: number, cases: TestCase[]): Promise<void> {
  try {
    await client.cases.put.mutate({ id: toolId, version, cases });
  } finally {
    await queryClient.invalidateQueries(api.cases.list.pathFilter());
  }
}

export async function addCase(toolId: string, testCase: TestCase): Promise<void> {
  const { version, cases } = await client.cases.list.query({ id: toolId });
  await putCases(toolId, version, [...cases, testCase]);
}

export interface Replaying {
  data: Replay[] | undefined;
  error: Error | null;
  isFetching: boolean;
}

/** Replays the cases on a text, and again when they change. With no text, on the published revision. */
export function useReplay(toolId: string, source: string | undefined, { enabled = true, attempt = 0 } = {}): Replaying {
  const { version } = useCases(toolId);
  const { data, error, isFetching } = useQuery({
    queryKey: ["replay", toolId, source, version, attempt],
    queryFn: ({ signal }) => client.cases.replay.query({ id: toolId, source }, { signal }),
    enabled,
    gcTime: 0,
  });
  return { data, error, isFetching };
}

export function hasFailed({ differences }: Replay): boolean {
  return differences.length > 0;
}
