import * as fc from "fast-check";

// Seeded, so that a failure can be repeated. Set TOOLBOOTH_TEST_SEED to search elsewhere.
fc.configureGlobal({ seed: Number(process.env.TOOLBOOTH_TEST_SEED ?? 7823), numRuns: 1000 });
