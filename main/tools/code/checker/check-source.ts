import ts from "typescript";
import { type Home, rejectedWhole, type Validation } from "../../tool-kind.ts";
import { AddedProperties } from "./added-properties.ts";
import { adviseOnSource } from "./advice/handler-advice.ts";
import { readDefinition } from "./definition.ts";
import { Findings } from "./findings.ts";
import { programFor, transpile } from "./program.ts";
import { remedyFor, SYNTAX_REMEDY } from "./remedies.ts";
import { checkSandboxRules } from "./sandbox-rules.ts";
import { isOnlyUntyped } from "./untyped-javascript.ts";

/** Everything that Validate says about a code tool. It runs none of the tool's code. */
export function checkSource(source: string, home?: Home): Validation {
  try {
    return check(source, home);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return rejectedWhole("The source nests too deeply to be checked. Flatten it.");
  }
}

function check(source: string, home: Home | undefined): Validation {
  const { program, file } = programFor(source);
  const findings = new Findings(file);
  const report = ({ start = 0, length = 0, messageText }: ts.Diagnostic, remedy: string): void =>
    findings.atSpan(start, start + length, `${ts.flattenDiagnosticMessageText(messageText, "\n")} ${remedy}`.trim());

  for (const diagnostic of program.getSyntacticDiagnostics(file)) report(diagnostic, SYNTAX_REMEDY);
  if (!findings.isEmpty) return { problems: findings.inOrder(), advice: [], definition: null, build: null };

  const read = readDefinition(file, findings);
  const definition = read?.definition ?? null;
  const isDefinitionValid = findings.isEmpty;
  const checker = program.getTypeChecker();
  checkSandboxRules(file, checker, findings);
  const added = new AddedProperties(file, checker);
  for (const diagnostic of program.getSemanticDiagnostics(file)) {
    if (!isOnlyUntyped(diagnostic, checker, added)) report(diagnostic, remedyFor(diagnostic, checker));
  }
  const build = definition && findings.isEmpty ? { definition, program: transpile(source) } : null;
  const advised = read && isDefinitionValid ? adviseOnSource({ file, checker, home, ...read }) : { advice: [] };
  return { problems: findings.inOrder(), ...advised, definition, build };
}
