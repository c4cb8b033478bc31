import { parseHTML } from "linkedom";

/** Stands where the address's `#fragment` points. */
export const FRAGMENT_MARK = "[The address points here]";

const UNREAD = "title, script, style, noscript, template, svg, canvas, iframe, nav, [role=navigation], body > footer";
const BLOCKS =
  /^(?:p|pre|h\d|li|div|section|article|aside|header|ul|ol|dl|dt|dd|table|tr|br|hr|blockquote|details|summary)$/;
const [ELEMENT_NODE, TEXT_NODE] = [1, 3];

/**
 * A page's text, with its headings, lists, tables and code. Reader modes are no use here: they take the tables of
 * parameters, and any section named "comments", for clutter.
 */
export function htmlText(html: string, fragment: string): string {
  const { document } = parseHTML(html);
  if (fragment !== "") document.getElementById(fragment)?.before(` ${FRAGMENT_MARK} `);
  for (const element of document.querySelectorAll(UNREAD)) element.remove();
  const mains = document.querySelectorAll("main, [role=main]");
  const [main] = mains.length === 1 && mains[0]?.textContent.trim() ? mains : [];

  return textUnder(main ?? document);
}

function textUnder(root: Node): string {
  let text = "";
  let gap = "";
  /** What follows a bullet or the start of a cell stays on that line, even if it is a paragraph. */
  let isAfterSign = false;
  const write = (words: string): void => {
    text += (text && (isAfterSign ? " " : gap)) + words;
    [gap, isAfterSign] = ["", false];
  };
  const writeSign = (sign: string, before: string): void => {
    [gap, isAfterSign] = [before, false];
    write(sign);
    isAfterSign = true;
  };
  // A stack in place of recursion, since pages can nest without limit. Null is the end of a block.
  const pending: (Node | null)[] = [...root.childNodes].reverse();
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (node === null) gap = "\n";
    else if (node.nodeType === TEXT_NODE) {
      const words = (node.textContent ?? "").replaceAll(/\s+/g, " ");
      if (words.startsWith(" ")) gap ||= " ";
      if (words.trim() !== "") write(words.trim());
      if (words.endsWith(" ")) gap ||= " ";
    } else if (node.nodeType === ELEMENT_NODE) {
      const element = node as Element;
      const name = element.localName.toLowerCase();
      if (BLOCKS.test(name)) {
        gap = "\n";
        pending.push(null);
      }
      if (name === "li") writeSign("-", "\n");
      else if (/^h\d$/.test(name)) writeSign("#".repeat(Number(name[1])), "\n");
      else if (/^t[dh]$/.test(name)) writeSign("|", element.previousElementSibling ? " " : "\n");
      if (name === "pre") write(codeIn(element));
      else for (const child of [...element.childNodes].reverse()) pending.push(child);
    }
  }
  return text;
}

/** Highlighters end a line with a `br`, or give each its own `div`. */
function codeIn(pre: Element): string {
  for (const line of pre.querySelectorAll("br, div")) line.after("\n");
  return `\`\`\`\n${pre.textContent.replaceAll(/\n{2,}/g, "\n").trim()}\n\`\`\``;
}
