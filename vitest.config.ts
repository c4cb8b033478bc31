import { globSync, readFileSync } from "node:fs";
import { configDefaults, defineConfig } from "vitest/config";
import { skipReporter } from "./test/support/skip-reporter.ts";
import { WORKER_COUNT } from "./test/support/worker-count.ts";

const TEST_FILES = "test/{unit,integration,soak}/**/*.test.ts";

/** A file that mocks a module, or imports the logger or the worker threads, depends on the state of its process. */
const ISOLATED_FILES = globSync(TEST_FILES, { cwd: import.meta.dirname })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) =>
    /vi\.mock\(|platform\/(?:log|worker)|CheckerThread/.test(readFileSync(`${import.meta.dirname}/${path}`, "utf8")),
  );

const COMMON_OPTIONS = {
  maxWorkers: WORKER_COUNT,
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { requireAssertions: true, poll: { timeout: 30_000, interval: 10 } },
  unstubEnvs: true,
};

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    reporters: [...configDefaults.reporters, skipReporter],
    projects: [
      {
        // These files share a worker process, with its loaded modules and its checker threads.
        extends: false,
        test: {
          ...COMMON_OPTIONS,
          name: "shared",
          include: [TEST_FILES],
          exclude: ISOLATED_FILES,
          isolate: false,
          setupFiles: ["test/support/seed.ts", "test/support/shared-checkers.ts"],
        },
      },
      {
        extends: false,
        test: { ...COMMON_OPTIONS, name: "isolated", include: ISOLATED_FILES, setupFiles: ["test/support/seed.ts"] },
      },
    ],
  },
});
