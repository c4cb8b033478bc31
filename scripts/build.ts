// Builds everything under dist/. A part whose inputs and outputs have not changed since its last build is skipped.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildPart, getStampName } from "./build/build-part.ts";
import { createNotices } from "./build/notices.ts";
import { MAIN, RENDERER, SANDBOX } from "./build/parts.ts";

const PARTS = [MAIN, SANDBOX, RENDERER];
const NOTICES_NAME = "THIRD-PARTY-NOTICES.txt";

// Under any other value, such as a test runner's, Vite would bundle React's development build.
process.env.NODE_ENV = "production";
const projectDirectory = dirname(import.meta.dirname);
const outputDirectory = join(projectDirectory, "dist");
process.chdir(projectDirectory);

mkdirSync(outputDirectory, { recursive: true });
const expectedNames = new Set([NOTICES_NAME, ...PARTS.flatMap((part) => [getStampName(part), ...part.outputNames])]);
for (const name of readdirSync(outputDirectory))
  if (!expectedNames.has(name)) rmSync(join(outputDirectory, name), { recursive: true, force: true });

const packages = await Promise.all(
  PARTS.map((part) =>
    buildPart(part, { projectDirectory, outputDirectory }, () => console.log(`Building ${part.name}…`)),
  ),
);
writeFileSync(join(outputDirectory, NOTICES_NAME), createNotices(packages.flat()));
