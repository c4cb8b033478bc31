import { homedir } from "node:os";
import { join } from "node:path";
import { getNodePath, runtimePath } from "../support/installation.ts";
import type { JsonObject } from "../support/json.ts";

/** Short and with no underscore, as the strictest client wants. */
export const SERVER_NAME = "toolbooth";

export interface Client {
  title: string;
  /** The user's own configuration. A project's would put the token into git. */
  path: () => string;
  /** The key under which servers are listed. */
  root: string;
  entry: (url: string, token: string) => JsonObject;
}

function appData(...parts: string[]): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env;
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", ...parts);
  if (process.platform === "win32") return join(APPDATA || join(homedir(), "AppData", "Roaming"), ...parts);
  return join(XDG_CONFIG_HOME || join(homedir(), ".config"), ...parts);
}

const headersFor = (token: string): JsonObject => ({ Authorization: `Bearer ${token}` });
const overHttp: Client["entry"] = (url, token) => ({ type: "http", url, headers: headersFor(token) });

export const CLIENTS = {
  "claude-code": {
    title: "Claude Code",
    path: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
    root: "mcpServers",
    entry: overHttp,
  },
  "claude-desktop": {
    title: "Claude Desktop",
    path: () => appData("Claude", "claude_desktop_config.json"),
    root: "mcpServers",
    // It cannot reach loopback over HTTP, and starts commands with a bare PATH.
    entry: (url, token) => ({
      command: getNodePath(),
      args: [runtimePath("main", "cli.js"), "stdio"],
      env: { TOOLBOOTH_TOKEN: token, TOOLBOOTH_URL: url },
    }),
  },
  cursor: {
    title: "Cursor",
    path: () => join(homedir(), ".cursor", "mcp.json"),
    root: "mcpServers",
    entry: (url, token) => ({ url, headers: headersFor(token) }),
  },
  vscode: { title: "VS Code", path: () => appData("Code", "User", "mcp.json"), root: "servers", entry: overHttp },
  codex: {
    title: "Codex",
    path: () => join(process.env.CODEX_HOME || join(homedir(), ".codex"), "config.toml"),
    root: "mcp_servers",
    entry: (url, token) => ({ url, http_headers: headersFor(token) }),
  },
  gemini: {
    title: "Gemini CLI",
    path: () => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json"),
    root: "mcpServers",
    entry: overHttp,
  },
} satisfies Record<string, Client>;
export type ClientId = keyof typeof CLIENTS;

/** The keys of an entry that say how to reach the server. Connect replaces these, and keeps any other. */
export const TRANSPORT_KEYS = [
  "type",
  "url",
  "httpUrl",
  "headers",
  "http_headers",
  "env_http_headers",
  "headersHelper",
  "bearer_token",
  "bearer_token_env_var",
  "command",
  "args",
  "cwd",
  "env",
  "env_vars",
  "envFile",
];
