import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installationRoot } from "../support/installation.ts";
import type { Provider } from "./provider.ts";

export interface Starter {
  name: string;
  description: string;
  readOnly: boolean;
  source: string;
}

/** A provider's ready-made tools, reads first. Loading TypeScript just to list them would take a second. */
export function startersOf({ id }: Provider): Starter[] {
  const folder = join(installationRoot, "resources", "starters", id);
  if (!existsSync(folder)) return [];
  // Not a glob, which cannot see into the packaged app's archive.
  return readdirSync(folder)
    .filter((file) => file.endsWith(".tool.ts"))
    .sort()
    .map((file) => {
      const source = readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n");
      const field = (name: string): string => new RegExp(`^  ${name}:\\s*"(.*)",$`, "m").exec(source)?.[1] ?? "";
      return {
        name: field("name"),
        description: field("description"),
        readOnly: source.includes("readOnly: true"),
        source,
      };
    })
    .sort((a, b) => Number(b.readOnly) - Number(a.readOnly));
}
