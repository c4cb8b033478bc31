import { client } from "./client.ts";

/** Sends an error of the page to the application log. */
export function logRendererError(error: unknown): void {
  // Monaco reports each operation that it cancels as an error.
  if (!(error instanceof Error) || error.name === "Canceled") return;
  const { name, message, stack = "" } = error;
  // Before sign-in the request is refused, and the error is left to the browser's console.
  client.session.logError.mutate({ name, message, stack }).catch(() => undefined);
}

export function logUncaughtErrors(): void {
  window.addEventListener("error", (event) => logRendererError(event.error));
  window.addEventListener("unhandledrejection", (event) => logRendererError(event.reason));
}
