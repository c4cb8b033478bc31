export const JSON_TYPE = "application/json";
export const FORM_TYPE = "application/x-www-form-urlencoded";

export function isJsonMediaType(contentType: string): boolean {
  return /^\s*(?:application|text)\/(?:[\w.-]+\+)?json\s*(?:;|$)/i.test(contentType);
}

/** A content type without its parameters, in lower case. */
export function mediaTypeOf(contentType: string): string | undefined {
  return /^\s*([\w.+-]{1,127}\/[\w.+-]{1,127})\s*(?:;|$)/.exec(contentType)?.[1]?.toLowerCase();
}
