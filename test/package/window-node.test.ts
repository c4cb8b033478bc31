import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findElectron } from "../e2e/support/choose-windows.ts";
import { ROOT, TOOLBOOTH } from "../support/command.ts";
import { makeTempDir, removeDir } from "../support/files.ts";
import { sandboxesOf } from "../support/processes.ts";
import { expectMainJob, start } from "./programs.ts";

const work = makeTempDir();
afterAll(() => removeDir(work));

test("a window that the command starts runs sandboxes on the command's Node, with none on PATH", async () => {
  const demo = start(process.execPath, [TOOLBOOTH, "demo"], work, { PATH: work });
  await expectMainJob(demo);
  expect(demo.output).not.toContain("instead");
  expect(sandboxesOf(demo.child.pid)[0].command.split(" --")[0]).toBe(process.execPath);
});

test("a window whose --node-path is missing names it, and opens no database", async () => {
  const nodePath = join(work, "missing-node");
  const app = start(findElectron(), [ROOT, `--node-path=${nodePath}`], work, { TOOLBOOTH_DATA_DIR: work });
  try {
    await expect.poll(() => app.output).toContain(`Node.js could not be started as "${nodePath}".`);
    expect(existsSync(join(work, "toolbooth.db"))).toBe(false);
  } finally {
    // Its error dialog blocks the main thread.
    app.child.kill("SIGKILL");
  }
});
