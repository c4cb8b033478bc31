import { execFile } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { getLogFilePath } from "../../../main/platform/log/log-file.ts";
import { logError, logWarning } from "../../../main/platform/logger.ts";
import { json, startFakeApi } from "../../fakes/api.ts";
import { skipAhead, until } from "../../support/clock.ts";
import { PASSPHRASE, ROOT, runCommand, startServe } from "../../support/command.ts";
import { filesContaining } from "../../support/files.ts";
import { Toolbooth } from "../../support/toolbooth.ts";
import { signInAt } from "../../support/window-api.ts";
import { bundleFixture, captureLog, createTempDirectory, readLogRecords } from "./helpers.ts";

const runFile = promisify(execFile);
const writerPath = await bundleFixture("log-writer");

/** A Node option that runs `statement` in a later turn, once the process has written to stdout. */
function getFaultOption(statement) {
  const script = `const write = process.stdout.write.bind(process.stdout);
    process.stdout.write = (...args) => setImmediate(() => { ${statement} }) && write(...args);`;
  return `--import=data:text/javascript;base64,${btoa(script)}`;
}

describe("the log file", () => {
  test("has one JSON object per line, with the message as literal text", () => {
    const readLog = captureLog();
    logError("Could not read {path}.", new RangeError("Two\nlines", { cause: "Cause" }), { toolId: "t1" });
    expect(readLog()).toEqual([
      {
        "@timestamp": expect.stringMatching(/^\d{4}-.*Z$/),
        level: "ERROR",
        message: "Could not read {path}.",
        logger: "test",
        pid: process.pid,
        toolId: "t1",
        error: { name: "RangeError", message: "Two\nlines", stack: expect.stringContaining(" at "), cause: "Cause" },
      },
    ]);
  });

  test("takes 10 records of one message per minute, and counts the rest", () => {
    const readLog = captureLog();
    for (let index = 0; index < 25; index += 1) logWarning("Repeated.");
    skipAhead(60_000);
    logWarning("Repeated.");
    expect(readLog().map(({ message }) => message)).toEqual([
      ...Array(10).fill("Repeated."),
      "Suppressed 15 repeats of: Repeated.",
      "Repeated.",
    ]);
  });

  test("starts a new line after a truncated record", () => {
    const dataDirectory = createTempDirectory();
    captureLog(dataDirectory);
    logWarning("First.");
    appendFileSync(getLogFilePath(dataDirectory), '{"trunc');
    logWarning("Second.");
    const lines = readFileSync(getLogFilePath(dataDirectory), "utf8").split("\n");
    expect([lines[1], JSON.parse(lines[2]).message]).toEqual(['{"trunc', "Second."]);
  });

  test("is replaced by stderr while it cannot be written", async () => {
    const dataDirectory = createTempDirectory();
    writeFileSync(join(dataDirectory, "logs"), "");
    const { stdout, stderr } = await runFile(process.execPath, [writerPath, dataDirectory, "1"]);
    expect([stdout, JSON.parse(stderr).message]).toEqual(["", "Record 0"]);
  });

  async function runWriters(writerCount, recordCount) {
    const dataDirectory = createTempDirectory();
    const args = [writerPath, dataDirectory, String(recordCount)];
    const outputs = await Promise.all(Array.from({ length: writerCount }, () => runFile(process.execPath, args)));
    expect(outputs).toEqual(Array(writerCount).fill({ stdout: "", stderr: "" }));
    const directory = dirname(getLogFilePath(dataDirectory));
    const paths = readdirSync(directory).map((name) => join(directory, name));
    const lines = paths.flatMap((path) => readFileSync(path, "utf8").split("\n").filter(Boolean));
    return { directory, paths, records: lines.map((line) => JSON.parse(line)) };
  }

  test("keeps every record of three concurrent processes across a rotation", async () => {
    const { paths, records } = await runWriters(3, 30);
    expect(paths.length).toBeGreaterThan(1);
    expect([records.length, new Set(records.map(({ pid, message }) => pid + message)).size]).toEqual([90, 90]);
  });

  test("is limited to five owner-only files of 1 MiB", async () => {
    const { directory, paths, records } = await runWriters(1, 400);
    expect(paths.map((path) => statSync(path).size <= 2 ** 20)).toEqual(Array(5).fill(true));
    expect([directory, ...paths].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, ...Array(5).fill(0o600)]);
    expect(records.map(({ message }) => message)).toContain("Record 399");
  });
});

