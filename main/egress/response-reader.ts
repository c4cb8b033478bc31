import { LIMITS } from "../support/limits.ts";
import { isJsonMediaType } from "../support/media-types.ts";
import { readWithin } from "../support/read-stream.ts";
import { formatBytes } from "../support/text.ts";
import { factsOfFile } from "./download.ts";
import { type Exchange, fateOfStatus } from "./exchange.ts";
import { type CallFiles, describeFile, type FileHandle } from "./files.ts";
import type { Masker } from "./masking.ts";
import { networkError } from "./network-error.ts";
import type { RequestPolicy } from "./policy.ts";
import { decodeText, mayHoldLargeInteger, parseJsonReply, type Reply, visibleHeaders, withoutFields } from "./reply.ts";
import type { CheckedRequest } from "./request.ts";
import { RequestError } from "./request-error.ts";
import { isRedirect, statusError } from "./status-error.ts";
import type { RawReply } from "./transport.ts";

interface ReadOptions {
  request: CheckedRequest;
  policy: RequestPolicy;
  /** Receives the status, headers and body. */
  exchange: Exchange;
  masker: Masker;
  signal: AbortSignal;
}

/** Reads the HTTP responses of one call within its size limits, and masks the credential in them. */
export class ResponseReader {
  /** By request, so that the response to a retry replaces that of the previous attempt. */
  readonly #byteCounts = new Map<Exchange, number>();

  constructor(private readonly files: CallFiles) {}

  /** Rejects with a `RequestError` for a status other than 2xx. */
  async read(reply: RawReply, options: ReadOptions): Promise<Reply> {
    const { request, policy, exchange, masker } = options;
    exchange.status = reply.status;
    exchange.fate = fateOfStatus(reply.status);
    const headers = visibleHeaders(reply, policy, masker);
    if (exchange.fate !== "succeeded") {
      const text = await this.#readText(reply, options).catch(() => "");
      // A redirect's page repeats its address, which may be a signed one.
      exchange.replyBody = isRedirect(reply.status) ? "" : masker.mask(text);
      exchange.replyHeaders = { "content-type": headers["content-type"] ?? "text/plain" };
      throw statusError(reply.status, exchange.replyBody, policy, masker, request.isBodyPrivate);
    }
    exchange.replyHeaders = headers;
    const head = { ok: true, status: reply.status, headers } as const;
    if (request.responseType === "file") {
      const handle = await this.#readFile(reply, options);
      const { $toolboothFile: _token, ...facts } = handle;
      [exchange.replyBody, exchange.replyFile] = [describeFile(handle), facts];
      return { ...head, data: handle };
    }

    const text = await this.#readText(reply, options);
    const masked = masker.mask(text);
    exchange.replyBody = masked;
    if (request.responseType === "json" && isJsonMediaType(reply.header("content-type") ?? "")) {
      if (text.trim() === "") return { ...head, data: null };
      if (masked !== text) return { ...head, data: parseJsonReply(text, masker) };
      return { ...head, data: parseJsonReply(text, null), json: mayHoldLargeInteger(text) ? undefined : text };
    }
    return { ...head, data: masked === "" ? null : masked };
  }

  async #readFile(reply: RawReply, { request, masker, signal }: ReadOptions): Promise<FileHandle> {
    const facts = factsOfFile(reply, request.url, masker);
    return readBody(reply, signal, () => {
      this.files.requireRoomFor(Number(reply.header("content-length") ?? 0));
      return this.files.keep(reply.body, facts);
    });
  }

  async #readText(reply: RawReply, { policy, exchange, signal }: ReadOptions): Promise<string> {
    const { limits, hiddenFields } = policy;
    const isOverTotal = (): boolean => this.#byteCounts.values().reduce((a, b) => a + b, 0) > LIMITS.allRepliesBytes;
    const body = await readBody(reply, signal, () =>
      readWithin(reply.body, (size) => {
        this.#byteCounts.set(exchange, size);
        return size <= limits.reply_bytes && !isOverTotal();
      }),
    );
    if (body) return withoutFields(decodeText(body, reply.header("content-type") ?? ""), hiddenFields);
    reply.body.destroy();
    throw isOverTotal()
      ? createSizeError("This call's replies are", LIMITS.allRepliesBytes)
      : createSizeError("The reply is", limits.reply_bytes);
  }
}

async function readBody<Body>(reply: RawReply, signal: AbortSignal, read: () => Promise<Body>): Promise<Body> {
  try {
    const body = await read();
    // Without a Content-Length, an aborted response looks like a complete one.
    signal.throwIfAborted();
    return body;
  } catch (error) {
    reply.body.destroy();
    throw networkError(error, reply.host, signal.aborted);
  }
}

function createSizeError(subject: string, limit: number): RequestError {
  return new RequestError("reply", `${subject} larger than ${formatBytes(limit)}. Ask for fewer records or fields.`);
}
