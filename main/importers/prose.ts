import { mentionsSecret } from "../support/secret-spotting.ts";
import { clip } from "../support/text.ts";
import { secretsInFile } from "../tools/http/file-secrets.ts";

/** Whether Validate would take this text, sent under that name, for a secret. */
export function holdsSecret(text: string, name = ""): boolean {
  return secretsInFile(text, { [name]: text }).length > 0;
}

/** A source's Markdown or HTML as one short line, without the sample credentials that documentation is full of. */
export function prose(text: string, maxBytes: number): string {
  if (maxBytes === 0) return "";
  const plain = text
    .slice(0, 4 * maxBytes + 1000)
    .replaceAll(/!?\[([^[\]]*)\]\([^()\s]*\)/g, "$1")
    .replaceAll(/<\/?(?:p|br|a|b|i|em|strong|code|ul|ol|li|div|span|h\d|note|important)\b[^<>]*>/gi, " ")
    .replaceAll(/[\p{Cf}\p{Cs}]/gu, "")
    .replaceAll(/[\s\p{Cc}]+/gu, " ")
    .replaceAll(/(?:Bearer )?[\w.-]{16,}/g, (phrase) => (mentionsSecret(phrase) ? "…" : phrase))
    .trim();
  const short = clip(plain, maxBytes);
  return holdsSecret(short) ? "" : short;
}