test("stored secrets are masked in the log, and a backup does not contain the log", async () => {
  const tokenServer = await startFakeApi((_, response) =>
    json(response, { access_token: "plain access words", refresh_token: "plain refresh words", token_type: "Bearer" }),
  );
  const app = await Toolbooth.start();
  onTestFinished(() => Promise.all([app.dispose(), tokenServer.close()]));
  const readLog = captureLog(app.dataDir);
  const { core } = app;
  await app.addConnection({ token_input: { username: "someone", password: "plain basic words" } });
  const oauth = await app.addConnection({
    auth_options: { token_url: `${tokenServer.url}/token` },
    token_input: { client_id: "id", client_secret: "plain client words" },
  });
  await app.windowApi().connections.retrySignIn({ id: oauth.id });
  core.model.save({ provider: "compatible", name: "m", base_url: tokenServer.url, key: "plain-model-words" });
  core.networkDefaults.set({ proxy_url: `http://someone:pr0xy@${new URL(tokenServer.url).host}` });
  const secrets = [
    ...["basic", "access", "refresh", "client"].map((name) => `plain ${name} words`),
    btoa("someone:plain basic words"),
    "plain-model-words",
    "pr0xy",
    PASSPHRASE,
    app.addAgent({}).token,
  ];
  const expected = { error: { message: secrets.map(() => "[redacted]").join(" | ") } };
  logError("Logged marker.", new Error(secrets.join(" | ")));
  expect(readLog()).toMatchObject([expected]);

  // New module instances, whose registry has only what they decrypt.
  vi.resetModules();
  const { redactText } = await import("../../../main/platform/log/redaction.ts");
  expect(redactText("plain basic words")).toBe("plain basic words");
  const reopened = (await import("../../../main/core.ts")).createCore(app.dataDir);
  onTestFinished(() => reopened.close());
  await reopened.vault.unlock(PASSPHRASE);
  for (const connection of reopened.connections.all()) reopened.connections.accountOf(connection);
  reopened.destinations.sessionOf(reopened.connections.get(oauth.id));
  reopened.networkDefaults.set({ proxy_url: "" });
  reopened.model.view();
  expect(redactText(secrets.join(" | "))).toBe(expected.error.message);

  const backupDirectory = createTempDirectory();
  await app.windowApi().backups.create({ path: join(backupDirectory, "backup.db") });
  expect([readdirSync(backupDirectory), filesContaining(backupDirectory, "Logged marker")]).toEqual([
    ["backup.db"],
    [],
  ]);
});

describe("process-level handlers", () => {
  async function startServeWithFault(statement) {
    const dataDirectory = createTempDirectory();
    const server = await startServe({
      TOOLBOOTH_DATA_DIR: dataDirectory,
      TOOLBOOTH_PASSPHRASE: PASSPHRASE,
      NODE_OPTIONS: getFaultOption(statement),
    });
    onTestFinished(() => server.stop());
    return { server, readLog: () => readLogRecords(dataDirectory) };
  }

  test("serve logs an uncaught exception, masked, and exits with code 1", async () => {
    const { server, readLog } = await startServeWithFault(
      `throw new Error("With " + process.env.TOOLBOOTH_PASSPHRASE)`,
    );
    expect(await server.finished).toEqual({
      code: 1,
      stdout: `${JSON.stringify({ mcpUrl: server.mcpUrl, uiUrl: server.uiUrl })}\n`,
      stderr: "Toolbooth failed: With [redacted]\n",
    });
    expect(readLog()).toMatchObject([{ level: "FATAL", logger: "serve", error: { message: "With [redacted]" } }]);
  });

  test("serve logs an unhandled rejection and an error of the page, and keeps serving", async () => {
    const { server, readLog } = await startServeWithFault(`Promise.reject(new Error("Rejected"))`);
    await until(() => readLog().length > 0);
    const api = await signInAt(server.uiUrl);
    onTestFinished(api.close);
    const error = { name: "TypeError", message: "In the page", stack: "at render" };
    await api.mutate("session.logError", error);
    expect(readLog()).toMatchObject([{ level: "ERROR", error: { message: "Rejected" } }, { error }]);
  });

  test("a command's expected failure creates no log", async () => {
    const dataDirectory = join(createTempDirectory(), "data");
    const { code } = await runCommand(["validate", "missing.tool.ts"], { TOOLBOOTH_DATA_DIR: dataDirectory });
    expect([code, existsSync(dataDirectory)]).toEqual([1, false]);
  });

  test("the keeper logs an uncaught exception, masked, and kills its MCP server", async () => {
    const dataDirectory = createTempDirectory();
    // The server inherits the keeper's stderr, so `runFile` settles only when both have exited.
    const script = "console.log(process.pid); setTimeout(() => {}, 120_000)";
    const orders = { command: process.execPath, args: ["-e", script], env: { API_KEY: "keeper words" }, dataDirectory };
    const running = runFile(
      process.execPath,
      [getFaultOption(`throw new Error("With keeper words")`), join(ROOT, "dist/main/keeper.js")],
      { env: { TOOLBOOTH_UPSTREAM: JSON.stringify(orders) } },
    );
    await expect(running).rejects.toMatchObject({ code: 1, stderr: "Toolbooth failed: With [redacted]\n" });
    expect(readLogRecords(dataDirectory)).toMatchObject([{ level: "FATAL", logger: "keeper" }]);
  });
});
