import { writeSync } from "node:fs";

/** Ends the sandbox process at once. An ordinary exit could wait for ever on a guest's thread. */
export function endProcess(): void {
  process.kill(process.pid, "SIGKILL");
}

/** Main tells this from a kill by another program by the words that V8 also prints. */
export function endProcessOutOfMemory(): void {
  try {
    writeSync(2, "The sandbox is out of memory.\n");
  } finally {
    endProcess();
  }
}
