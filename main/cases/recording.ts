import type { EntryInFull } from "../activity/entry.ts";
import type { Exchange, OutgoingRequest } from "../egress/exchange.ts";
import type { JsonObject } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";
import { FORM_TYPE, isJsonMediaType, mediaTypeOf } from "../support/media-types.ts";
import { Refusal } from "../support/refusal.ts";
import { formatBytes, wasClipped } from "../support/text.ts";
import { isUnder } from "../support/url-paths.ts";
import { replyFromExchange } from "./replies.ts";
import type { CaseRequest, TestCase } from "./test-case.ts";

export type SeenRequest = Required<Omit<CaseRequest, "reply">>;

/** How a call ended, as far as a case cares. */
export interface Ending {
  status: EntryInFull["status"];
  summary: string;
  text: string;
}

/** A request in a case's terms, which name no host, so that a case holds on a sandbox and in production alike. */
export function seenRequestOf({ method, url, headers, body }: OutgoingRequest, baseUrl: string): SeenRequest {
  const { pathname, search } = new URL(url);
  const basePath = new URL(baseUrl).pathname.replace(/\/$/, "");
  if (!isUnder(pathname, basePath)) cannotKeep("the connection's base URL has changed since");
  return {
    method: method as SeenRequest["method"],
    path: pathname.slice(basePath.length) || "/",
    query: fieldsIn(search),
    headers,
    body: body === undefined ? null : valueOfBody(body, headers["content-type"] ?? ""),
  };
}

export function endingOf({ status, summary, text }: Ending): Pick<TestCase, "result" | "error"> {
  return status === "succeeded" ? { result: jsonOrText(text) } : { error: summary };
}

/** Turns a finished call into a case with no name yet, or refuses by saying what is missing. */
export function caseFrom(input: JsonObject, exchanges: Exchange[], ending: Ending, baseUrl: string): TestCase {
  if (ending.status !== "succeeded" && ending.status !== "failed") cannotKeep("it did not run to its end");
  const requests = exchanges.flatMap((exchange): CaseRequest[] => {
    if (!exchange.request) return [];
    const { headers, body, ...seen } = seenRequestOf(exchange.request, baseUrl);
    if (exchange.replyBody === undefined) cannotKeep(`${seen.method} ${seen.path} got no usable reply`);
    const { accept: _accept, "content-type": _type, ...own } = headers;
    return [
      {
        ...seen,
        ...(Object.keys(own).length > 0 && { headers: own }),
        ...(seen.method !== "GET" && { body }),
        reply: replyFromExchange(exchange),
      },
    ];
  });
  return { name: "", input, requests, ...endingOf(ending) };
}

export function caseFromEntry({ status, summary, arguments: input, details }: EntryInFull, baseUrl: string): TestCase {
  if (input === null || !details) cannotKeep("it did not run to its end");
  const { exchanges, result: text } = details;
  if (text === undefined) cannotKeep("the log kept no bodies for it");
  const bodies = [input, text, ...exchanges.flatMap(({ request, replyBody }) => [request?.body, replyBody])];
  if (bodies.some((body) => body !== undefined && wasClipped(body, LIMITS.loggedBodyBytes))) {
    cannotKeep(`the log keeps only ${formatBytes(LIMITS.loggedBodyBytes)} of each body. Save it from a run instead`);
  }
  // A long summary is cut short, and its start is all that a case needs.
  const ending = { status, summary: summary.replace(/…$/, ""), text };
  return caseFrom(JSON.parse(input) as JsonObject, exchanges, ending, baseUrl);
}

function valueOfBody(body: string, type: string): unknown {
  if (isJsonMediaType(type)) return jsonOrText(body);
  return mediaTypeOf(type) === FORM_TYPE ? fieldsIn(body) : body;
}

function fieldsIn(encoded: string): SeenRequest["query"] {
  const groups = Map.groupBy(new URLSearchParams(encoded), ([name]) => name);
  return Object.fromEntries(
    groups.entries().map(([name, pairs]) => {
      const values = pairs.map(([, value]) => value);
      return [name, values.length === 1 ? values.join() : values];
    }),
  );
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function cannotKeep(why: string): never {
  throw new Refusal("invalid", `This call cannot become a case: ${why}.`);
}
