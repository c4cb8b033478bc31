import { delimiter, dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { skipAhead } from "../../support/clock.ts";
import { PASSPHRASE, runCommand } from "../../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../../support/files.ts";
import { loadDump, openReleasedData, readDump } from "../../support/released-data.ts";
import { redirectProxyHost, startFormat4Network } from "./format-4-network.ts";

export const DAY_MS = 86_400_000;
const DUMP = "format-4.sql";

/** Agent tokens by agent name, from the dump's header. */
const TOKENS = Object.fromEntries(
  readDump(DUMP)
    .matchAll(/^-- Token of (\w+): (\S+)/gm)
    .map(([, name, token]) => [name, token]),
);

const database = loadDump(DUMP);
/** The log's rows as they were stored, newest first. */
export const LOG_ROWS = database.prepare("SELECT * FROM activity ORDER BY id DESC").all();
database.close();

/**
 * Starts the app on format-4.sql for one test, with its fake servers. The date is `elapsedMs` after the last log entry,
 * so that nothing stored expires with the calendar. Pause all is lifted unless `isPaused`.
 */
export async function openFormat4({ elapsedMs = 60_000, isPaused = false } = {}) {
  skipAhead(LOG_ROWS[0].at + elapsedMs - Date.now(), [Date]);

  const network = await startFormat4Network();
  onTestFinished(network.close);
  onTestFinished(redirectProxyHost(network.port));

  // The stored command is `node notes-server.mjs`, and commands run in the home directory.
  const serverUrl = new URL("./format-4-stdio-server.ts", import.meta.url).href;
  const homeDirectory = writeFiles(makeTempDir(), { "notes-server.mjs": `import ${JSON.stringify(serverUrl)};` });
  vi.stubEnv(process.platform === "win32" ? "USERPROFILE" : "HOME", homeDirectory);
  vi.stubEnv("PATH", dirname(process.execPath) + delimiter + process.env.PATH);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    removeDir(homeDirectory);
  });

  const app = await openReleasedData(DUMP);
  onTestFinished(() => app.dispose());
  const api = app.windowApi();
  if (!isPaused) await api.settings.setPaused(false);

  const connectAgent = (name) => app.connect({ token: TOKENS[name] });
  return {
    app,
    api,
    network,
    connectAgent,
    /** The client of the agent Support, which is granted every connection. */
    client: await connectAgent("Support"),
    /** A path for tool files, which does not exist yet. */
    directory: join(homeDirectory, "tools"),
    findTool: async (name) => (await api.tools.list()).find((tool) => tool.name === name),
    findConnection: async (key) => (await api.connections.list()).find((connection) => connection.key === key),
    listRequests: (host) => network.requests.filter((request) => request.host === host),
    runCommand: (...args) => runCommand(args, { TOOLBOOTH_DATA_DIR: app.dataDir, TOOLBOOTH_PASSPHRASE: PASSPHRASE }),
  };
}
