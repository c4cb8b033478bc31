import type { DraftEvent, Proposal } from "../../../main/assistant/drafting.ts";
import { client, type Inputs } from "../../api/client.ts";
import { useWindowState } from "../../api/window-state.ts";
import { formatCount } from "../../ui/format.ts";

export interface Drafting {
  /** What has happened so far. The last is under way for as long as there is a `cancel`. */
  steps: string[];
  /** What the model has written of its newest reply, until that yields a draft. */
  text: string;
  proposal: Proposal | null;
  /** The text of the tool that the proposal was made from, if it revises one. */
  basis?: string;
  error: Error | null;
  cancel: (() => void) | null;
}

const BLANK: Drafting = { steps: [], text: "", proposal: null, error: null, cancel: null };

/** A reload ends the subscription, so it restores only the latest draft. */
const omitProgress = ({ proposal, basis }: Drafting): Drafting => ({ ...BLANK, proposal, basis });

interface Controls {
  start: (request: Inputs["assistant"]["draft"], basis: string | undefined, onDone: () => void) => void;
  discard: () => void;
}

/** It goes on while the person is on another screen. An earlier draft stays until there is a new one. */
export function useDrafting(key: string): Drafting & Controls {
  const [drafting, update] = useWindowState(`drafting ${key}`, BLANK, omitProgress);
  const start: Controls["start"] = (request, basis, onDone) => {
    const end = (changes: (now: Drafting) => Partial<Drafting>): void => {
      subscription.unsubscribe();
      update((now) => ({ ...now, ...changes(now), cancel: null }));
    };
    const subscription = client.assistant.draft.subscribe(request, {
      onData: (event) => {
        if (event.type !== "done") return update((now) => ({ ...now, ...changesFor(event, now, basis) }));
        end(() => ({}));
        onDone();
      },
      onError: (error) => end(() => ({ error })),
    });
    const cancel = (): void => end(({ steps }) => ({ text: "", steps: [...steps, "Cancelled"] }));
    update((now) => ({ ...BLANK, proposal: now.proposal, basis: now.basis, cancel }));
  };
  return { ...drafting, start, discard: () => update(() => BLANK) };
}

function changesFor(
  event: Exclude<DraftEvent, { type: "done" }>,
  { steps, text, proposal }: Drafting,
  basis: string | undefined,
): Partial<Drafting> {
  switch (event.type) {
    case "reading":
      return { steps: [...steps, "Reading the page"] };
    case "read": {
      const part = event.isExcerpt ? "the parts of a long page that best match the request" : "the page";
      return { steps: [...steps.slice(0, -1), `Read ${part}: ${formatCount(event.length, "character")}`] };
    }
    case "asking": {
      const problems = formatCount(proposal?.problems.length ?? 0, "problem");
      const repair = `Validate found ${problems}. Repair ${event.repair} of at most ${event.maxRepairs}`;
      return { steps: [...steps, event.repair === 0 ? "Drafting" : repair] };
    }
    case "busy":
      return { steps: [...steps, `The model is busy. Trying again in ${event.seconds} s`] };
    case "text":
      return { text: text + event.text };
    case "draft":
      return { text: "", proposal: event.proposal, basis };
  }
}
