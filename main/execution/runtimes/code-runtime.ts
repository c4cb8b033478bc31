import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { SANDBOX_LIMITS, TOOL_FILENAME } from "../../../sandbox/limits.ts";
import type { Answer } from "../../../sandbox/messages.ts";
import type { Connection } from "../../connections/connection.ts";
import { holdsHandle } from "../../egress/files.ts";
import { RequestError } from "../../egress/request-error.ts";
import type { SandboxExit } from "../../isolation/sandbox-process.ts";
import type { Sandboxes } from "../../isolation/sandboxes.ts";
import { messageOf } from "../../support/refusal.ts";
import type { Build } from "../../tools/tool.ts";
import { CallAbortedError } from "../calls/outcome.ts";
import { logIfUnexpected } from "../calls/unexpected-errors.ts";
import type { CallContext } from "../pipeline/context.ts";
import { createHttpClient, type HttpClient } from "./http-client.ts";
import { ToolFailure, type ToolOutput, type ToolRuntime } from "./runtime.ts";

const RETURNED_HANDLE =
  "The result holds a file handle, which ends with its call. Return its filename, mimeType or sizeBytes instead.";

const TOOL_FRAME = new RegExp(`\\n +at .*\\b${RegExp.escape(TOOL_FILENAME)}:(\\d+):(\\d+)`);

/** Runs tools written in TypeScript, in the sandbox. */
export class CodeRuntime implements ToolRuntime {
  constructor(private readonly sandboxes: Sandboxes) {}

  async run(
    { code = "", sourceMap = "" }: Build["program"],
    connection: Connection,
    call: CallContext,
  ): Promise<ToolOutput> {
    const { principal, tool, deadline, signal, journal } = call;
    using http = createHttpClient(call, connection);
    const revisionKey = tool.origin === "published" ? `${tool.toolId}/${tool.revision}` : null;
    const outcome = await this.sandboxes.run(
      { callerId: principal.id, connectionId: connection.id, revisionKey, pause: deadline },
      {
        code,
        input: JSON.stringify(call.input),
        signal,
        onRequest: (options) => answerRequest(options, http, call),
        onLog: (text) => journal.console.push(text),
      },
    );
    switch (outcome.type) {
      case "returned":
        if (holdsHandle(outcome.json)) throw new ToolFailure(RETURNED_HANDLE);
        return { text: outcome.json, json: outcome.json };
      case "threw":
        journal.line = findSourceLine(outcome.stack, sourceMap);
        throw new ToolFailure(outcome.message);
      case "cancelled":
        throw new CallAbortedError("cancelled", "The handler was cancelled.");
      case "crashed":
        throw new CallAbortedError(
          "failed",
          `The sandbox stopped during this call, because ${describeExit(outcome.exit)}.`,
        );
    }
  }
}

function describeExit(exit: SandboxExit): string {
  switch (exit.cause) {
    case "out-of-memory":
      return `a handler of this connection went far past its ${SANDBOX_LIMITS.memoryMiB} MiB of memory`;
    case "unresponsive":
      return "a handler of this connection did not stop when its call had ended";
    case "protocol":
      return "its process sent a message that is not valid";
    case "closed":
      return "Toolbooth was closed";
    case "killed":
      return `another program or the operating system ended its process (${exit.detail})`;
    case "crashed":
      return `its process crashed (${exit.detail})`;
  }
}

/** Gives an `Answer` as JSON text. */
async function answerRequest(options: string, http: HttpClient, call: CallContext): Promise<string> {
  try {
    const { data, json = JSON.stringify(data), ...head } = await http.request(JSON.parse(options));
    return `{"head":${JSON.stringify(head)},"data":${json}}`;
  } catch (error) {
    if (!(error instanceof RangeError)) logIfUnexpected(error, call);
    const message = error instanceof RangeError ? "The request or its reply nests too deeply." : messageOf(error);
    const status = error instanceof RequestError ? error.status : undefined;
    return JSON.stringify({ failure: { message, status } } satisfies Answer);
  }
}

function findSourceLine(stack: string, sourceMap: string): number | undefined {
  const [, line = 0, column = 0] = TOOL_FRAME.exec(stack)?.map(Number) ?? [];
  if (line < 1 || column < 1) return undefined;
  return originalPositionFor(new TraceMap(sourceMap), { line, column: column - 1 }).line ?? undefined;
}
