#!/usr/bin/env node
// What npm links as `toolbooth`. It is not built, so that it can report a missing build or an old Node.
import { existsSync } from "node:fs";
import "./check-node.cjs";

const cliUrl = new URL("../dist/main/cli.js", import.meta.url);

// Node's default handler would let any program of this user open a debugger on the unlocked vault.
process.on("SIGUSR1", () => undefined);

if (existsSync(cliUrl)) {
  // No top-level await: an old Node would report it as a syntax error before the version check runs.
  void import(cliUrl.href);
} else {
  console.error(
    "This copy of Toolbooth was not built, because npm's scripts were turned off.\n" +
      "From git, install it again with --ignore-scripts=false. Make a tarball with npm run package:npm.",
  );
  process.exitCode = 1;
}
