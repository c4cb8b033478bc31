import type { RequestStage } from "../context.ts";

/** An MCP server may have to start, or to list its tools again. */
export const waitForServer: RequestStage = (request, { signal }, next) =>
  request.waitForServer?.(signal).then(next) ?? next();
