import { useParams } from "@tanstack/react-router";
import { type Connection, useConnections } from "../../api/queries.ts";

/** The connection that the address names, unless it has been deleted. */
export function useConnection(): Connection | undefined {
  const { connectionId } = useParams({ strict: false });
  return useConnections().find(({ id }) => id === connectionId);
}
