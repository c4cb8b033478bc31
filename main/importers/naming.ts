import { hash } from "node:crypto";
import { snakeCase } from "../support/text.ts";
import type { Operation } from "./description.ts";

/** What is left of the shortest limit once a client has put the server's name in front. */
const MAX_NAME_LENGTH = 46;
/** Windows can hold no file of these names, whatever its ending. */
const DEVICE_NAME = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;
const DIGEST_LENGTH = 5;
const FILLER = /_(?:an?|the|for|of|using)(?=_)/g;
const MAX_STEM_LENGTH = 56;

/** Distinct names that are the same on every import, whichever operations are picked. */
export function toolNamesFor(operations: Operation[]): string[] {
  const routeOf = ({ method, path }: Operation): string => `${method} ${path}`;
  const stems = operations.map((operation) => {
    const stem = (snakeCase(operation.id) || snakeCase(routeOf(operation))).replace(/^\d/, "_$&");
    return stem.length > MAX_NAME_LENGTH ? stem.replaceAll(FILLER, "") : stem;
  });
  const namesakes = Map.groupBy(stems, (stem) => stem);
  const repeats = new Map<string, number>();
  const taken = new Set<string>();
  return operations.map((operation, index) => {
    const stem = stems[index] ?? "";
    const isFree = namesakes.get(stem)?.length === 1 && stem.length <= MAX_NAME_LENGTH && !DEVICE_NAME.test(stem);
    const identity = `${operation.id} ${routeOf(operation)}`;
    let name = isFree ? stem : "";
    while (name === "" || taken.has(name)) {
      const count = (repeats.get(identity) ?? 0) + 1;
      repeats.set(identity, count);
      name = `${shortened(stem)}_${hash("sha256", `${identity} ${count}`).slice(0, DIGEST_LENGTH)}`;
    }
    taken.add(name);
    return name;
  });
}

/** Drops words from the middle, since long names mostly differ at their ends. */
function shortened(stem: string): string {
  const room = MAX_NAME_LENGTH - DIGEST_LENGTH - 1;
  if (stem.length <= room) return stem;
  const start = stem.slice(0, room / 2 + 3).replace(/(?<=.)_[^_]*$/, "");
  return `${start}_${stem.slice(start.length + 1 - room).replace(/^[^_]*_/, "")}`;
}

export function isPortableName(name: string): boolean {
  return /^[\w.-]{1,64}$/.test(name) && name !== "__proto__";
}

/** Distinct argument names that every client accepts. Those that need no change choose first, in their order. */
export function argumentNamesFor(inputs: { in: string; name: string }[]): string[] {
  const taken = new Set<string>();
  const claim = (name: string): string | undefined => (taken.has(name) ? undefined : taken.add(name) && name);
  const unchanged = inputs.map(({ name }) => (isPortableName(name) ? claim(name) : undefined));
  return inputs.map(({ in: place, name }, index) => {
    const stem = stemOfArgument(name);
    const byPlace = isPortableName(name) ? `${place.replace("whole_body", "request")}_${stem}`.slice(0, 64) : stem;
    let chosen = unchanged[index] ?? claim(byPlace);
    for (let number = 2; chosen === undefined; number += 1) chosen = claim(`${stem}_${number}`);
    return chosen;
  });
}

function stemOfArgument(name: string): string {
  const spelt = name.replace("<=", "_lte_").replace(">=", "_gte_").replace("<", "_lt_").replace(">", "_gt_");
  const words = spelt
    .normalize("NFKD")
    .replaceAll(/\p{M}/gu, "")
    .match(/[a-z\d.-]+/gi);
  return words?.join("_").slice(0, MAX_STEM_LENGTH) ?? "value";
}
