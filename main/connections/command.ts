import { z } from "zod";
import { refuseField } from "../support/refusal.ts";
import { secretText, type TokenInput, tokenInputSchema } from "./token-input.ts";

const word = z
  .string("Write it as text.")
  .max(4000, "Use at most 4000 characters.")
  .refine((text) => !text.includes("\0"), "It cannot hold a NUL.");

/** An MCP server that runs on this computer. */
export const commandInputSchema = z.object({
  command: word.trim().optional(),
  args: z.array(word, "Write a list, in square brackets.").max(200).optional(),
  /** Secret. Left out to keep the stored values. */
  env: tokenInputSchema.optional(),
});
type CommandInput = z.infer<typeof commandInputSchema>;

export interface CommandSettings {
  /** Empty unless the connection is a local MCP server. */
  command: string;
  args: string[];
}

export function tidyCommand({ command = "", args = [], env = {} }: CommandInput, provider: string): CommandSettings {
  if (command !== "" && provider !== "mcp") refuseField("command", 'Only the provider "mcp" runs a command.');
  if (command === "" && args.length + Object.keys(env).length > 0)
    refuseField("command", "args and env need a command.");
  return { command, args };
}

export function checkEnv(env: TokenInput): TokenInput {
  for (const [name, value] of Object.entries(env)) {
    if (!/^[a-z_]\w*$/i.test(name))
      refuseField("env", "A variable's name has only letters, digits and _. Write NAME=value.");
    const fault = value.includes("\0")
      ? "It cannot hold a NUL."
      : secretText(name).safeParse(value).error?.issues[0]?.message;
    if (fault) refuseField(`env.${name}`, fault);
  }
  return env;
}

/** For people to read, and never for a shell. */
export function commandLineOf({ command, args }: CommandSettings): string {
  return [command, ...args].map((text) => (/^[\w@%+=:,./\\-]+$/.test(text) ? text : JSON.stringify(text))).join(" ");
}
