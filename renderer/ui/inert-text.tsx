import type { ReactNode } from "react";

/** Whatever draws nothing, draws as a blank, or reorders its neighbours; but not the space, tab or line feed. */
const INVISIBLE = /((?:(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

/** Beyond this many runs they are still spelt out, but without an element each. */
const MAX_HIGHLIGHTED_PARTS = 2000;

/** Text from an agent or a provider, shown as it is, with every invisible character spelt out. */
export function InertText({ children: text }: { children: string }): ReactNode {
  const parts = text.split(INVISIBLE).map((part, index) => (index % 2 === 0 ? part : spellOut(part)));
  if (parts.length > MAX_HIGHLIGHTED_PARTS) return <bdi dir="ltr">{parts.join("")}</bdi>;
  return (
    <bdi dir="ltr">
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark key={index} className="rounded-sm bg-warn/15 text-warn">
            {part}
          </mark>
        ),
      )}
    </bdi>
  );
}

function spellOut(characters: string): string {
  const codeOf = (character: string): string => (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return Array.from(characters, (character) => `⟨U+${codeOf(character).padStart(4, "0")}⟩`).join("");
}
