import ts from "typescript";
import type { Findings } from "./findings.ts";

const USE_THE_CONNECTION = "Use connection.http.request, which adds the credential and applies the policy.";
const NO_IMPORTS = "A tool is one file with no imports or exports. Write its helpers beside it.";
const NO_TIMERS = "A tool cannot wait; reads are retried for it.";
const NO_CODE_FROM_TEXT = "A tool cannot run text as code.";

/** Globals that the sandbox lacks, with what to do instead. The sandbox enforces this; here it is only said early. */
const UNAVAILABLE = new Map(
  Object.entries({
    fetch: USE_THE_CONNECTION,
    XMLHttpRequest: USE_THE_CONNECTION,
    WebSocket: USE_THE_CONNECTION,
    process: "A tool sees no environment. Secrets belong in the connection.",
    Buffer: "Use atob and btoa.",
    require: NO_IMPORTS,
    module: NO_IMPORTS,
    setTimeout: NO_TIMERS,
    setInterval: NO_TIMERS,
    setImmediate: NO_TIMERS,
    queueMicrotask: NO_TIMERS,
    eval: NO_CODE_FROM_TEXT,
    Function: NO_CODE_FROM_TEXT,
    WebAssembly: "Write it in TypeScript.",
    SharedArrayBuffer: "Use ArrayBuffer.",
    Atomics: "A tool has one thread and no shared memory.",
    FinalizationRegistry: "Nothing outlives a call.",
  }),
);

/** Reports what would fail, or mean nothing, inside the sandbox. */
export function checkSandboxRules(file: ts.SourceFile, checker: ts.TypeChecker, findings: Findings): void {
  for (const { pos, end } of [
    ...file.referencedFiles,
    ...file.typeReferenceDirectives,
    ...file.libReferenceDirectives,
  ]) {
    findings.atSpan(pos, end, NO_IMPORTS);
  }
  const visit = (node: ts.Node): void => {
    const message = brokenRule(node, checker);
    if (message) findings.claim(node, message);
    else ts.forEachChild(node, visit);
  };
  visit(file);
}

function brokenRule(node: ts.Node, checker: ts.TypeChecker): string | undefined {
  if (isImportOrExport(node)) return NO_IMPORTS;
  if (node.kind === ts.SyntaxKind.DeclareKeyword) return "Remove this declaration: nothing in the sandbox provides it.";
  if (isAwait(node) && !ts.findAncestor(node, ts.isFunctionLike)) return "Move this await into the handler.";
  if (!ts.isIdentifier(node) && !ts.isStringLiteralLike(node)) return undefined;
  const remedy = UNAVAILABLE.get(node.text);
  return remedy && namesAGlobal(node, checker) ? `${node.text} is not available in a tool. ${remedy}` : undefined;
}

function isImportOrExport(node: ts.Node): boolean {
  return (
    ts.isImportDeclaration(node) ||
    ts.isImportEqualsDeclaration(node) ||
    ts.isImportTypeNode(node) ||
    ts.isExportDeclaration(node) ||
    ts.isExportAssignment(node) ||
    (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword) ||
    (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword) ||
    (node.kind === ts.SyntaxKind.ExportKeyword && ts.isSourceFile(node.parent.parent))
  );
}

function isAwait(node: ts.Node): boolean {
  return ts.isAwaitExpression(node) || (ts.isForOfStatement(node) && node.awaitModifier !== undefined);
}

/** A local variable or a property may have any name. */
function namesAGlobal(node: ts.Identifier | ts.StringLiteralLike, checker: ts.TypeChecker): boolean {
  const { parent } = node;
  const isMember =
    (ts.isPropertyAccessExpression(parent) && parent.name === node) ||
    (ts.isElementAccessExpression(parent) && parent.argumentExpression === node && !ts.isIdentifier(node));
  if (isMember) return ts.isIdentifier(parent.expression) && parent.expression.text === "globalThis";
  if (!ts.isIdentifier(node) || ts.isPartOfTypeNode(node)) return false;

  const isKeyOrLabel = ["name", "propertyName", "label"].some((role) => Reflect.get(parent, role) === node);
  if (isKeyOrLabel && !ts.isShorthandPropertyAssignment(parent)) return false;
  return checker.resolveName(node.text, node, ts.SymbolFlags.Value, true) === undefined;
}
