import type { Pairs } from "../../connections/sign-in-for.ts";
import { isTransportHeader } from "../../egress/headers.ts";
import type { Input } from "../description.ts";
import { isStandIn } from "./examples.ts";

/** A browser adds these to every request, and they say nothing of the API. */
const FROM_BROWSER =
  /^(?:sec-.*|accept-language|cache-control|pragma|priority|dnt|origin|referer|authority|upgrade-insecure-requests|if-none-match|if-modified-since|postman-token|baggage|sentry-trace|traceparent|tracestate)$/i;
/** Sent again with the same value, these would make every call look like the first. */
const DIFFERS_EACH_TIME = /idempotency|request-?id|correlation-?id|^if-match$/i;

/** Whether the browser or the transport set it, so that a tool does not send it. */
export function isClientHeader(name: string, value: string): boolean {
  const key = name.toLowerCase();
  return FROM_BROWSER.test(key) || isTransportHeader(key) || (key === "user-agent" && value.startsWith("Mozilla/"));
}

/** Headers stay fixed, unless their value is a variable. `Content-Type` goes with the body. */
export function headerInputsOf(headers: Pairs, notes: string[]): Input[] {
  const dropped: string[] = [];
  const empty: string[] = [];
  const inputs = Array.from(Map.groupBy(headers, ([name]) => name.toLowerCase())).flatMap(([key, pairs]): Input[] => {
    const [name = "", value] = [pairs[0]?.[0], pairs.map((pair) => pair[1]).join(", ")];
    const isAsUsual = key === "accept" && /^(?:\*\/\*|application\/json(?:,.*)?)$/.test(value);
    if (key === "content-type" || isAsUsual) return [];
    if (value === "") {
      empty.push(name);
      return [];
    }
    if (isClientHeader(key, value)) {
      dropped.push(name);
      return [];
    }
    if (!isStandIn(value) && !DIFFERS_EACH_TIME.test(key)) return [{ in: "header", name, value }];
    const description = /^\{\{[^{}]*\}\}$|^[^{]*$/.test(value) ? undefined : `In the form ${value}.`;
    return [
      {
        in: "header",
        name,
        schema: { type: "string" },
        description,
        isRequired: !DIFFERS_EACH_TIME.test(key) && value.includes("{{"),
      },
    ];
  });
  if (dropped.length > 0)
    notes.push(`Headers that belong to the browser or the transport are left out: ${dropped.join(", ")}.`);
  if (empty.length > 0) notes.push(`Headers with no value are left out: ${empty.join(", ")}.`);
  return inputs;
}
