// The sandbox process. It has no secrets, files or network, and speaks only to main, over its standard streams.
import { messageSender, receiveMessages } from "./channel.ts";
import { endProcess } from "./end-process.ts";
import { HostedCall } from "./hosted-call.ts";
import type { FromSandbox, ToSandbox } from "./messages.ts";
import { RunnerPool } from "./runner-pool.ts";

type Run = Extract<ToSandbox, { type: "run" }>;

const send = messageSender<FromSandbox>(process.stdout);
const runners = new RunnerPool();
const calls = new Map<number, HostedCall>();
const queued = new Map<number, Run>();
let nextStart: NodeJS.Immediate | undefined;

function handle(message: ToSandbox): void {
  switch (message.type) {
    case "run":
      queued.set(message.call, message);
      return startSoon();
    case "answer":
      return calls.get(message.call)?.answer(message.request, message.json);
    case "cancel":
      if (queued.delete(message.call)) send({ type: "cancelled", call: message.call });
      return calls.get(message.call)?.cancel();
  }
}

/** One start per turn of the event loop. Calls under way then finish first, so a burst needs far fewer isolates. */
function startSoon(): void {
  nextStart ??= setImmediate(() => {
    nextStart = undefined;
    const [run] = queued.values();
    if (!run) return;
    queued.delete(run.call);
    start(run);
    startSoon();
  });
}

function start({ call: id, code, json }: Run): void {
  const runner = runners.take();
  const onReleased = (): void => {
    calls.delete(id);
    runners.giveBack(runner);
  };
  const call = new HostedCall(id, runner, { send, onReleased });
  calls.set(id, call);
  call.start(code, json);
}

setInterval(() => calls.forEach((call) => call.stopIfSpinning()), 1000);
receiveMessages(process.stdin, (message) => handle(message as ToSandbox));

// The pipe closes however main ends.
process.stdin.on("close", endProcess).on("error", endProcess);
process.stdout.on("error", endProcess);
