import { methodAndPathOf } from "../../egress/exchange.ts";
import { refuse, RequestError } from "../../egress/request-error.ts";
import type { CallContext } from "./context.ts";
import type { OutboundRequest } from "./outbound-request.ts";

/** Creates a request, which applies the connection's policy, and applies the call's own limits. Journals a refusal. */
export function checkRequestPolicy<Response>(
  { tool, journal }: CallContext,
  createRequest: () => OutboundRequest<Response>,
): OutboundRequest<Response> {
  try {
    const request = createRequest();
    const { requests: maxRequests } = request.destination.policy.limits;
    if (journal.exchanges.length >= maxRequests) refuse(`one call may make at most ${maxRequests} requests.`);
    if (tool.definition.readOnly && request.isWrite) {
      refuse(`this tool is readOnly, and ${methodAndPathOf(request.description)} is a write.`);
    }
    return request;
  } catch (error) {
    if (error instanceof RequestError) journal.addExchange({ fate: "not-sent", error: error.message });
    throw error;
  }
}
