import { messageOf } from "../support/refusal.ts";
import { redactText } from "./log/redaction.ts";
import { logError, writeLogEntry } from "./logger.ts";

/**
 * Logs an uncaught exception or unhandled rejection, prints it on stderr, and ends the process, whose state is unknown.
 * `exit` receives the masked message, and must end the process.
 */
export function exitOnUncaughtError(exit: (message: string) => void = () => process.exit(1)): void {
  // Node raises an unhandled rejection here too, unless `logUnhandledRejections` was called.
  process.on("uncaughtException", (error: unknown, origin) => {
    writeLogEntry({ level: "fatal", message: "Exiting after an uncaught error.", properties: { origin, error } });
    const message = redactText(messageOf(error));
    console.error("Toolbooth failed: %s", message);
    exit(message);
  });
}

/** For a process that serves agents: a rejection in one request must not end all other calls. */
export function logUnhandledRejections(): void {
  process.on("unhandledRejection", (error) => logError("Unhandled promise rejection.", error));
}
