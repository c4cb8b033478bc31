const FIRST_BACKOFF_MS = 250;

export function isBusyStatus(status: number | undefined): boolean {
  return status === 429 || status === 503;
}

/**
 * How long to wait before sending a read again, or null if this reply is final. Attempts count from 1. The wait grows
 * whatever the provider says, so a `Retry-After` of 0 makes no busy loop.
 */
export function retryDelayMs(status: number, retryAfter: string | undefined, attempt: number): number | null {
  if (!isBusyStatus(status)) return null;
  return Math.max(parseRetryAfter(retryAfter ?? ""), FIRST_BACKOFF_MS * 2 ** (attempt - 1));
}

function parseRetryAfter(value: string): number {
  if (/^\d+(?:\.\d+)?$/.test(value)) return Number(value) * 1000;
  const date = Date.parse(value);
  return Number.isNaN(date) ? 0 : date - Date.now();
}
