import { messageSender, receiveMessages } from "../../sandbox/channel.ts";
import { SANDBOX_LIMITS } from "../../sandbox/limits.ts";
import { type FromSandbox, fromSandboxSchema, type ToSandbox } from "../../sandbox/messages.ts";
import { logWarning } from "../platform/logger.ts";
import { launchSandbox, type SandboxChild } from "./launch.ts";

/** A guest that outlasts its cancellation by this long is stuck inside V8, and takes its process with it. */
const CANCEL_GRACE_MS = 3000;

const STDERR_LENGTH = 4000;
/** What V8 and the sandbox itself print before they abort for lack of memory. */
const OUT_OF_MEMORY = /out of memory|invalid size error|allocation failed/i;
const EXTERNAL_SIGNALS = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"];

/** Why a sandbox process ended. `detail` is its signal or exit code. */
export type SandboxExit =
  { cause: "out-of-memory" | "unresponsive" | "protocol" | "closed" } | { cause: "killed" | "crashed"; detail: string };

export interface SandboxJob {
  code: string;
  input: string;
  signal: AbortSignal;
  /** Takes the options and gives an `Answer`, both as JSON text. It never rejects. */
  onRequest: (options: string) => Promise<string>;
  onLog: (text: string) => void;
}

export type SandboxOutcome =
  | { type: "returned"; json: string }
  | { type: "threw"; message: string; stack: string }
  | { type: "cancelled" }
  | { type: "crashed"; exit: SandboxExit };

interface RunningJob {
  job: SandboxJob;
  messageCount: number;
  settle: (outcome: SandboxOutcome) => void;
  killTimer?: NodeJS.Timeout;
}

/** The most that a guest which follows the rules can say in one call: one too many of each, and its ending. */
const MAX_MESSAGES = SANDBOX_LIMITS.requests + SANDBOX_LIMITS.consoleLines + 3;

/** Main's side of one sandbox process. Any breach of the protocol kills it. */
export class SandboxProcess {
  readonly #child: SandboxChild = launchSandbox();
  readonly #send = messageSender<ToSandbox>(this.#child.stdin);
  readonly #running = new Map<number, RunningJob>();
  #lastCall = 0;
  #exit: SandboxExit | undefined;
  #stderr = "";

  constructor() {
    const { stdin, stdout, stderr } = this.#child;
    // Unlike `exit`, `close` comes after the last of stderr.
    this.#child.on("close", (code, signal) => this.stop(this.#classifyExit(code, signal)));
    this.#child.on("error", ({ message }) => this.stop({ cause: "crashed", detail: message }));
    // Nearly always the process has ended already, and `close` then gives its own cause.
    stdin.on("error", () => this.#child.kill("SIGKILL"));
    stdout.on("error", () => this.stop({ cause: "protocol" }));
    stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (this.#stderr = (this.#stderr + text).slice(0, STDERR_LENGTH)));
    receiveMessages(stdout, (message) => this.#receive(fromSandboxSchema.parse(message)));
  }

  get isAlive(): boolean {
    const { killed, exitCode, signalCode } = this.#child;
    return !this.#exit && !killed && exitCode === null && signalCode === null;
  }

  run(job: SandboxJob): Promise<SandboxOutcome> {
    // Either can happen between a job's admission and its start.
    if (job.signal.aborted) return Promise.resolve({ type: "cancelled" });
    if (this.#exit) return Promise.resolve({ type: "crashed", exit: this.#exit });
    const call = (this.#lastCall += 1);
    const { promise, resolve } = Promise.withResolvers<SandboxOutcome>();
    const cancel = (): void => {
      this.#send({ type: "cancel", call });
      running.killTimer = setTimeout(() => this.stop({ cause: "unresponsive" }), CANCEL_GRACE_MS);
      resolve({ type: "cancelled" });
    };
    const settle = (outcome: SandboxOutcome): void => {
      this.#running.delete(call);
      job.signal.removeEventListener("abort", cancel);
      clearTimeout(running.killTimer);
      resolve(outcome);
    };
    const running: RunningJob = { job, messageCount: 0, settle };
    this.#running.set(call, running);
    job.signal.addEventListener("abort", cancel);
    this.#send({ type: "run", call, code: job.code, json: job.input });
    return promise;
  }

  /** The first cause stays. */
  stop(exit: SandboxExit = { cause: "closed" }): void {
    if (this.#exit) return;
    this.#exit = exit;
    this.#child.kill("SIGKILL");
    if (exit.cause !== "closed") logWarning("A sandbox process ended.", { ...exit, stderr: this.#stderr });
    for (const { settle } of this.#running.values()) settle({ type: "crashed", exit });
  }

  #classifyExit(code: number | null, signal: NodeJS.Signals | null): SandboxExit {
    if (OUT_OF_MEMORY.test(this.#stderr)) return { cause: "out-of-memory" };
    const isKilled = signal !== null && EXTERNAL_SIGNALS.includes(signal);
    return { cause: isKilled ? "killed" : "crashed", detail: signal ?? `exit code ${code}` };
  }

  #receive(message: FromSandbox): void {
    const running = this.#running.get(message.call);
    if (!running || (running.messageCount += 1) > MAX_MESSAGES) throw new Error("The sandbox broke its protocol.");
    const { job } = running;
    if (message.type !== "request" && message.type !== "log") return running.settle(message);
    if (job.signal.aborted) return;
    if (message.type === "log") return job.onLog(message.text);
    const { call, request } = message;
    void job.onRequest(message.options).then((json) => {
      if (this.#running.has(call)) this.#send({ type: "answer", call, request, json });
    });
  }
}
