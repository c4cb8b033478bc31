/** A vitest reporter that fails a run with skipped tests where TOOLBOOTH_TEST_NO_SKIPS is set. */
export const skipReporter = {
  onTestRunEnd(testModules) {
    if (!process.env.TOOLBOOTH_TEST_NO_SKIPS) return;
    for (const { fullName } of testModules.flatMap(({ children }) => [...children.allTests("skipped")])) {
      console.error(`Skipped although TOOLBOOTH_TEST_NO_SKIPS is set: ${fullName}`);
      process.exitCode = 1;
    }
  },
};
