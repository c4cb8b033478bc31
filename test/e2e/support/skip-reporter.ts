/** Says why tests were skipped, and fails the run for it where TOOLBOOTH_TEST_NO_SKIPS is set. */
export default class SkipReporter {
  reasons = [];

  onTestEnd(test, result) {
    if (result.status !== "skipped") return;
    this.reasons.push(test.annotations.find(({ type }) => type === "skip")?.description ?? "No reason was given.");
  }

  async onEnd() {
    for (const [reason, all] of Map.groupBy(this.reasons, (each) => each)) {
      console.log(`Skipped ${all.length} window test(s): ${reason}`);
    }
    return this.reasons.length > 0 && process.env.TOOLBOOTH_TEST_NO_SKIPS ? { status: "failed" } : undefined;
  }
}
