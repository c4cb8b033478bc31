import type ts from "typescript";
import { inTextOrder, type PositionFinder, positionsIn } from "../../../support/positions.ts";
import { fixFrom, type Rewrite } from "../../advice/advice.ts";
import type { Problem } from "../../tool-kind.ts";

const MAX_PROBLEMS = 100;

/** Collects the problems in one source file. */
export class Findings {
  readonly #problems: Problem[] = [];
  readonly #claimed: ts.Node[] = [];
  readonly #starts = new Set<number>();
  readonly #positionOf: PositionFinder;

  constructor(private readonly file: ts.SourceFile) {
    this.#positionOf = positionsIn(file.text);
  }

  get isEmpty(): boolean {
    return this.#problems.length === 0;
  }

  at(node: ts.Node, message: string, rewrite?: Rewrite): void {
    this.atSpan(node.getStart(this.file), node.getEnd(), message, rewrite);
  }

  /** Reports a node that has to go as a whole, so that nothing inside it is reported too. */
  claim(node: ts.Node, message: string): void {
    this.at(node, message);
    this.#claimed.push(node);
  }

  /** Only the first problem at a place is kept: the product's own rules run first, and say it best. */
  atSpan(start: number, end: number, message: string, rewrite?: Rewrite): void {
    if (this.#problems.length >= MAX_PROBLEMS) return;
    if (this.#claimed.some((node) => node.getStart(this.file) <= start && end <= node.getEnd())) return;
    if (this.#starts.has(start)) return;
    this.#starts.add(start);
    const fix = rewrite && { fix: fixFrom(rewrite, this.#positionOf) };
    this.#problems.push({ message, ...this.#positionOf(start, end), ...fix });
  }

  inOrder(): Problem[] {
    return inTextOrder(this.#problems);
  }
}
