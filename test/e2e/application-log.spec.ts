import { existsSync, readFileSync } from "node:fs";
import { once } from "node:events";
import { getLogFilePath } from "../../main/platform/log/log-file.ts";
import { expect, test } from "./support/fixtures.ts";
import { evaluateInMain } from "./support/windows.ts";

function readLog({ dataDir }) {
  const path = getLogFilePath(dataDir);
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

test("an uncaught error in the page is logged", async ({ app }) => {
  const page = await app.open();
  await page.evaluate(() => reportError(new TypeError("Page failure")));
  await expect.poll(() => readLog(app)).toMatch(/Uncaught error in the window.*Page failure/);
  expect(app.consoleErrors.splice(0)).toEqual([expect.stringContaining("Page failure")]);
});

test("the desktop app logs and shows an uncaught exception, and exits", { tag: "@electron" }, async ({ app }) => {
  await app.open();
  const { electron } = app.window;
  const child = electron.process();
  let stdout = "";
  child.stdout.on("data", (chunk) => (stdout += chunk));
  const closed = once(child, "close");
  await evaluateInMain(electron, ({ dialog }) => {
    // A native dialog cannot be dismissed from a test.
    dialog.showErrorBox = (_title, content) => console.log(content);
    setTimeout(() => {
      throw new Error("Main failure");
    });
  });
  expect(await closed).toEqual([1, null]);
  expect(stdout).toContain(`Main failure\n\nSee ${getLogFilePath(app.dataDir)}`);
  expect(readLog(app)).toMatch(/"FATAL".*"desktop".*Main failure/);
});
