import type { ToolRuntimes } from "../execution/runtimes/runtime.ts";
import type { DraftBuild } from "../execution/runtimes/runtimes.ts";
import { type CaseOutcome, Expectations } from "./expectations.ts";
import { seenRequestOf } from "./recording.ts";
import { rawReplyOf } from "./replies.ts";
import { runDraft } from "./run-draft.ts";
import type { TestCase } from "./test-case.ts";

export interface Replay extends CaseOutcome {
  expected: TestCase;
  /** The line of the source at which the handler threw. */
  line?: number;
}

/** Replays cases one after another, with no network. */
export async function replayCases(
  runtimes: ToolRuntimes,
  draft: DraftBuild,
  cases: TestCase[],
  signal?: AbortSignal,
): Promise<Replay[]> {
  const replays: Replay[] = [];
  for (const testCase of cases) {
    signal?.throwIfAborted();
    replays.push({ expected: testCase, ...(await replayCase(runtimes, draft, testCase, signal)) });
  }
  return replays;
}

async function replayCase(
  runtimes: ToolRuntimes,
  draft: DraftBuild,
  testCase: TestCase,
  signal: AbortSignal | undefined,
): Promise<Omit<Replay, "expected">> {
  const expectations = new Expectations(testCase);
  const { outcome, journal } = await runDraft(runtimes, draft, {
    mode: "offline",
    arguments: testCase.input,
    signal,
    simulateResponse: (request) => {
      const reply = expectations.replyTo(seenRequestOf(request, draft.connection.settings.base_url), request.effect);
      return reply && rawReplyOf(reply);
    },
  });
  return { ...expectations.outcomeAt({ ...outcome, text: outcome.result.text }), line: journal.line };
}
