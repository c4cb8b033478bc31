// Measures through the public interfaces, with every safeguard on. docs/speed.md has the method and the figures.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { writeFiles } from "../support/files.ts";
import { largeApiDocument } from "./api-document.ts";
import { benchCalls, benchMemory, benchScale, benchSizes, benchStart, KINDS } from "./calls.ts";
import { benchDesktop } from "./desktop.ts";
import { benchLog } from "./log.ts";
import { Rig } from "./rig.ts";

await using rig = await Rig.start();

async function whileServing(bench) {
  const app = await rig.serve(await rig.prepare({ withUpstream: true }));
  await bench(app);
  await app.stop();
}

const PARTS = {
  code: () => whileServing((app) => benchCalls(rig, app, KINDS.code)),
  http: () => whileServing((app) => benchCalls(rig, app, KINDS.http)),
  upstream: () => whileServing((app) => benchCalls(rig, app, KINDS.upstream)),
  sizes: () => whileServing((app) => benchSizes(rig, app)),
  start: () => benchStart(rig),
  memory: () => benchMemory(rig),
  log: () => benchLog(rig),
  scale: () => benchScale(rig),
  import: () => {
    const dir = writeFiles(rig.tempDir(), { "generated.json": largeApiDocument() });
    return once(fork(join(import.meta.dirname, "import.ts"), [join(dir, "generated.json")]), "exit");
  },
  desktop: () => benchDesktop(rig, ["calls"]),
  launch: () => benchDesktop(rig, ["launch"]),
  window: () => benchDesktop(rig, ["window"]),
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) await PARTS[name]();
