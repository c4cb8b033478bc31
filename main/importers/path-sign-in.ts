import type { ConnectionSettings } from "../connections/connection.ts";
import type { PathSecret } from "../connections/path-secret.ts";
import { PLACEHOLDER } from "../support/text.ts";
import type { Operation } from "./description.ts";

/** Telegram's token, where a source has a variable for it. Any other variable in a path may be an id. */
export const BOT_TOKEN_VARIABLE = /(?<=^\/bot)\{\{?[^{}]+\}\}?/;

/**
 * The operations of one host that can share a connection. Unlike a header, a secret in the path also says where a
 * request goes, as a webhook's does, so none is sent with another's. On a tie, those with no such secret win.
 */
export function mostWithOnePathSecret(operations: Operation[]): Operation[] {
  const groups = Map.groupBy(operations, ({ pathSecret }) => JSON.stringify(pathSecret));
  const weightOf = (group: Operation[]): number => group.length + (group[0]?.pathSecret ? 0 : 0.5);
  return [...groups.values()].toSorted((a, b) => weightOf(b) - weightOf(a))[0] ?? [];
}

/** What the connection's sign-in puts before every path. */
export function signInPathOf(settings: ConnectionSettings): string | undefined {
  return settings.auth_type === "custom" ? settings.auth_options.path : undefined;
}

/** Of the operations' path secrets, the one that a sign-in with this path stands in for. */
export function pathSecretLike(signInPath: string, operations: Operation[]): PathSecret | undefined {
  const wanted = segmentsOf(signInPath);
  const isLike = ({ template }: PathSecret): boolean => {
    const segments = segmentsOf(template);
    return (
      segments.length === wanted.length && segments.every((each, index) => [each, "{}"].includes(wanted[index] ?? ""))
    );
  };
  return mostWithOnePathSecret(operations.filter(({ pathSecret }) => pathSecret && isLike(pathSecret)))[0]?.pathSecret;
}

function segmentsOf(template: string): string[] {
  return template.replaceAll(PLACEHOLDER, "{}").split("/").filter(Boolean);
}
