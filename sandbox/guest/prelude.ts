// Runs first in every context. What it exports is called by the sandbox process, and is out of a tool's reach.
import { SANDBOX_LIMITS } from "../limits.ts";
import type { GuestSend } from "../messages.ts";
import * as builders from "./builders/builders.ts";
import { describe, describeThrown, shorten } from "./describe.ts";
import { request, writesUnderWay } from "./http.ts";
import { lockDown } from "./lockdown.ts";

export { answer } from "./http.ts";

interface Tool {
  handler(input: unknown, context: unknown): unknown;
}

/** A tool's compiled source, wrapped as a function. */
export type LoadTool = (defineConnectionTool: (tool: Tool) => Tool) => Tool;

const { parse, stringify } = JSON;

lockDown();

export function start(send: GuestSend, loadTool: LoadTool, input: string): void {
  captureConsole(send);
  void run(send, loadTool, input);
}

async function run(send: GuestSend, loadTool: LoadTool, input: string): Promise<void> {
  try {
    const connection = { http: { request: (options?: object): Promise<unknown> => request(send, options) } };
    const result = await loadTool((tool) => tool).handler(parse(input), { connection, ...builders });
    await writesUnderWay();
    // One character over the limit is enough for main to refuse it.
    send("returned", toJson(result).slice(0, SANDBOX_LIMITS.resultBytes + 1));
  } catch (thrown) {
    const { message, stack } = describeThrown(thrown);
    send("threw", message, stack);
  }
}

function toJson(result: unknown): string {
  try {
    return stringify(result) ?? "null";
  } catch (error) {
    throw new TypeError(`The result is not JSON: ${describeThrown(error).message.split("\n", 1)[0]}`, { cause: error });
  }
}

function captureConsole(send: GuestSend): void {
  let lineCount = 0;
  for (const level of ["log", "info", "debug", "warn", "error"] as const) {
    const prefix = level === "warn" || level === "error" ? `[${level}] ` : "";
    console[level] = (...values: unknown[]): void => {
      lineCount += 1;
      if (lineCount <= SANDBOX_LIMITS.consoleLines) send("log", shorten(prefix + values.map(describe).join(" ")));
      else if (lineCount === SANDBOX_LIMITS.consoleLines + 1) send("log", "[further output is left out]");
    };
  }
}
