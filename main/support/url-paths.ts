/** Whether a path is `start` or lies beneath it, by whole segments. `start` has no slash at its end. */
export function isUnder(path: string, start: string): boolean {
  return `${path}/`.startsWith(`${start}/`);
}
