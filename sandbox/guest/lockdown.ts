/** Ways to run text as code, to keep time, to act after a call has ended, or to hold uncounted memory. */
const REMOVED_GLOBALS = ["eval", "WebAssembly", "SharedArrayBuffer", "Atomics", "FinalizationRegistry"];

/** Prepares a fresh context before any of a tool's code runs in it. */
export function lockDown(): void {
  for (const name of REMOVED_GLOBALS) Reflect.deleteProperty(globalThis, name);
  // The isolate's memory limit does not see a buffer grow.
  Reflect.deleteProperty(ArrayBuffer.prototype, "resize");
  disableFunctionConstructors();
  // Contexts are never reused, so this guards only the call itself: `target[key][field] = value`
  // with an agent's keys fails on the spot instead of changing every object in the handler.
  Object.preventExtensions(Object.prototype);
}

function disableFunctionConstructors(): void {
  function refuse(): never {
    throw new EvalError("Tools cannot run text as code.");
  }
  refuse.prototype = Function.prototype;
  for (const example of [
    function (): void {},
    async function (): Promise<void> {},
    function* (): Generator {},
    async function* (): AsyncGenerator {},
  ]) {
    Object.defineProperty(Object.getPrototypeOf(example), "constructor", { value: refuse });
  }
  Object.defineProperty(globalThis, "Function", { value: refuse });
}
