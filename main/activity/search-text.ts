import { unescape } from "node:querystring";
import type { Exchange, OutgoingRequest } from "../egress/exchange.ts";
import { FORM_TYPE, mediaTypeOf } from "../support/media-types.ts";

/** These scripts put no space between words, so each character counts as one, and a word is found as a phrase. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}ー]/gu;

/** The index's tokenizer takes whatever its Unicode tables lack, such as a newer emoji, for a letter. */
const NOT_IN_A_WORD = /[^\p{L}\p{N}\p{M}\p{ASCII}]|\p{Cc}/gu;

/** Text as the index is to read it. Entries and searches both pass through here, and so agree on what a word is. */
export function searchable(text: string): string {
  return text.replaceAll(NOT_IN_A_WORD, " ").normalize("NFKC").replaceAll(UNSPACED, " $& ");
}

/** Undoes the escapes of JSON, where the "n" of a line break would join the next word. The JSON may be cut short. */
export function textOfBody(body: string): string {
  if (!/^\s*["[{]/.test(body)) return body;
  return body.replaceAll(/\\(?:u([\da-f]{4})|.)/gi, (_escape, code?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : " ",
  );
}

/** The reply to a write names the record that it made. That to a read can name thousands that the call never used. */
export function textOfExchange({ request, replyBody = "" }: Exchange): string {
  if (!request) return "";
  return `${textOfRequest(request)} ${request.effect === "write" ? textOfBody(replyBody) : ""}`;
}

function textOfRequest({ method, url, headers, body = "" }: OutgoingRequest): string {
  const isForm = mediaTypeOf(headers["content-type"] ?? "") === FORM_TYPE;
  return `${method} ${unescape(url)} ${isForm ? unescape(body) : textOfBody(body)}`;
}
