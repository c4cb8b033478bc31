import { serveWorkerMethods } from "../platform/worker/worker-server.ts";
import { ImportJob } from "./import-job.ts";

serveWorkerMethods(new ImportJob());
