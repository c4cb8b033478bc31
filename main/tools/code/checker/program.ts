import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import ts from "typescript";
import compilerOptions from "../../../../resources/authoring/compiler-options.json" with { type: "json" };
import typings from "../../../../resources/authoring/toolbooth.d.ts?raw";

const TOOL_PATH = "/tool.ts";
const TYPINGS_PATH = "/toolbooth.d.ts";

// Strict null checks are off, since they reject much everyday JavaScript: `[]` becomes an array of `never`.
// As a module, a tool may reuse a global's name. The editor and exported folders have the same options.
const OPTIONS = ts.convertCompilerOptionsFromJson(compilerOptions, "/").options;

const libraryDir = dirname(ts.getDefaultLibFilePath(OPTIONS));
const parsedLibrary = new Map<string, ts.SourceFile>();

/** A program of the one tool. It can read TypeScript's library and the authoring typings, and no other file. */
export function programFor(source: string): { program: ts.Program; file: ts.SourceFile } {
  const parse = (path: string, text: string, options: ts.ScriptTarget | ts.CreateSourceFileOptions): ts.SourceFile =>
    ts.createSourceFile(path, text, options, true);
  const host: ts.CompilerHost = {
    getSourceFile: (path, options) => {
      if (path === TOOL_PATH) return parse(path, source, options);
      if (path !== TYPINGS_PATH && !/^\/lib\.(?:es|decorators)[\w.]*\.d\.ts$/.test(path)) return undefined;
      const text = (): string =>
        path === TYPINGS_PATH ? typings : readFileSync(join(libraryDir, basename(path)), "utf8");
      const file = parsedLibrary.get(path) ?? parse(path, text(), options);
      parsedLibrary.set(path, file);
      return file;
    },
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
    getDefaultLibFileName: () => "/lib.esnext.d.ts",
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
    fileExists: () => false,
    readFile: () => undefined,
    writeFile: () => undefined,
  };
  const program = ts.createProgram([TYPINGS_PATH, TOOL_PATH], OPTIONS, host);
  const file = program.getSourceFile(TOOL_PATH);
  if (!file) throw new Error("TypeScript did not load the tool's source.");
  return { program, file };
}

/** The JavaScript that the sandbox runs, with the map back to the source's lines. */
export function transpile(source: string): { code: string; sourceMap: string } {
  const { outputText, sourceMapText = "" } = ts.transpileModule(source.replace(/^#!.*/, ""), {
    compilerOptions: {
      target: ts.ScriptTarget.ES2025,
      moduleDetection: ts.ModuleDetectionKind.Legacy,
      removeComments: true,
      sourceMap: true,
    },
  });
  return { code: outputText.replace(/\/\/# sourceMappingURL=\S*\s*$/, ""), sourceMap: sourceMapText };
}
