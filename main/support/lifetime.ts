import type { ChildProcess } from "node:child_process";
import { once } from "node:events";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Passes stop signals on to a child, and resolves to its exit code. The child must have an IPC channel. */
export async function tieToThisProcess(child: ChildProcess): Promise<number> {
  const pass = (signal: NodeJS.Signals): void => void child.kill(signal);
  for (const signal of STOP_SIGNALS) process.on(signal, pass);
  try {
    const [code] = await once(child, "exit");
    return typeof code === "number" ? code : 1;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, pass);
  }
}

/** Calls `stop` when the user asks, or when the process that launched this one has gone, however it went. */
export function onStopRequest(stop: () => void): void {
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  process.on("disconnect", stop);
  process.channel?.unref();
}
