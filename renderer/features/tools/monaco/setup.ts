import * as monaco from "monaco-editor/editor.js";
import EditorWorker from "monaco-editor/editor/editor.worker.js?worker";
import "monaco-editor/features/register.all.js";
import "monaco-editor/languages/definitions/typescript/register.js";
import JsonWorker from "monaco-editor/languages/features/json/json.worker.js?worker";
import { jsonDefaults } from "monaco-editor/languages/features/json/register.js";
import { ScriptTarget, typescriptDefaults } from "monaco-editor/languages/features/typescript/register.js";
import TypeScriptWorker from "monaco-editor/languages/features/typescript/ts.worker.js?worker";
import { useEffect } from "react";
import compilerOptions from "../../../../resources/authoring/compiler-options.json" with { type: "json" };
import typings from "../../../../resources/authoring/toolbooth.d.ts?raw";
import { client } from "../../../api/client.ts";
import { useTheme } from "../../../ui/theme.ts";

export { monaco };

const MODULE_DETECTIONS = ["legacy", "auto", "force"];

// Left alone, Monaco starts its workers from blob: URLs, which the content security policy forbids.
self.MonacoEnvironment = {
  getWorker: (_id, label): Worker => new ({ typescript: TypeScriptWorker, json: JsonWorker }[label] ?? EditorWorker)(),
};

// Monaco's TypeScript gives completion and hovers. Problems come only from Validate, so the two cannot disagree.
typescriptDefaults.setDiagnosticsOptions({
  noSemanticValidation: true,
  noSyntaxValidation: true,
  noSuggestionDiagnostics: true,
});
typescriptDefaults.setCompilerOptions({
  ...compilerOptions,
  // Monaco takes these three as the compiler holds them, not as a tsconfig spells them.
  target: Object.values(ScriptTarget).find(
    (target): target is ScriptTarget =>
      typeof target === "number" && ScriptTarget[target].toLowerCase() === compilerOptions.target,
  ),
  lib: compilerOptions.lib.map((name) => `lib.${name}.d.ts`),
  moduleDetection: MODULE_DETECTIONS.indexOf(compilerOptions.moduleDetection) + 1,
  allowNonTsExtensions: true,
});
typescriptDefaults.addExtraLib(typings, "file:///toolbooth.d.ts");

jsonDefaults.setDiagnosticsOptions({
  validate: false,
  allowComments: true,
  enableSchemaRequest: false,
  schemas: [{ uri: "toolbooth:tool-file", fileMatch: ["*.tool.json"], schema: await client.tools.fileSchema.query() }],
});

monaco.editor.defineTheme("light", {
  base: "vs",
  inherit: true,
  // Its own green and teal are too faint on the current line.
  rules: [
    { token: "number", foreground: "#0f6633" },
    { token: "type", foreground: "#0f766e" },
  ],
  colors: {
    "editor.background": "#ffffff",
    "editorBracketHighlight.foreground2": "#0f6633",
    "editorLineNumber.foreground": "#70737c",
    "editor.lineHighlightBackground": "#f7f7f8",
  },
});
monaco.editor.defineTheme("dark", {
  base: "vs-dark",
  inherit: true,
  rules: [{ token: "comment", foreground: "#7fa86c" }],
  colors: {
    "editor.background": "#141518",
    "editorLineNumber.foreground": "#82858f",
    "editor.lineHighlightBackground": "#1a1b1f",
  },
});

const FONT = "JetBrains Mono Variable";
// Monaco measures a font once, so it must be there first.
await document.fonts.load(`13px "${FONT}"`);

export const EDITOR_OPTIONS: monaco.editor.IStandaloneEditorConstructionOptions = {
  automaticLayout: true,
  fixedOverflowWidgets: true,
  fontFamily: FONT,
  fontSize: 13,
  lineHeight: 20,
  lineNumbersMinChars: 4,
  links: false,
  minimap: { enabled: false },
  overviewRulerBorder: false,
  padding: { top: 12, bottom: 12 },
  quickSuggestions: { other: true, strings: true },
  renderFinalNewline: "on",
  scrollBeyondLastLine: false,
  scrollbar: { verticalScrollbarSize: 10, horizontalScrollbarSize: 10, useShadows: false },
  stickyScroll: { enabled: false },
  wordBasedSuggestions: "off",
  wordWrap: "on",
  wrappingIndent: "indent",
};

// The first editor starts Monaco's services, which is slow. This module loads ahead of need, so that happens here.
monaco.editor.create(document.createElement("div"), { ...EDITOR_OPTIONS, automaticLayout: false }).dispose();

export function useMonacoTheme(): void {
  const theme = useTheme();
  useEffect(() => monaco.editor.setTheme(theme), [theme]);
}
