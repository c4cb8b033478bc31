import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import * as fc from "fast-check";
import { parse as parseJsonc, stripComments } from "jsonc-parser";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { JSON_FORMAT, TOML_FORMAT } from "../../main/clients/config-formats.ts";
import { filesContaining, makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const { connection, name: toolName } = await app.setUp(toolSource("ping", 'return "pong";'));
const { clients } = app.windowApi();

const APP_DATA = { darwin: "Library/Application Support", win32: "AppData/Roaming" }[process.platform] ?? ".config";
const headers = { Authorization: expect.stringMatching(/^Bearer tb_[\w-]{43}$/) };
const overHttp = { type: "http", url: app.mcpUrl, headers };
const bridged = {
  command: expect.toSatisfy(isAbsolute),
  args: [expect.toSatisfy(isAbsolute), "stdio"],
  env: { TOOLBOOTH_TOKEN: expect.stringMatching(/^tb_/), TOOLBOOTH_URL: app.mcpUrl },
};
const CLIENTS = [
  { client: "claude-code", file: ".claude.json", root: "mcpServers", entry: overHttp },
  {
    client: "claude-desktop",
    file: `${APP_DATA}/Claude/claude_desktop_config.json`,
    root: "mcpServers",
    entry: bridged,
  },
  { client: "cursor", file: ".cursor/mcp.json", root: "mcpServers", entry: { url: app.mcpUrl, headers } },
  { client: "vscode", file: `${APP_DATA}/Code/User/mcp.json`, root: "servers", entry: overHttp },
  {
    client: "codex",
    file: ".codex/config.toml",
    root: "mcp_servers",
    entry: { url: app.mcpUrl, http_headers: headers },
  },
  { client: "gemini", file: ".gemini/settings.json", root: "mcpServers", entry: overHttp },
];

let home, agent;
beforeEach(() => {
  home = realpathSync(makeTempDir());
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, home);
  for (const name of ["XDG_CONFIG_HOME", "APPDATA", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"])
    vi.stubEnv(name, "");
  agent = app.addAgent({ connectionIds: [connection.id] });
  return () => removeDir(home);
});

const readToml = (text) => getStaticTOMLValue(parseTOML(text));
const previewOf = async (client) => (await clients.list()).find(({ id }) => id === client);
const tokenIn = (path) => /tb_[\w-]{43}/.exec(readFileSync(path, "utf8"))[0];
const statusWith = async (token) =>
  (await fetch(app.mcpUrl, { method: "POST", headers: { authorization: `Bearer ${token}` } })).status;

/** Reaches Toolbooth with nothing but what the entry says. */
async function pingThrough({ command, args, env, url, ...entry }) {
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  await client.connect(
    command
      ? new StdioClientTransport({ command, args, env: { ...env, PATH: "" }, cwd: home })
      : new StreamableHTTPClientTransport(new URL(url), {
          requestInit: { headers: entry.headers ?? entry.http_headers },
        }),
  );
  return (await client.callTool({ name: toolName, arguments: {} })).content[0].text;
}

describe.each(CLIENTS)("$client", ({ client, file, root, entry }) => {
  const isToml = client === "codex";
  const path = () => join(home, file);
  const save = (content) => writeFiles(home, { [file]: content });
  const text = () => readFileSync(path(), "utf8");
  const read = () => (isToml ? readToml : parseJsonc)(text().replace(/^\uFEFF/, ""));
  const connect = () => clients.connect({ id: agent.id, client });
  const other = { command: "zürich", env: { KEY: "other-secret" } };
  const settings = isToml
    ? `# Mine\ntheme = "dark" # at night\n\n[${root}.other]\ncommand = "zürich"\nenv = { KEY = "other-secret" } # the last\n`
    : `// Mine\n{\n  "theme": "dark", // at night\n  "${root}": {\n    "other": {\n      "command": "zürich",\n      "env": { "KEY": "other-secret" }\n    } // the last\n  }\n}\n`;
  const connected = { theme: "dark", [root]: { other, toolbooth: entry } };

  test("names the agent that Connect would replace, and logs the replacement", async () => {
    expect((await previewOf(client)).connectedAgent).toBeNull();
    await connect();
    expect((await previewOf(client)).connectedAgent).toEqual({ id: agent.id, name: agent.name });
    const second = app.addAgent();
    await clients.connect({ id: second.id, client });
    expect(app.core.log.list({ limit: 1 })[0].summary).toMatch(`Replaced the agent "${agent.name}"`);
    expect((await previewOf(client)).connectedAgent.id).toBe(second.id);
  });

  /** Gives the reason, having checked that the preview gave it too, and that nothing changed. */
  async function refusal() {
    const files = readdirSync(home, { recursive: true });
    const before = readFileSync(path());
    const { problem } = await previewOf(client);
    await expect(connect()).rejects.toThrow(problem);
    expect([readFileSync(path()), readdirSync(home, { recursive: true })]).toEqual([before, files]);
    expect((await (await app.connect(agent)).call(toolName)).text).toBe('"pong"');
    return problem;
  }

  test("gets an entry that works, in one private file, and the old token stops working", async () => {
    expect(await connect()).toEqual({ path: path(), backup: null });
    expect(read()).toEqual({ [root]: { toolbooth: entry } });
    expect(await pingThrough(read()[root].toolbooth)).toBe('"pong"');
    expect(await statusWith(agent.token)).toBe(401);
    expect(statSync(path()).mode & 0o777).toBe(0o600);
    expect([home, app.dataDir].flatMap((dir) => filesContaining(dir, tokenIn(path())))).toEqual([path()]);
  });

  test("keeps every other line as it was, and a private backup", async () => {
    save(settings);
    const { backup } = await connect();
    expect(read()).toEqual(connected);
    expect(text().split("\n")).toEqual(expect.arrayContaining(settings.split("\n")));
    expect(readFileSync(backup, "utf8")).toBe(settings);
    expect([backup, path()].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o600]);
  });

  test("connecting again changes only the token, and keeps both backups", async () => {
    save(settings);
    const first = await connect();
    const [once, token] = [text(), tokenIn(path())];
    const second = await connect();
    expect(text()).toBe(once.replace(token, tokenIn(path())));
    expect([first, second].map(({ backup }) => readFileSync(backup, "utf8"))).toEqual([settings, once]);
    expect(await statusWith(token)).toBe(401);
    expect(await pingThrough(read()[root].toolbooth)).toBe('"pong"');
  });

  test("replaces how an old entry reached the server, keeps its other settings, and previews no secret", async () => {
    const [args, url] = [["--header", "X-Key: arg-secret"], "https://me:url-secret@old.example/path-secret?k=q-secret"];
    const old = { command: "npx", args, cwd: "/srv", url, timeout: 5, env: { KEY: "env-secret", T: agent.token } };
    save(
      isToml
        ? `${settings}[${root}.toolbooth]\ncommand = "npx"\nargs = ${JSON.stringify(args)}\ncwd = "/srv"\nurl = "${url}"\ntimeout = 5\n[${root}.toolbooth.env]\nKEY = "env-secret"\nT = "${agent.token}"\n`
        : { theme: "dark", [root]: { other, toolbooth: old } },
    );
    const [before, preview] = [text(), await previewOf(client)];
    expect(preview).toMatchObject({ path: path(), problem: null, before: expect.stringContaining("npx") });
    expect(JSON.stringify(preview)).not.toMatch(/-secret|tb_/);
    expect(text()).toBe(before);
    await connect();
    expect(read()).toEqual({ theme: "dark", [root]: { other, toolbooth: { ...entry, timeout: 5 } } });
  });

  test("the preview is what gets written, short of the token", async () => {
    const { before, after } = await previewOf(client);
    await connect();
    expect([before, after]).toEqual(["", text().replace(tokenIn(path()), "NEW_TOKEN")]);
    expect((await previewOf(client)).before).toBe(after.replace("NEW_TOKEN", "OLD_TOKEN"));
  });

  test.each([
    ["a byte-order mark", `\uFEFF${settings}`, /^\uFEFF[^\uFEFF]+$/],
    ["CRLF", settings.replaceAll("\n", "\r\n"), /^(?:[^\r\n]*\r\n)+$/],
    ["tabs", settings.replaceAll("  ", "\t"), /^(?:(?! ).*\n)+$/],
    ["no last line break", settings.trimEnd(), /the last/],
    ...(isToml
      ? []
      : [["trailing commas", settings.replace("} // the last\n  }", "}, // the last\n  },"), /the last/]]),
  ])("a file with %s gives the same settings, and keeps its form", async (_, content, form) => {
    save(content);
    await connect();
    await connect();
    expect(read()).toEqual(connected);
    expect(text()).toMatch(form);
  });

  test.each([
    "",
    "\uFEFF",
    " \r\n",
    ...(isToml ? ["# Later", `[${root}]`] : ["// Later", "/* Later */\n", "{ /* Later */ }", `{"${root}": null}`]),
  ])("a file with no settings, %j, is filled in", async (content) => {
    save(content);
    await connect();
    expect(read()).toEqual({ [root]: { toolbooth: entry } });
    expect(text().includes("Later")).toBe(content.includes("Later"));
  });

  test.each([
    ["is cut short", settings.slice(0, settings.indexOf("other-secret")), /Line \d+: /],
    ["is UTF-16", Buffer.from(`\uFEFF${settings}`, "utf16le"), /Save it as UTF-8/],
    ["is UTF-16 with no mark", Buffer.from(settings.replace("ü", "u"), "utf16le"), /Save it as UTF-8/],
    ["is Windows-1252", Buffer.from(settings, "latin1"), /Save it as UTF-8/],
    ["has a list for its servers", isToml ? `${root} = []` : `{"${root}": []}`, /is not an object/],
    isToml
      ? ["has its servers inline", `${root} = { other = { command = "x" } }`, /cannot be edited safely/]
      : ["gives its servers twice", `{"${root}": {}, "${root}": {}}`, /given twice/],
  ])("a file that %s is left alone, and the old token still works", async (_, content, reason) => {
    save(content);
    expect(await refusal()).toMatch(reason);
  });

  test("a read-only file is left alone", async () => {
    save(settings);
    chmodSync(path(), 0o444);
    expect(await refusal()).toMatch(/read-only/);
  });

  test.each([true, false])("a link stays a link (its target exists: %s)", async (exists) => {
    const target = join(home, "dotfiles", "linked");
    if (exists) writeFiles(home, { "dotfiles/linked": settings });
    mkdirSync(dirname(path()), { recursive: true });
    symlinkSync(target, path());
    expect((await connect()).path).toBe(target);
    expect(lstatSync(path()).isSymbolicLink()).toBe(true);
    expect(read()[root].toolbooth).toEqual(entry);
  });

  test("a link into a git repository gets no token", async () => {
    writeFiles(home, { "project/.git/HEAD": "", "project/config/linked": settings });
    mkdirSync(dirname(path()), { recursive: true });
    symlinkSync(join(home, "project/config/linked"), path());
    expect(await refusal()).toMatch(/git repository/);
  });
});

test.each([
  ["claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"],
  ["codex", "CODEX_HOME", "config.toml"],
  ["gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"],
  ...(process.platform === "linux" ? [["vscode", "XDG_CONFIG_HOME", "Code/User/mcp.json"]] : []),
])("%s follows %s, unless it leads into a project", async (client, variable, file) => {
  const connect = () => clients.connect({ id: agent.id, client });
  writeFiles(home, { "project/.git": "gitdir: elsewhere" });
  vi.stubEnv(variable, join(home, "project", "new"));
  await expect(connect()).rejects.toThrow(/git repository/);
  vi.stubEnv(variable, "relative");
  await expect(connect()).rejects.toThrow(/not an absolute path/);
  expect([join(home, "project", "new"), "relative"].filter(existsSync)).toEqual([]);
  vi.stubEnv(variable, join(home, "moved"));
  expect((await connect()).path).toBe(join(home, "moved", file));
});

test("Claude Code's entries for single projects get no token", async () => {
  const projects = { "/code/shop": { mcpServers: { toolbooth: { url: "http://127.0.0.1:1/mcp" } } } };
  writeFiles(home, { ".claude.json": { projects } });
  const { path } = await clients.connect({ id: agent.id, client: "claude-code" });
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual({ projects, mcpServers: { toolbooth: overHttp } });
});

test("if the file cannot be written, the old token still works and the log tells of no new one", async () => {
  writeFiles(home, { ".cursor": "a file where the folder should be" });
  await expect(clients.connect({ id: agent.id, client: "cursor" })).rejects.toThrow(/cannot be written/);
  expect((await (await app.connect(agent)).call(toolName)).text).toBe('"pong"');
  expect(app.core.log.list({ agentId: agent.id, text: "token", limit: 9 })).toEqual([]);
});

test("a revoked agent is written nowhere", async () => {
  app.core.agents.revoke(agent.id);
  await expect(clients.connect({ id: agent.id, client: "cursor" })).rejects.toThrow(/revoked/);
  expect(readdirSync(home)).toEqual([]);
});

describe("whatever the layout, an edit loses no setting and no comment", () => {
  const entry = { url: "http://127.0.0.1:1/mcp", headers: { Authorization: "Bearer new" } };
  const keys = ["servers", "toolbooth"];
  const value = fc.oneof(fc.string({ unit: fc.constantFrom(...'a"\\#/*{}[],=é\n') }), fc.nat(), fc.boolean());
  const fields = (...names) => fc.dictionary(fc.constantFrom(...names), value, { noNullPrototype: true });
  const servers = fc.record(
    { first: fields("url", "a"), toolbooth: fields("url", "command", "env", "timeout"), last: fields("env", "b") },
    { requiredKeys: [], noNullPrototype: true },
  );
  const gaps = (...choices) => fc.array(fc.constantFrom(...choices), { minLength: 40, maxLength: 40 });
  const edited = (before) => {
    const { timeout } = before.toolbooth ?? {};
    return { servers: { ...before, toolbooth: { timeout, ...entry } } };
  };
  const commentsIn = (text) => text.match(/NOTE/g)?.length;

  test("in JSON", async () => {
    const layout = gaps("", " ", "\n", "\r\n\t", " // NOTE, }\n", "/* NOTE, */");
    await fc.assert(
      fc.asyncProperty(servers, layout, fc.boolean(), async (before, [...spaces], hasTrailingCommas) => {
        const gap = () => spaces.pop();
        const write = (node) => {
          if (typeof node !== "object") return JSON.stringify(node);
          const pairs = Object.entries(node).map(([key, child]) => `${gap()}"${key}": ${write(child)}${gap()}`);
          return `{${pairs.join(",")}${hasTrailingCommas && pairs.length > 0 ? "," : ""}${gap()}}`;
        };
        const text = gap() + write({ servers: before }) + gap();
        const after = JSON_FORMAT.withEntry(text, keys, entry);
        expect([JSON_FORMAT.read(after), commentsIn(after)]).toEqual([edited(before), commentsIn(text)]);
        // Some clients take no trailing comma.
        expect(() => hasTrailingCommas || JSON.parse(stripComments(after))).not.toThrow();
      }),
    );
  });

  test("in TOML", async () => {
    const layout = gaps("\n", "\r\n", "\n\n  ", " # NOTE\n", "\n# NOTE [x]\n");
    await fc.assert(
      fc.asyncProperty(
        servers,
        layout,
        fc.constantFrom("", '"'),
        fc.boolean(),
        async (before, [...spaces], quote, trims) => {
          const lines = Object.entries(before).flatMap(([name, own]) => [
            `[servers.${quote}${name}${quote}]`,
            ...Object.entries(own).map(([key, child]) => `${key} = ${JSON.stringify(child)}`),
          ]);
          const text = lines.map((line) => line + spaces.pop()).join("");
          const after = TOML_FORMAT.withEntry(trims ? text.trimEnd() : text, keys, entry);
          expect([readToml(after), commentsIn(after)]).toEqual([edited(before), commentsIn(text)]);
        },
      ),
    );
  });
});
