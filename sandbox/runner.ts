import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type IsolatedVm from "isolated-vm";
import { endProcessOutOfMemory } from "./end-process.ts";
import type * as Prelude from "./guest/prelude.ts";
import { SANDBOX_LIMITS, TOOL_FILENAME } from "./limits.ts";

// Main names the add-on's folder: this process may not search the disk for it.
const ivm = createRequire(import.meta.url)(process.argv[2] ?? "") as typeof IsolatedVm;

const readGuestScript = (name: string): string => readFileSync(new URL(name, import.meta.url), "utf8");
const PRELUDE = `(() => { ${readGuestScript("prelude.js")}\nreturn guest; })()`;

/** These cost much of a call's time and guard nothing, so each runs only before code that has to do with it. */
const SCRIPTS_ON_DEMAND = [
  { filename: "web-globals.js", neededBy: /\b(?:URL|URLSearchParams|atob|btoa)\b/ },
  { filename: "frozen-prototypes.js", neededBy: /prototype|__proto__/i },
].map((script) => ({ ...script, source: readGuestScript(script.filename) }));

const MAX_CACHED_SCRIPTS = 64;

/** Wrapping a tool's code runs none of it. The limit is a backstop, since that step holds up the whole process. */
const WRAP_TIMEOUT_MS = 5000;

export type GuestListener = (type: string, first: string, second?: string | number) => void;

interface FreshContext {
  context: IsolatedVm.Context;
  start: IsolatedVm.Reference;
  answer: IsolatedVm.Reference;
}

/** One isolate. It serves one call at a time, each in a context of its own that was made ahead of time. */
export class Runner {
  readonly #isolate: IsolatedVm.Isolate;
  readonly #prelude: IsolatedVm.Script;
  readonly #scripts = new Map<string, IsolatedVm.Script>();
  #current: FreshContext;
  #listener: GuestListener | undefined;

  constructor() {
    this.#isolate = new ivm.Isolate({
      memoryLimit: SANDBOX_LIMITS.memoryMiB,
      onCatastrophicError: endProcessOutOfMemory,
      // As in Node, a failure that nothing handles is a failure of the whole.
      onUnhandledRejection: (error: unknown): void => {
        const message = error instanceof Error ? error.message : "a promise was rejected";
        this.#listener?.("threw", `Unhandled, is an await missing? ${message}`.slice(0, SANDBOX_LIMITS.textLength), "");
      },
    });
    this.#prelude = this.#isolate.compileScriptSync(PRELUDE, { filename: "prelude.js" });
    this.#current = this.#newContext();
  }

  get isDisposed(): boolean {
    return this.#isolate.isDisposed;
  }

  /** Like `answer`, this settles once the guest has nothing left to do for now. It runs on another thread. */
  async start(code: string, input: string, listener: GuestListener): Promise<void> {
    const { context, start } = this.#current;
    this.#listener = listener;
    for (const { filename, neededBy, source } of SCRIPTS_ON_DEMAND) {
      if (neededBy.test(code)) this.#compile(source, filename).runSync(context);
    }
    const wrapped = `(function (defineConnectionTool) { "use strict";\n${code}\nreturn tool; })`;
    const loadTool = this.#compile(wrapped, TOOL_FILENAME).runSync(context, {
      reference: true,
      timeout: WRAP_TIMEOUT_MS,
    });
    // A Callback arrives as a plain function, so the guest holds no isolated-vm object.
    const send = new ivm.Callback(listener, { ignored: true });
    await start.apply(undefined, [send, loadTool.derefInto({ release: true }), input]);
  }

  async answer(request: number, json: string): Promise<void> {
    await this.#current.answer.apply(undefined, [request, json]);
  }

  /** Throws the used context away and makes the next. The guest must be idle. */
  renew(): void {
    const { context, start, answer } = this.#current;
    for (const handle of [start, answer, context]) handle.release();
    this.#current = this.#newContext();
  }

  dispose(): void {
    if (!this.isDisposed) this.#isolate.dispose();
  }

  #newContext(): FreshContext {
    const context = this.#isolate.createContextSync();
    const guest = this.#prelude.runSync(context, { reference: true }) as IsolatedVm.Reference<typeof Prelude>;
    const start = guest.getSync("start", { reference: true });
    const answer = guest.getSync("answer", { reference: true });
    guest.release();
    return { context, start, answer };
  }

  #compile(code: string, filename: string): IsolatedVm.Script {
    let script = this.#scripts.get(code);
    if (!script) {
      if (this.#scripts.size >= MAX_CACHED_SCRIPTS) {
        for (const old of this.#scripts.values()) old.release();
        this.#scripts.clear();
      }
      // The offset hides the wrapper's line from stack traces.
      script = this.#isolate.compileScriptSync(code, { filename, lineOffset: -1 });
      this.#scripts.set(code, script);
    }
    return script;
  }
}
