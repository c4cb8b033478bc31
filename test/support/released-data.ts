import { readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { ROOT } from "./command.ts";
import { makeTempDir } from "./files.ts";
import { Toolbooth } from "./toolbooth.ts";

export function readDump(dump) {
  return readFileSync(join(ROOT, "test", "integration", "released-data", dump), "utf8");
}

/** Loads `dump` into a new database at `path`, with no migration. */
export function loadDump(dump, path = ":memory:") {
  // A dump writes the definition of the search index straight into the schema.
  return new Sqlite(path).unsafeMode().exec(readDump(dump));
}

/** Starts the app on a dump of a data directory that a released version wrote, with the tests' passphrase. */
export function openReleasedData(dump) {
  const dataDir = makeTempDir();
  loadDump(dump, join(dataDir, "toolbooth.db")).close();
  return Toolbooth.start(dataDir);
}
