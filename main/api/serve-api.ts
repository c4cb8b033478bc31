import { callTRPCProcedure, TRPCError } from "@trpc/server";
import { ZodError } from "zod";
import { logError } from "../platform/logger.ts";
import type { Service } from "../service.ts";
import { DISCONNECTED } from "../support/abort.ts";
import { refusalFor } from "../support/parse.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { type ApiFailure, type ApiReply, type ApiRequest, apiRequestSchema } from "./messages.ts";
import { apiRouter } from "./router.ts";
import type { ApiContext, Shell } from "./trpc.ts";

export interface ApiConnection {
  receive(json: string): void;
  close(): void;
}

/** Serves the API to one window or tab, over any channel that carries text. */
export function serveApi(service: Service, shell: Shell, sendText: (json: string) => void): ApiConnection {
  const ctx: ApiContext = { core: service.core, service, shell, session: { token: null, isUnlocking: false } };
  const underWay = new Map<number, AbortController>();
  const send = (reply: ApiReply): void => sendText(JSON.stringify(reply));

  async function answer({ id, type, path, input }: Exclude<ApiRequest, { type: "stop" }>): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    underWay.get(id)?.abort();
    underWay.set(id, controller);
    try {
      const getRawInput = (): Promise<unknown> => Promise.resolve(input);
      const data: unknown = await callTRPCProcedure({
        router: apiRouter,
        ctx,
        path,
        type,
        getRawInput,
        signal,
        batchIndex: 0,
      });
      if (type !== "subscription") return send({ id, data });
      for await (const event of data as AsyncIterable<unknown>) send({ id, data: event });
    } catch (error) {
      const failure = failureFrom(error);
      const cause = error instanceof TRPCError ? error.cause : error;
      const isCancellation = cause instanceof Error && cause.name === "AbortError";
      if (failure.code === "unexpected" && cause !== undefined && !isCancellation) {
        logError("An API request failed.", cause, { path });
      }
      if (!signal.aborted) send({ id, failure });
    } finally {
      if (underWay.get(id) === controller) underWay.delete(id);
    }
  }

  return {
    receive(json) {
      const request = apiRequestSchema.parse(JSON.parse(json));
      if (request.type === "stop") underWay.get(request.id)?.abort();
      else void answer(request);
    },
    close() {
      for (const controller of underWay.values()) controller.abort(DISCONNECTED);
      ctx.core.unsavedTexts.releaseBackups(ctx.session);
    },
  };
}

function failureFrom(error: unknown): ApiFailure {
  const cause = error instanceof TRPCError ? (error.cause ?? error) : error;
  const refusal = cause instanceof ZodError ? refusalFor(cause) : cause;
  if (refusal instanceof Refusal) return { code: refusal.code, message: refusal.message, ...refusal.details };
  return { code: "unexpected", message: messageOf(cause) };
}
