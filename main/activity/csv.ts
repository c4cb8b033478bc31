/** A spreadsheet spills a longer cell into the next row, where it could start a formula. */
const MAX_CELL_LENGTH = 32_000;

/** Only words and JSON are sure to stay text. */
const NOT_A_WORD = /^[^\p{L}{["]/u;
const READ_AS_A_VALUE = /^(?:true|false)\s*$|^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s./-]*\d/i;

/** A spreadsheet that is set to split at semicolons or tabs takes no notice of the quotes, and starts a cell here. */
const FORMULA_INSIDE = /(?<=[;\t\r\n])(?=[ "]*[-+=@])/g;

/** A CSV cell that a spreadsheet shows as text. An apostrophe goes before whatever it would calculate or convert. */
export function textCell(text: string): string {
  const guarded =
    (NOT_A_WORD.test(text) || READ_AS_A_VALUE.test(text) ? "'" : "") + text.replaceAll(FORMULA_INSIDE, "'");
  const shown = guarded.length > MAX_CELL_LENGTH ? `${guarded.slice(0, MAX_CELL_LENGTH).toWellFormed()}…` : guarded;
  return `"${shown.replaceAll('"', '""')}"`;
}
