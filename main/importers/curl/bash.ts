import { type Command, forEachChild, parse, type SyntaxNode, type WordPart } from "unbash";
import { Refusal } from "../../support/refusal.ts";
import { COMPUTED, isCurl, type ShellCommand, variable } from "./shell-command.ts";

/** The curl commands of a script, from its syntax tree. */
export function bashCommands(text: string): ShellCommand[] {
  const script = parse(text);
  const [error] = script.errors ?? [];
  if (error) {
    const line = text.slice(0, error.pos).split("\n").length;
    throw new Refusal(
      "invalid",
      `Line ${line}: The command cannot be read (${error.message}). Copy all of it, and nothing else.`,
    );
  }
  const commands: ShellCommand[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command" && isCurl(node.name?.value ?? "")) commands.push(commandOf(node));
    else forEachChild(node, visit);
  };
  visit(script);
  return commands;
}

function commandOf({ args, redirects }: Command): ShellCommand {
  const joined = (parts: readonly WordPart[] | undefined, plain: string): string =>
    parts?.map(textOf).join("") ?? plain;
  const stdin = redirects.flatMap((redirect) => {
    if (redirect.type === "HereDoc") return joined(redirect.body.parts, redirect.body.text);
    return redirect.type === "HereString" && redirect.target
      ? joined(redirect.target.parts, redirect.target.value)
      : [];
  });
  return {
    words: args.map((word) => (word.type === "Word" ? joined(word.parts, word.value) : word.text)),
    stdin: stdin.at(-1),
  };
}

function textOf(part: WordPart): string {
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.map(textOf).join("");
    case "SimpleExpansion":
      return variable(part.text.slice(1));
    case "ParameterExpansion":
      return variable(part.parameter);
    case "CommandExpansion":
    case "ArithmeticExpansion":
    case "ProcessSubstitution":
      return COMPUTED;
    case "BraceExpansion":
    case "ExtendedGlob":
      return part.text;
    default:
      return part.value;
  }
}
