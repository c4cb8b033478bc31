import { excerpt } from "./excerpt.ts";
import { FRAGMENT_MARK, htmlText } from "./html-text.ts";

/** About 15,000 tokens. */
const MAX_PAGE_LENGTH = 60_000;

export interface PageJob {
  text: string;
  contentType: string;
  /** The part of the address after `#`. */
  fragment: string;
  /** What the administrator asked for, which decides what is kept of a long page. */
  focus: string;
}

export interface PageText {
  text: string;
  isExcerpt: boolean;
}

/** What the model reads of a document. Whatever is not HTML is text already. */
export function pageText({ text, contentType, fragment, focus }: PageJob): PageText {
  const isHtml = /^\s*<(?:!doctype html|html)/i.test(text) || (/html/i.test(contentType) && /^\s*</.test(text));
  const whole = isHtml ? htmlText(text, fragment) : text.trim();
  return {
    text: excerpt(whole, MAX_PAGE_LENGTH, `${fragment} ${focus}`, FRAGMENT_MARK).toWellFormed(),
    isExcerpt: whole.length > MAX_PAGE_LENGTH,
  };
}
