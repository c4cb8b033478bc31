import { RequestError } from "../../../egress/request-error.ts";
import type { CallJournal } from "../../calls/call-journal.ts";
import {
  describeDelivery,
  describeUnknownWrites,
  describeWrites,
  getDelivery,
  summarizeWrites,
} from "../../calls/delivery.ts";
import type { CallOutcome } from "../../calls/outcome.ts";
import { ToolFailure } from "../../runtimes/runtime.ts";
import type { CallStage } from "../context.ts";

/** Adds to the result what was and was not sent, so that the agent neither repeats a write nor assumes one. */
export const reportDelivery: CallStage = async ({ journal, mode, tool }, next) => {
  const outcome = await next();
  const { status, summary, result, error } = outcome;
  if (status === "succeeded") return addUnknownWrites(outcome, journal);
  // An error that the provider answered with describes itself, and a built-in tool sends nothing.
  if (error === undefined || tool.origin === "built-in") return outcome;

  const delivery = getDelivery(journal.exchanges);
  const writes = describeWrites(delivery);
  // The message of a handler or a provider stays as it is, unless a write has or may have taken effect.
  const isToolError = error instanceof ToolFailure || error instanceof RequestError;
  const statement = isToolError || mode !== "live" ? writes : describeDelivery(journal.exchanges);
  const text = statement === "" ? result.text : result.text + (writes === "" ? " " : "\n") + statement;
  return {
    ...outcome,
    summary: status === "failed" ? summary : `${summary} ${summarizeWrites(delivery)}`.trim(),
    // A call that may have written must not be told to try again.
    result: { ...result, text, delivery, note: writes === "" ? getNextStep(result.text, journal) : undefined },
  };
};

/** A handler can catch the error of a write whose outcome is unknown, and return a result. */
function addUnknownWrites(outcome: CallOutcome, { exchanges }: CallJournal): CallOutcome {
  if (!exchanges.some(({ fate }) => fate === "unknown")) return outcome;
  const delivery = getDelivery(exchanges);
  const warning = describeUnknownWrites(delivery);
  if (warning === "") return outcome;
  return { ...outcome, summary: warning, result: { ...outcome.result, note: warning, delivery } };
}

/** Only if `message` is the provider's own error: a handler that has reworded it has said what to do. */
function getNextStep(message: string, { exchanges }: CallJournal): string | undefined {
  const { status = 0 } = exchanges.findLast(({ error }) => error === message) ?? {};
  if (status < 400) return undefined;
  if (status === 401 || status === 403) return "Do not repeat it. Tell the user that the provider refused access.";
  if (status === 429 || status >= 500) return "The provider is busy or failing. Try again later.";
  return "Check the arguments against this message before you call again.";
}
