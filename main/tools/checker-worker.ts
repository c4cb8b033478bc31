import { workerData } from "node:worker_threads";
import { serveWorkerMethods } from "../platform/worker/worker-server.ts";
import type { CheckerMethods } from "./checker-thread.ts";

// Only a code tool needs TypeScript, which is slow to load.
const check =
  workerData === "http"
    ? (await import("./http/check-file.ts")).checkFile
    : (await import("./code/checker/check-source.ts")).checkSource;

serveWorkerMethods({ check } satisfies CheckerMethods);
