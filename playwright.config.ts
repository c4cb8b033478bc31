import { defineConfig } from "@playwright/test";
import { chooseWindows } from "./test/e2e/support/choose-windows.ts";
import { WORKER_COUNT } from "./test/support/worker-count.ts";

const windows = chooseWindows();

// A test runs once: in Electron if there is one, else in Chromium. @electron and @browser mark a test of something that
// only that window has, and @both a test of something that each implements in its own way.
const TEST_FILTERS = {
  electron: { grepInvert: /@browser/ },
  browser: windows.includes("electron") ? { grep: /@browser|@both/ } : { grepInvert: /@electron/ },
};

export default defineConfig({
  testDir: "test/e2e",
  globalSetup: ["./test/support/global-setup.ts", "./test/e2e/support/keyring-setup.ts"],
  timeout: 180_000,
  expect: { timeout: 30_000 },
  fullyParallel: true,
  workers: WORKER_COUNT,
  forbidOnly: true,
  reporter: [["list"], ["./test/e2e/support/skip-reporter.ts"]],
  projects: windows.map((name) => ({ name, ...TEST_FILTERS[name] })),
});
