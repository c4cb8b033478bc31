import { execFileSync } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import { join } from "node:path";
import { ROOT } from "./command.ts";

function buildDist() {
  execFileSync(process.execPath, [join(ROOT, "scripts", "build.ts")], { cwd: ROOT, stdio: "inherit" });
}

/** The global setup of vitest and Playwright. Tests run commands, workers and sandboxes from `dist/`, so it builds that. */
export default function setUpTestRun(project) {
  buildDist();
  // vitest's watch mode.
  project.onTestsRerun?.(buildDist);
  // Sandbox processes run at this priority. With every core busy, test processes at a higher one would starve them.
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  // Inherited by every process that a test starts, so that V8 compiles TypeScript and `dist/` once.
  process.env.NODE_COMPILE_CACHE ??= join(ROOT, "node_modules", ".cache", "node-compile-cache");
}
