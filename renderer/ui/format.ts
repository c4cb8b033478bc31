const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const LIST = new Intl.ListFormat("en");

export function isToday(at: number): boolean {
  return new Date(at).toDateString() === new Date().toDateString();
}

/** The time of day, with the date if that is not today. */
export function formatMoment(at: number): string {
  return (isToday(at) ? TIME : DATE_AND_TIME).format(at);
}

/** A connection's name within a sentence, where there is no room for a badge. */
export function formatAlias({ account_alias, production }: { account_alias: string; production: boolean }): string {
  return production ? `${account_alias} (production)` : account_alias;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.max(1, Math.round(milliseconds))} ms`;
  return milliseconds < 120_000 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.round(milliseconds / 60_000)} min`;
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes >= 2 ** 20 ? ["MiB", 2 ** 20] : bytes >= 2 ** 10 ? ["KiB", 2 ** 10] : ["bytes", 1];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

export function formatList(names: string[]): string {
  return LIST.format(names);
}

/** As `ConnectionName`, where only plain text can stand. */
export function formatConnection({
  account_alias,
  production,
}: {
  account_alias: string;
  production: boolean;
}): string {
  return production ? `${account_alias} · Production` : account_alias;
}

export function formatRequest({ method, url }: { method: string; url: string }): string {
  return `${method} ${new URL(url).pathname}`;
}

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

/** A shortcut with the system's main modifier, as its users write it. */
export function formatShortcut(key: string): string {
  const name = key.length === 1 ? key.toUpperCase() : key;
  return navigator.userAgent.includes("Mac") ? `⌘${name}` : `Ctrl+${name}`;
}
