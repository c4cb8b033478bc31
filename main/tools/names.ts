import { hash } from "node:crypto";
import type { Connection } from "../connections/connection.ts";
import { LIMITS } from "../support/limits.ts";
import { Refusal } from "../support/refusal.ts";
import { slug } from "../support/text.ts";
import { nameOf, type Tool } from "./tool.ts";

/** A name that every client accepts, and that is the same each time. `isTaken` names get a suffix to tell them apart. */
export function functionNameFor(title: string, isTaken: (name: string) => boolean = () => false): string {
  const plain = /^[a-z_]\w*$/i.test(title) ? title : slug(title, "_").replace(/^\d/, "_$&");
  if (plain !== "" && plain.length <= LIMITS.toolNameLength && !isTaken(plain)) return plain;
  return `${plain.slice(0, 36) || "tool"}_${hash("sha256", title).slice(0, 8)}`;
}

/** The name that agents call. */
export function publishedName(tool: Tool, connection: Connection): string {
  return connection.settings.tool_prefix + nameOf(tool);
}

/** Refuses unless each published tool of `connection` has a name that fits and that no other tool has. */
export function requireFreeNames(
  connection: Connection,
  tools: Tool[],
  findConnection: (id: string) => Connection | undefined,
): void {
  const owners = new Map<string, Connection>();
  for (const tool of tools) {
    const owner = findConnection(tool.connectionId);
    if (!tool.published || !owner) continue;
    const name = publishedName(tool, owner);
    if (owner.id === connection.id && name.length > LIMITS.toolNameLength) {
      const rule = `With its prefix, "${name}" is longer than ${LIMITS.toolNameLength} characters.`;
      throw new Refusal("invalid", `${rule} Shorten the name or the prefix.`, { field: "tool_prefix" });
    }
    const rival = owners.get(name);
    if (rival && [owner.id, rival.id].includes(connection.id)) {
      throw clash(name, connection, rival.id === connection.id ? owner : rival);
    }
    owners.set(name, owner);
  }
}

function clash(name: string, connection: Connection, rival: Connection): Refusal {
  if (rival.id === connection.id) {
    return new Refusal("invalid", `This connection already has a published tool named "${name}". Rename one of them.`);
  }
  const message = `"${name}" is already published by ${rival.settings.account_alias}. Rename it, or set a tool_prefix.`;
  const suggestion = `${slug(connection.key, "_").slice(0, 20)}_`;
  return new Refusal("name-clash", message, { field: "tool_prefix", suggestion });
}
