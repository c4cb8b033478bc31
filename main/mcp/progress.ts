import type { ServerContext } from "@modelcontextprotocol/server";
import type { ProgressStep } from "../execution/calls/caller.ts";

/** Small enough not to move a progress bar. */
const NUDGE = 0.001;

/**
 * Sends a call's progress, which must always rise. Text alone is a sign of life. An upstream server's steps pass
 * unchanged, unless such signs came first and they must start above those.
 */
export function progressReporter({ mcpReq }: ServerContext): (news: string | ProgressStep) => void {
  const progressToken = mcpReq._meta?.progressToken;
  let last: ProgressStep | undefined;
  let shift: number | undefined;
  return (news) => {
    if (progressToken === undefined) return;
    if (typeof news === "string") {
      last = { ...last, progress: (last?.progress ?? 0) + (shift === undefined ? 1 : NUDGE), message: news };
    } else {
      shift ??= last ? last.progress + 1 : 0;
      const progress = Math.max(news.progress + shift, last ? last.progress + NUDGE : -Infinity);
      last = { message: news.message, progress, total: news.total === undefined ? undefined : news.total + shift };
    }
    // A caller that has just gone cannot be told, and the call hears of that through its signal.
    mcpReq.notify({ method: "notifications/progress", params: { progressToken, ...last } }).catch(() => undefined);
  };
}
