const KiB = 1024;
const MiB = 1024 * KiB;

/** The limits that both sides of the sandbox know. Main counts for itself whatever it can see. */
export const SANDBOX_LIMITS = {
  memoryMiB: 128,
  /** Main's deadline stands still while a call waits for a person, so this stops a handler that spins meanwhile. */
  busySeconds: 65,
  requests: 10,
  resultBytes: MiB,
  /** Room for the largest allowed body, URL and headers, however they are escaped. */
  requestLength: 2 * MiB,
  consoleLines: 200,
  textLength: 2 * KiB,
} as const;

/** The name under which a tool's code appears in stack traces. */
export const TOOL_FILENAME = "tool.js";
