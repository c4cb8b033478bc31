import type { TRPCLink } from "@trpc/client";
import { share, tap } from "@trpc/server/observable";
import type { ApiRouter } from "../../main/api/router.ts";

/**
 * Joins a mutation to the previous one if that has the same path and input and is still in flight, which is what two
 * clicks or key presses produce before React has disabled their control. Both callers get the one response.
 * Earlier mutations are not compared, because in the sequence A, B, A the second A must run.
 */
export const deduplicationLink: TRPCLink<ApiRouter> = () => {
  type Response = ReturnType<ReturnType<TRPCLink<ApiRouter>>>;
  let inFlight: { key: string; controller: AbortController; response: Response } | undefined;

  return ({ op, next }) => {
    if (op.type !== "mutation") return next(op);
    const key = JSON.stringify([op.path, op.input]);
    if (inFlight?.key !== key) {
      const controller = new AbortController();
      const release = (): void => {
        if (inFlight?.controller === controller) inFlight = undefined;
      };
      const response = next({ ...op, signal: controller.signal }).pipe(tap({ next: release, error: release }), share());
      inFlight = { key, controller, response };
    }
    const { controller, response } = inFlight;
    // A screen keeps the signal of only its latest call, so any caller's signal aborts the shared request.
    op.signal?.addEventListener("abort", () => controller.abort());
    return response;
  };
};
