import { unescape } from "node:querystring";
import { fetchDocument } from "../../egress/fetch-document.ts";
import type { Route } from "../../egress/policy.ts";
import { WorkerClient, WorkerLimitError } from "../../platform/worker/worker-client.ts";
import { builtPath } from "../../support/installation.ts";
import { messageOf, refuseField } from "../../support/refusal.ts";
import type { PageJob, PageText, pageText } from "./page-text.ts";

const MAX_PAGE_BYTES = 20 * 2 ** 20;
const TIMEOUT_MS = 30_000;
const PASTE_INSTEAD = "Paste the part that matters into the description instead.";

/** Fetches documentation, and gives what the model should read of it. Every fault is the `url` field's. */
export async function readPage(url: string, focus: string, route: Route, signal: AbortSignal): Promise<PageText> {
  const { text, contentType } = await fetchDocument(url, { route, maxBytes: MAX_PAGE_BYTES, signal }).catch(
    (error: unknown) => refuseField("url", messageOf(error)),
  );
  if (text.startsWith("%PDF") || text.slice(0, 1024).includes("\0")) {
    refuseField("url", `This is a PDF or another file that is not text. ${PASTE_INSTEAD}`);
  }
  const fragment = unescape(/#(.*)/.exec(url)?.[1] ?? "");
  const page = await extractTextInWorker({ text, contentType, fragment, focus }, signal);
  if (page.text === "")
    refuseField("url", `The page has no text, or shows it only by running scripts. ${PASTE_INSTEAD}`);
  return page;
}

/** Parsing a large page takes seconds, during which no call would be answered. */
async function extractTextInWorker(job: PageJob, signal: AbortSignal): Promise<PageText> {
  const worker = new WorkerClient<{ pageText: typeof pageText }>({
    scriptPath: builtPath("main", "page-reader.js"),
    maxHeapMiB: 1024,
    timeoutMs: TIMEOUT_MS,
  });
  try {
    return await worker.call("pageText", [job], signal);
  } catch (error) {
    if (!(error instanceof WorkerLimitError)) throw error;
    return refuseField("url", `The page takes too much time or memory to read. ${PASTE_INSTEAD}`);
  } finally {
    await worker.close();
  }
}
