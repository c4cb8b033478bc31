import { logError } from "../platform/logger.ts";
import { type SandboxJob, type SandboxOutcome, SandboxProcess } from "./sandbox-process.ts";

const MAX_PROCESSES = 16;
const MAX_CALLS_PER_PROCESS = 32;
/** Room that is kept for callers with nothing running there, so that one's slow calls cannot shut the others out. */
const RESERVED_CALLS = 8;
const STOP_IDLE_AFTER_MS = 60_000;

/** Whether a call is waiting for a person. It then takes no room from those that run. */
interface Pause {
  readonly isPaused: boolean;
  onPause: (() => void) | undefined;
}

/** Whose code a job is, which decides the process that it may share, and its turn. */
export interface Placement {
  pause: Pause;
  callerId: string;
  connectionId: string;
  /** Null for text that is not published. */
  revisionKey: string | null;
}

interface Lane {
  name: string;
  process: SandboxProcess;
  calls: Set<Placement>;
  /** It takes no more calls, because a connection with no process is waiting for one. */
  isDraining: boolean;
  idleTimer?: NodeJS.Timeout;
}

interface Waiter {
  placement: Placement;
  /** With null if it is not to run after all. */
  admit: (lane: Lane | null) => void;
  fail: (error: unknown) => void;
}

/**
 * Starts and supervises the sandbox processes. Each serves one connection, so a crash or an escape stays there.
 * Drafts, and revisions that were running when a process died, each get a process apart from the rest.
 */
export class Sandboxes {
  readonly #lanes = new Map<string, Lane>();
  readonly #suspects = new Set<string>();
  /** By caller. The one that was served last comes last, so callers take turns. */
  readonly #queues = new Map<string, Set<Waiter>>();
  #spare: SandboxProcess | undefined;
  #isClosed = false;

  /** Starts the process that the next connection will use, so that its first call does not wait for one. */
  warmUp(): void {
    try {
      if (!this.#isClosed && !this.#spare?.isAlive) this.#spare = new SandboxProcess();
    } catch (error) {
      // The call that needs it tries again, and reports why it cannot start.
      logError("Could not start a standby sandbox.", error);
    }
  }

  async run(placement: Placement, job: SandboxJob): Promise<SandboxOutcome> {
    if (job.signal.aborted || this.#isClosed) return { type: "cancelled" };
    const lane =
      (this.#queues.size === 0 && this.#enter(placement)) || (await this.#waitForRoom(placement, job.signal));
    if (!lane) return { type: "cancelled" };
    placement.pause.onPause = (): void => this.#admitQueued();
    const outcome = await lane.process.run(job);
    if (outcome.type === "crashed" && outcome.exit.cause !== "killed" && placement.revisionKey !== null)
      this.#suspects.add(placement.revisionKey);
    this.#leave(lane, placement);
    return outcome;
  }

  close(): void {
    this.#isClosed = true;
    this.#spare?.stop();
    for (const queue of this.#queues.values()) for (const waiter of queue) waiter.admit(null);
    for (const lane of this.#lanes.values()) this.#stopLane(lane);
  }

  /** Takes a place in the job's lane, if there is one. */
  #enter(placement: Placement): Lane | undefined {
    const lane = this.#laneFor(this.#laneNameFor(placement));
    if (!lane || lane.isDraining) return undefined;
    const running = runningIn(lane);
    const isNewcomer = (): boolean => !running.some(({ callerId }) => callerId === placement.callerId);
    const room = MAX_CALLS_PER_PROCESS - running.length;
    if (room <= 0 && (room + RESERVED_CALLS <= 0 || !isNewcomer())) return undefined;
    clearTimeout(lane.idleTimer);
    lane.calls.add(placement);
    return lane;
  }

  #leave(lane: Lane, placement: Placement): void {
    lane.calls.delete(placement);
    if (lane.calls.size === 0 && this.#lanes.get(lane.name) === lane) {
      lane.idleTimer = setTimeout(() => this.#stopLane(lane), STOP_IDLE_AFTER_MS);
    }
    this.#admitQueued();
    if (!this.#spare) setImmediate(() => this.warmUp());
  }

  #waitForRoom(placement: Placement, signal: AbortSignal): Promise<Lane | null> {
    const { promise, resolve, reject } = Promise.withResolvers<Lane | null>();
    const queue = this.#queues.get(placement.callerId) ?? new Set();
    const leavingThen =
      <T>(settle: (value: T) => void) =>
      (value: T): void => {
        signal.removeEventListener("abort", giveUp);
        queue.delete(waiter);
        if (queue.size === 0) this.#queues.delete(placement.callerId);
        settle(value);
      };
    const waiter: Waiter = { placement, admit: leavingThen(resolve), fail: leavingThen(reject) };
    const giveUp = (): void => waiter.admit(null);
    signal.addEventListener("abort", giveUp);
    this.#queues.set(placement.callerId, queue.add(waiter));
    this.#admitQueued();
    return promise;
  }

  #admitQueued(): void {
    for (const lane of this.#lanes.values()) lane.isDraining &&= this.#isAnyWithoutLane();
    // A caller that is put last is visited again.
    for (const [callerId, queue] of this.#queues) {
      if (queue.values().some((waiter) => this.#tryToAdmit(waiter)) && this.#queues.delete(callerId)) {
        this.#queues.set(callerId, queue);
      }
    }
  }

  #tryToAdmit({ placement, admit, fail }: Waiter): boolean {
    try {
      const lane = this.#enter(placement);
      if (lane) admit(lane);
      return lane !== undefined;
    } catch (error) {
      fail(error);
      return true;
    }
  }

  #isAnyWithoutLane(): boolean {
    const waiters = this.#queues.values().flatMap((queue) => queue);
    return waiters.some(({ placement }) => !this.#lanes.has(this.#laneNameFor(placement)));
  }

  #laneNameFor({ connectionId, revisionKey }: Placement): string {
    if (revisionKey === null) return `${connectionId} drafts`;
    return this.#suspects.has(revisionKey) ? `${connectionId} suspects` : connectionId;
  }

  #laneFor(name: string): Lane | undefined {
    const existing = this.#lanes.get(name);
    if (existing?.process.isAlive) return existing;
    if (existing) this.#stopLane(existing);

    const counted = [...this.#lanes.values()].filter((lane) => lane.calls.size === 0 || runningIn(lane).length > 0);
    if (counted.length >= MAX_PROCESSES) {
      const quietest = counted.reduce((a, b) => (b.calls.size < a.calls.size ? b : a));
      if (quietest.calls.size > 0) {
        quietest.isDraining ||= !counted.some(({ isDraining }) => isDraining);
        return undefined;
      }
      this.#stopLane(quietest);
    }
    const process = this.#spare?.isAlive ? this.#spare : new SandboxProcess();
    const lane = { name, process, calls: new Set<Placement>(), isDraining: false };
    this.#spare = undefined;
    this.#lanes.set(name, lane);
    return lane;
  }

  #stopLane(lane: Lane): void {
    this.#lanes.delete(lane.name);
    clearTimeout(lane.idleTimer);
    // One that is already ending reports its own cause to its calls.
    if (lane.process.isAlive) lane.process.stop();
  }
}

function runningIn({ calls }: Lane): Placement[] {
  return [...calls].filter(({ pause }) => !pause.isPaused);
}
