import { configDefaults, defineConfig } from "vitest/config";
import { skipReporter } from "../support/skip-reporter.ts";

export default defineConfig({
  test: {
    include: ["test/package/*.test.ts"],
    reporters: [...configDefaults.reporters, skipReporter],
    fileParallelism: false,
    // Packing and installing can download a good deal.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 50 } },
  },
});
