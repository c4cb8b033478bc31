import { messageOf } from "../../../support/refusal.ts";
import { checkArguments } from "../../../tools/schema/check-value.ts";
import { CallRejectedError } from "../../calls/outcome.ts";
import type { CallStage } from "../context.ts";

/** Fills in defaults before anything is decided, so that what is approved is what runs. */
export const validateInput: CallStage = (call, next) => {
  try {
    call.input = checkArguments(call.tool.definition.inputSchema, call.arguments);
  } catch (error) {
    throw new CallRejectedError("invalid", messageOf(error));
  }
  return next();
};
