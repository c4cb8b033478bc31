import { LIMITS } from "../support/limits.ts";
import { formatBytes } from "../support/text.ts";
import { CheckerThread } from "./checker-thread.ts";
import type { ToolKindName } from "./tool.ts";
import { type Home, rejectedWhole, type Validation } from "./tool-kind.ts";
import { checkPinned } from "./upstream/pinned.ts";

const TOO_LARGE = `The source is larger than ${formatBytes(LIMITS.sourceBytes)}. Split it into smaller tools.`;

/** Validates and builds the source of each kind of tool. Code and HTTP tools each have a worker thread. */
export class ToolValidators {
  readonly #checkers = { code: new CheckerThread(), http: new CheckerThread("http") };

  async validate(kind: ToolKindName, source: string, home?: Home, signal?: AbortSignal): Promise<Validation> {
    if (Buffer.byteLength(source) > LIMITS.sourceBytes) return { ...rejectedWhole(TOO_LARGE), whyNotSaved: TOO_LARGE };
    return kind === "upstream" ? checkPinned(source, home) : this.#checkers[kind].check({ source, home }, signal);
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#checkers).map((checker) => checker.close()));
  }
}
