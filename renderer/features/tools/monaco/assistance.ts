import { check, editsOf, rangeOf, type Subject, textOf } from "./checks.ts";
import { completePath } from "./path-completion.ts";
import { monaco } from "./setup.ts";

/** Gives one model its quick fixes, and the completion and hovers of paths. All but completion is Validate's word. */
export function assist(model: monaco.editor.ITextModel, subject: Subject): () => void {
  const selector = { language: model.getLanguageId(), pattern: model.uri.path };
  const providers = [
    monaco.languages.registerCompletionItemProvider(selector, {
      triggerCharacters: ["/", '"', "'", "`"],
      provideCompletionItems: (_, cursor) => ({ suggestions: completePath(model, cursor, subject) }),
    }),

    monaco.languages.registerHoverProvider(selector, {
      provideHover: async (_, cursor, token) => {
        const { paths = [] } = await check(textOf(model), subject, token);
        const path = paths.find((each) => rangeOf(each).containsPosition(cursor));
        return path && { range: rangeOf(path), contents: path.message.split("\n").map(asPlainText) };
      },
    }),

    monaco.languages.registerCodeActionProvider(
      selector,
      {
        provideCodeActions: async (_, range, { markers }, token) => {
          // Monaco asks at each move of the cursor, and away from a marker there is nothing to check.
          if (markers.length === 0) return undefined;
          const versionId = model.getVersionId();
          const { advice } = await check(textOf(model), subject, token);
          const fixes = advice.flatMap((each) => (rangeOf(each).intersectRanges(range) && each.fix) || []);
          const actions = fixes.map((fix) => ({
            title: fix.title,
            kind: "quickfix",
            isPreferred: true,
            edit: { edits: editsOf(fix).map((textEdit) => ({ resource: model.uri, versionId, textEdit })) },
          }));
          return { actions, dispose: () => undefined };
        },
      },
      { providedCodeActionKinds: ["quickfix"] },
    ),
  ];
  return () => providers.forEach((provider) => provider.dispose());
}

/** A hover is Markdown, and a path may hold any of its marks. */
function asPlainText(text: string): monaco.IMarkdownString {
  return { value: text.replaceAll(/[!-/:-@[-`{-~]/g, "\\$&") };
}
