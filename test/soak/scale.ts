/** `npm run soak` runs these tests at full size. `npm test` runs their short, seeded form. */
export const IS_FULL = import.meta.env.MODE === "soak";

export const TIME_LIMIT_MS = (IS_FULL ? 25 : 4) * 60_000;

export function seededRandom(seed = Number(process.env.TOOLBOOTH_TEST_SEED ?? 7823)) {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}
