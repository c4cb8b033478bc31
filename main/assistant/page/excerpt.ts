const PASSAGE_LENGTH = 1500;
const GAP = "\n[…]\n";
/** A passage that matches is usually the start of what is wanted, so those after it share its score. */
const NEIGHBOUR_SHARES = [
  [-1, 0.4],
  [0, 1],
  [1, 0.8],
  [2, 0.6],
  [3, 0.4],
] as const;
const MAX_FOCUS_WORDS = 64;

/** At most `maxLength` characters of a text: its start, what follows `mark`, and what best matches `focus`. */
export function excerpt(text: string, maxLength: number, focus: string, mark: string): string {
  if (text.length <= maxLength) return text;
  const passages = passagesOf(text);
  const matches = matchesOf(passages, focus);
  const marked = passages.findIndex((passage) => passage.includes(mark));
  const ranked = passages
    .map((passage, index) => {
      const shared = NEIGHBOUR_SHARES.map(([after, share]) => share * (matches[index - after] ?? 0));
      const isSure =
        index === 0 || (marked >= 0 && index >= marked && (index - marked) * PASSAGE_LENGTH < maxLength / 2);
      return { passage, index, score: isSure ? Number.MAX_VALUE : Math.max(...shared) };
    })
    .sort((a, b) => b.score - a.score);
  let room = maxLength;
  const chosen = ranked.filter(({ passage }) => (room -= passage.length + GAP.length) >= 0);
  return chosen
    .sort((a, b) => a.index - b.index)
    .map(({ passage, index }, place) => (index === (chosen[place - 1]?.index ?? -1) + 1 ? "" : GAP) + passage)
    .join("");
}

/** Each ends with a line where it can. Minified JSON has no lines. */
function passagesOf(text: string): string[] {
  const passages: string[] = [];
  for (let start = 0; start < text.length; start += passages.at(-1)?.length ?? 0) {
    const most = text.slice(start, start + PASSAGE_LENGTH);
    const lineEnd = most.lastIndexOf("\n") + 1;
    passages.push(lineEnd > PASSAGE_LENGTH / 2 ? most.slice(0, lineEnd) : most);
  }
  return passages;
}

/** A word counts for more the fewer passages have it, and two that stand together as in `focus` count again. */
function matchesOf(passages: string[], focus: string): number[] {
  const words = (focus.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).slice(0, MAX_FOCUS_WORDS);
  const stems = words.map((word) => word.replace(/(?<=...)s$/, ""));
  const pairs = stems.slice(1).map((stem, index) => `${stems[index]}.{0,6}${stem}`);
  const scores = passages.map(() => 0);
  for (const term of new Set([...stems, ...pairs])) {
    const pattern = new RegExp(term, "i");
    const holders = passages.flatMap((passage, index) => (pattern.test(passage) ? index : []));
    for (const index of holders) scores[index] = (scores[index] ?? 0) + Math.log(passages.length / holders.length);
  }
  return scores;
}
