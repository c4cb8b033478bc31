import ts from "typescript";
import { NO_SUCH_PROPERTY, nodeOf, ownerOf } from "./diagnostics.ts";

export const SYNTAX_REMEDY = "Look for a missing or stray bracket, quote or comma, here or just before.";

/** By TypeScript's error codes. */
const REMEDIES: [codes: number[], remedy: string][] = [
  [NO_SUCH_PROPERTY, "Check its spelling, or add it where the value or its type is made."],
  [[2304, 2583, 2584, 2591, 18004], "Declare it, or take it from the handler's arguments. A tool has few globals."],
  [[2322, 2345, 2362, 2363, 2365, 2769], "Convert the value, as with String(…) or Number(…), or give one that fits."],
  [[2353], "Remove it, or check its spelling."],
  [[2554, 2555, 2739, 2740, 2741], "Give all that is required, and nothing more."],
  [[2367, 2678], "Compare with a value that it can have."],
  [[2300, 2393, 2451], "Rename one of them."],
  [[2448], "Move the declaration up."],
  [[2588], "Declare it with let."],
  [[1308], "Mark the function around it async."],
];
const USUAL_REMEDY = "Correct the code, or write `as any` after a value whose type is wrong.";

/** What to do about a type error. Empty where TypeScript says so itself. */
export function remedyFor(diagnostic: ts.Diagnostic, checker: ts.TypeChecker): string {
  const { code, messageText } = diagnostic;
  if (ts.flattenDiagnosticMessageText(messageText, " ").includes("Did you mean")) return "";
  const node = nodeOf(diagnostic);
  const owner = node && NO_SUCH_PROPERTY.includes(code) ? ownerOf(node) : undefined;
  const type = owner && checker.getTypeAtLocation(owner);
  if (type?.getSymbol()?.name === "Promise") return "Await the value first: (await …).";
  if (type && isFromSchema(type)) return "Check its spelling, or add it to the properties in inputSchema.";
  return REMEDIES.find(([codes]) => codes.includes(code))?.[1] ?? USUAL_REMEDY;
}

function isFromSchema(type: ts.Type): boolean {
  const [declaration] = type.getSymbol()?.declarations ?? [];
  return ts.findAncestor(declaration, ts.isTypeAliasDeclaration)?.name.text === "ObjectValue";
}
