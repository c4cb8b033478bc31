import { availableParallelism } from "node:os";

/** One more than the core count, since tests also wait for timers and sockets. Each worker starts several processes. */
export const WORKER_COUNT = Math.min(availableParallelism() + 1, 8);
