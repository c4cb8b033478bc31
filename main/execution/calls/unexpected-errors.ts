import { logUnexpectedError } from "../../platform/logger.ts";
import type { CallContext } from "../pipeline/context.ts";
import { ToolFailure } from "../runtimes/runtime.ts";
import { CallAbortedError } from "./outcome.ts";

/** A caller gets only the message of an error. The application log gets the stack of one that is Toolbooth's own. */
export function logIfUnexpected(error: unknown, { journal, signal }: CallContext): void {
  if (signal.aborted || error instanceof CallAbortedError || error instanceof ToolFailure) return;
  logUnexpectedError("A call failed unexpectedly.", error, { entryId: journal.entryId });
}
