import * as fc from "fast-check";
import { expect, test } from "vitest";
import { refusedArgument } from "../../main/desktop/switches.ts";

const HARMLESS = ["--hidden", "--demo", "--ozone-platform=wayland", "--password-store=kwallet6", "--updated"];
const DEBUGGING = ["inspect", "inspect-brk", "remote-debugging-port", "js-flags", "log-net-log", "renderer-cmd-prefix"];

test("the packaged app takes the switches that a desktop starts it with", () => {
  expect([refusedArgument([]), refusedArgument(HARMLESS)]).toEqual([undefined, undefined]);
});

test("a debugging switch is refused however Chromium lets it be spelt, and its value is not repeated", async () => {
  const name = fc
    .tuple(fc.constantFrom("--", "-", "/", " --"), fc.mixedCase(fc.constantFrom(...DEBUGGING)))
    .map((parts) => parts.join(""));
  const value = fc.oneof(
    fc.constantFrom("", "=--hidden"),
    fc.string().map((text) => `=${text}`),
  );
  await fc.assert(
    fc.property(fc.subarray(HARMLESS), name, value, fc.subarray(HARMLESS), (before, flag, suffix, after) => {
      expect(refusedArgument([...before, flag + suffix, ...after])).toBe(flag);
    }),
  );
});
