/** The ids with one more, or one fewer. */
export function toggled(ids: string[], id: string, isIncluded: boolean): string[] {
  const others = ids.filter((other) => other !== id);
  return isIncluded ? [...others, id] : others;
}
