/** The abort reason of a request whose client has gone without cancelling it. */
export const DISCONNECTED = new DOMException("The client has disconnected.", "AbortError");

/** Settles as `promise` does, or rejects as soon as `signal` aborts. The work behind it goes on. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    if (signal.aborted) abort();
    void promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
