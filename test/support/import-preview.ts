import { onTestFinished } from "vitest";
import { apiRouter } from "../../main/api/router.ts";

/** The last step of a directory's import preview, which stays open for the test. */
export async function previewImport({ core, service }, path) {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  const ui = apiRouter.createCaller({ core, service, shell: { kind: "desktop" } }, { signal: controller.signal });
  const steps = (await ui.folders.preview({ path }))[Symbol.asyncIterator]();
  for (;;) {
    const { value } = await steps.next();
    if (!("checked" in value)) return value;
  }
}
