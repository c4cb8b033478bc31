/** `{name}`, in an endpoint, a header or a sign-in's template. */
export const PLACEHOLDER = /\{([\w.-]+)\}/g;

/** Shortens text to at most `maxBytes` of UTF-8, ending in an ellipsis where something was cut. */
export function clip(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const ellipsis = "…";
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes - Buffer.byteLength(ellipsis)));
  return text.slice(0, read) + ellipsis;
}

/** Whether a text may be what `clip` left of a longer one. */
export function wasClipped(text: string, maxBytes: number): boolean {
  const longestCharacter = 4;
  return text.endsWith("…") && Buffer.byteLength(text) > maxBytes - longestCharacter;
}

export function formatBytes(bytes: number): string {
  if (bytes % 2 ** 20 === 0) return `${bytes / 2 ** 20} MiB`;
  return bytes % 2 ** 10 === 0 ? `${bytes / 2 ** 10} KiB` : `${bytes} bytes`;
}

/** Lower-case letters and digits, with `separator` in place of everything else. */
export function slug(text: string, separator: string): string {
  const words = text
    .normalize("NFKD")
    .replaceAll(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join(separator) ?? "";
}

export function snakeCase(text: string): string {
  return slug(text.replaceAll(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " "), "_");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
