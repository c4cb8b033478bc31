import type { Agent } from "../agents/agent.ts";
import type { AgentCalls } from "../execution/calls/agent-calls.ts";
import type { CallLifecycle } from "../execution/calls/call-lifecycle.ts";
import { CallAbortedError } from "../execution/calls/outcome.ts";
import { createAgentPrincipal } from "../execution/pipeline/principal.ts";
import type { Store } from "../store/store.ts";
import { isJsonObject } from "../support/json.ts";
import { clip, formatBytes } from "../support/text.ts";
import type { CallEntry } from "./chat.ts";

const MAX_RESULT_BYTES = 48 * 1024;

interface Terms {
  agent: Agent;
  stop: AbortSignal;
  onPrompt: (promptId: string) => void;
}

/** Makes one of the model's calls, on the path that every agent's takes. */
export async function callTool(
  { calls, store }: { calls: AgentCalls; store: Store },
  { toolName: name, input }: { toolName: string; input: unknown },
  { agent, stop, onPrompt }: Terms,
): Promise<NonNullable<CallEntry["result"]>> {
  store.catchUp();
  const principal = createAgentPrincipal(agent, "playground");
  if (!isJsonObject(input)) {
    calls.recordRejection(principal, { name, arguments: {} }, "invalid", "The arguments are not a JSON object");
    return { isError: true, text: "The arguments are not a JSON object. Nothing was sent." };
  }
  let call: CallLifecycle | undefined;
  // Stop ends a waiting call, where an agent that leaves would park it. One that has written runs on to its result.
  const follow = (): void => {
    const promptId = call?.promptId;
    if (promptId) onPrompt(promptId);
    if (!stop.aborted || (call?.hasWritten && !promptId)) return;
    call?.stop(new CallAbortedError("cancelled", "The call was stopped in the Playground."));
  };
  stop.addEventListener("abort", follow);
  try {
    const result = await calls.callAs(
      principal,
      { name, arguments: input },
      { signal: new AbortController().signal, reportProgress: follow, onAttached: (attached) => (call = attached) },
    );
    if (!result) return { isError: true, text: "There is no such tool." };
    const text = clip(result.text, MAX_RESULT_BYTES);
    const cut = text !== result.text && `Only the first ${formatBytes(MAX_RESULT_BYTES)} of the result are given.`;
    return { isError: result.isError, text: [text, cut, result.note].filter(Boolean).join("\n") || "(empty)" };
  } finally {
    stop.removeEventListener("abort", follow);
  }
}
