import { Readable } from "node:stream";
import { create as dispositionFor } from "content-disposition";
import { z } from "zod";
import type { Exchange } from "../egress/exchange.ts";
import { parseJsonReply } from "../egress/reply.ts";
import type { RawReply } from "../egress/transport.ts";
import { pathOfInexactNumber } from "../support/json.ts";
import { isJsonMediaType, JSON_TYPE } from "../support/media-types.ts";
import { parseOrRefuse } from "../support/parse.ts";
import { refuseField } from "../support/refusal.ts";
import { readTypedJson } from "../support/typed-json.ts";
import { type CaseReply, caseReplySchema } from "./test-case.ts";

export const typedReplySchema = z.object({
  /** The request that it answers, as `POST /path`. Without one, it answers any request. */
  request: z.string().optional(),
  status: z.string(),
  body: z.string(),
});

/** A reply as someone typed it into the window. What starts like JSON must be JSON; the rest is text. */
export function replyFromTyped({ status, body }: z.infer<typeof typedReplySchema>, field: string): CaseReply {
  const { value, fault } = readTypedJson(body);
  if (fault && /^\s*[[{]/.test(body)) refuseField(`${field}.body`, `Line ${fault.line}: ${fault.message}`);
  const content = body.trim() === "" ? {} : fault ? { text: body } : { body: value };
  return parseOrRefuse(caseReplySchema, { status: Number(status), ...content }, field);
}

/** The reply as a case keeps it. */
export function replyFromExchange({ request, status = 200, replyHeaders, replyBody, replyFile }: Exchange): CaseReply {
  const { "content-type": type = JSON_TYPE, date: _date, ...others } = replyHeaders ?? {};
  const reply = { status, ...(Object.keys(others).length > 0 && { headers: others }) };
  if (replyFile) return { ...reply, file: replyFile };
  if (!replyBody) return reply;
  const body = isJsonMediaType(type) ? exactValueOf(replyBody) : undefined;
  // White space shows where a reply is read as text, and in an error's message.
  const isReadAsText = request?.headers.accept === "*/*" || status >= 300;
  if (body !== undefined && (!isReadAsText || JSON.stringify(body) === replyBody)) return { ...reply, body };
  return { status, headers: { ...others, "content-type": type.replace(/;.*/s, "") }, text: replyBody };
}

/** The reply as it would come from the network. */
export function rawReplyOf({ status, headers, body, text, file }: CaseReply): RawReply {
  const implied = file
    ? { "content-type": file.mimeType, "content-disposition": dispositionFor(file.filename) }
    : { "content-type": text === undefined ? JSON_TYPE : "text/plain" };
  const all = new Map(Object.entries({ ...implied, ...headers }));
  const bytes = file ? Buffer.alloc(file.sizeBytes) : Buffer.from(text ?? JSON.stringify(body) ?? "");
  return {
    host: "the typed reply",
    status,
    headerNames: [...all.keys()],
    header: (name) => all.get(name),
    body: Readable.from([bytes]),
  };
}

function exactValueOf(json: string): unknown {
  try {
    const value = parseJsonReply(json, null);
    return pathOfInexactNumber(value) ? undefined : value;
  } catch {
    return undefined;
  }
}
