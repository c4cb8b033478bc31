import { TRPCClientError, type TRPCLink } from "@trpc/client";
import { observable } from "@trpc/server/observable";
import type { ApiFailure, ApiReply, ApiRequest } from "../../main/api/messages.ts";
import type { ApiRouter } from "../../main/api/router.ts";
import type { Channel } from "./channel.ts";

/** Carries tRPC's operations over the channel to main. */
export function channelLink(channel: Channel): TRPCLink<ApiRouter> {
  const listeners = new Map<number, (reply: ApiReply) => void>();
  const send = (request: ApiRequest): void => channel.send(JSON.stringify(request));
  channel.onReceive((json) => {
    const reply = JSON.parse(json) as ApiReply;
    listeners.get(reply.id)?.(reply);
  });

  return () =>
    ({ op: { id, type, path, input, signal } }) =>
      observable((observer) => {
        const stop = (): void => {
          if (listeners.delete(id)) send({ type: "stop", id });
        };
        listeners.set(id, (reply) => {
          if ("failure" in reply || type !== "subscription") listeners.delete(id);
          if ("failure" in reply) return observer.error(errorFor(reply.failure));
          observer.next({ result: { type: "data", data: reply.data } });
          if (type !== "subscription") observer.complete();
        });
        signal?.addEventListener("abort", () => {
          stop();
          observer.error(errorFor({ code: "unavailable", message: "Stopped. Activity shows what had been sent." }));
        });
        send({ id, type, path, input });
        return stop;
      });
}

function errorFor(failure: ApiFailure): TRPCClientError<ApiRouter> {
  return new TRPCClientError(failure.message, { meta: { failure } });
}

export function failureOf(error: unknown): ApiFailure | undefined {
  return error instanceof TRPCClientError ? (error.meta?.failure as ApiFailure | undefined) : undefined;
}
