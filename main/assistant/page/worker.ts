import { serveWorkerMethods } from "../../platform/worker/worker-server.ts";
import { pageText } from "./page-text.ts";

serveWorkerMethods({ pageText });
