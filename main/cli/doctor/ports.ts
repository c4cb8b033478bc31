import { createServer } from "node:http";
import { isServed } from "../../store/serving-lock.ts";
import { portSchema } from "../../store/settings.ts";
import { closeServer, listenOnLoopback, loopbackOrigin } from "../../support/loopback.ts";
import { DEFAULT_CALLBACK_PORT, DEFAULT_PORT } from "../../support/ports.ts";
import { readColumn } from "./data-folder.ts";
import { failed, noted, passed, type Verdict } from "./verdict.ts";

const ANSWER_WITHIN_MS = 3000;
const CALLBACK_PORTS = `
  SELECT DISTINCT coalesce(record ->> '$.settings.auth_options.callback_port', ${DEFAULT_CALLBACK_PORT})
  FROM connections WHERE record ->> '$.settings.auth_options.grant' = 'authorization_code'`;

/** The browser UI's port is left out, since it moves to a free one by itself. */
export async function checkPorts(dir: string): Promise<Verdict> {
  const settings = readColumn(dir, "SELECT value FROM settings WHERE name = 'port'");
  if (settings === null) return noted("The ports are not known until the database can be read.");
  const port = portSchema.catch(DEFAULT_PORT).parse(Number(settings[0]));
  const mcp = await checkMcpPort(port, isServed(dir));
  if (mcp.state === "FAIL") return mcp;
  for (const callback of readColumn(dir, CALLBACK_PORTS)?.map(Number) ?? []) {
    if (await isFree(callback)) continue;
    return noted(
      `${mcp.text} Port ${callback}, which a browser sign-in needs, is in use. Unless one is under way, close that program or change the connection's callback port.`,
    );
  }
  return mcp;
}

async function checkMcpPort(port: number, isAppRunning: boolean): Promise<Verdict> {
  if (await isFree(port)) {
    return isAppRunning
      ? noted(`Toolbooth is running, but not on its MCP port, ${port}. Unless it was started with --port, restart it.`)
      : passed(`The MCP port, ${port}, is free. Toolbooth is not running.`);
  }
  if (isAppRunning && (await answersAsToolbooth(port)))
    return passed(`Toolbooth is running, and answers on port ${port}.`);
  return failed(
    `The MCP port, ${port}, is held by another program, or closed to this user.`,
    "Close that program, choose another port in Settings, or use serve --port.",
  );
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer();
  try {
    await listenOnLoopback(server, port);
  } catch {
    return false;
  }
  await closeServer(server);
  return true;
}

/** A request with no token is turned away before anything is done or logged. */
async function answersAsToolbooth(port: number): Promise<boolean> {
  try {
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const reply = await fetch(`${loopbackOrigin(port)}/mcp`, { signal, redirect: "manual" });
    return reply.status === 401 && (await reply.text()).includes("Send an agent's token");
  } catch {
    return false;
  }
}
