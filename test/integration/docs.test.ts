import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkConditions } from "../../main/approvals/check-conditions.ts";
import { getDelivery } from "../../main/execution/calls/delivery.ts";
import { toProtocolResult } from "../../main/mcp/protocol-result.ts";
import { ROOT, runCommand } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { runCommandInProcess } from "../support/in-process-command.ts";

const FENCE = /^ *```(\w*)\n([^]*?)^ *```$/gm;
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const proseOf = (page) => read(page).replaceAll(FENCE, "");
const captured = (text, pattern) => Array.from(text.matchAll(pattern), ([, part]) => part);

const PAGES = globSync(["README.md", "docs/**/*.md"], { cwd: ROOT });
const EXAMPLES = PAGES.flatMap((page) =>
  Array.from(read(page).matchAll(FENCE), ([, language, text]) => ({ page, text, kind: kindOf(language, text) })),
);
const examples = (...kinds) => EXAMPLES.filter(({ kind }) => kinds.includes(kind));

/** JSON of no other shape must be a connection, so a new kind of example fails until it has a check here. */
function kindOf(language, text) {
  if (language === "") return /^\s*[{[]|defineConnectionTool|^toolbooth /m.test(text) ? "untagged code" : "diagram";
  if (language !== "json") return language;
  return ["config", "cases", "properties", "writes"].find((key) => key in JSON.parse(text)) ?? "connection";
}

/** Each command in a shell example or in backticks, from the program's name on. */
function commandsOf(program) {
  const lines = [
    ...examples("sh").flatMap(({ text }) => text.split("\n")),
    ...PAGES.flatMap((page) => captured(proseOf(page), /`([^`]+)`/g)),
  ];
  const pattern = new RegExp(`^(?:\\w+=\\S+\\s+|npx\\s+)*${program}\\s+([^#|&>]+)`, "g");
  return lines.flatMap((line) => captured(line.trim(), pattern));
}

test("every example is of a kind that is checked here", () => {
  const known = examples("ts", "config", "cases", "properties", "writes", "connection", "sh", "diagram");
  expect(EXAMPLES.filter((example) => !known.includes(example))).toEqual([]);
});

test("the tools and connections validate, and the cases pass", async () => {
  const [tools, connections, cases] = [examples("ts", "config"), examples("connection"), examples("cases")];
  const textIn = (page, kind) => examples(kind).find((example) => example.page.endsWith(page)).text;
  const folderOf = ({ page }, index) => `${page.replaceAll(/\W/g, "-").toLowerCase()}-${index}`;
  const files = [...tools, ...connections].flatMap((example, index) => {
    const [folder, { kind, text }] = [folderOf(example, index), example];
    if (kind === "connection") return [[`${folder}/connection.json`, text]];
    return [
      [`${folder}/connection.json`, { base_url: "https://api.example.com", auth_type: "none" }],
      [`${folder}/example.tool.${kind === "ts" ? "ts" : "json"}`, text],
    ];
  });
  // The manual's cases, and its folder's settings, are those of its first code tool.
  const noteTool = textIn("code-tools.md", "ts");
  const ofNoteTool = connections.flatMap((example, index) =>
    example.text.includes("add_invoice_note") ? folderOf(example, tools.length + index) : [],
  );
  const dir = writeFiles(makeTempDir(), {
    ...Object.fromEntries(files),
    [`${ofNoteTool[0]}/add_invoice_note.tool.ts`]: noteTool,
    [`${ofNoteTool[0]}/add_invoice_note.cases.json`]: { cases: cases.flatMap(({ text }) => JSON.parse(text).cases) },
  });
  onTestFinished(() => removeDir(dir));
  expect((await runCommandInProcess(["validate", dir])).stdout).toBe(
    `No problems in ${tools.length + 1} tools and ${tools.length + connections.length} connections.\n`,
  );
  expect((await runCommandInProcess(["test", dir])).stdout).toMatch(/\b([1-9]\d*) of \1 cases? passed\./);
});

test.each(examples("properties"))("the conditions in $page are accepted", ({ text }) => {
  const schema = { type: "object", properties: { amount: { type: "number" }, to: { type: "string" } } };
  expect(() => checkConditions(JSON.parse(text), schema)).not.toThrow();
});

test.each(examples("writes"))("the error in $page has the fields that agents get", ({ text }) => {
  const example = JSON.parse(text);
  const exchanges = [
    { fate: "succeeded", request: { method: "POST", url: "https://api.invalid/notes", effect: "write" } },
    { fate: "not-sent", request: { method: "PUT", url: "https://api.invalid/tickets/7", effect: "write" } },
  ];
  const result = { isError: true, text: example.error, delivery: getDelivery(exchanges) };
  expect(toProtocolResult(result).structuredContent).toEqual(example);
});

test("every toolbooth command and flag exists", async () => {
  const helps = new Map();
  const helpOf = async (path) => {
    const key = path.join(" ");
    if (!helps.has(key)) helps.set(key, (await runCommand([...path, "--help"])).stdout);
    return helps.get(key);
  };
  const [commands, unknown] = [commandsOf("toolbooth"), []];
  for (const command of commands) {
    const path = [];
    for (const word of command.split(/\s+/)) {
      const [, subcommands] = (await helpOf(path)).split("\nCommands:");
      if (!subcommands || !/^[a-z]/.test(word)) break;
      if (!captured(subcommands, /^ {2}(\S+)/gm).includes(word)) unknown.push(`${word} in toolbooth ${command}`);
      path.push(word);
    }
    const flags = captured(await helpOf(path), /^ {2}(?:-\w, )?(--[\w-]+)/gm);
    for (const flag of captured(command, /(--[\w-]+)/g))
      if (!flags.includes(flag)) unknown.push(`${flag} in toolbooth ${command}`);
  }
  expect(commands).not.toEqual([]);
  expect(unknown).toEqual([]);
});

test("every npm script exists", () => {
  const named = commandsOf("npm run(?: -s)?").map((command) => command.split(/\s/)[0]);
  expect(named).not.toEqual([]);
  expect(Object.keys(JSON.parse(read("package.json")).scripts)).toEqual(expect.arrayContaining(named));
});

test.each(PAGES)("the links in %s lead to files and headings that exist", (page) => {
  const anchorsIn = (path) =>
    captured(proseOf(path), /^#+ (.+)$/gm).map((heading) =>
      heading
        .toLowerCase()
        .replaceAll(/[^\p{L}\d _-]/gu, "")
        .replaceAll(" ", "-"),
    );
  const broken = captured(proseOf(page).replaceAll(/`[^`]+`/g, ""), /\]\((?!\w+:)([^)]+)\)/g).filter((link) => {
    const [file, anchor] = link.split("#");
    const path = file === "" ? page : join(dirname(page), file);
    return !existsSync(join(ROOT, path)) || (anchor !== undefined && !anchorsIn(path).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test.each(["docs/first-tool.md", "docs/troubleshooting.md"])("the labels in %s are the window's", (page) => {
  const ui = globSync("renderer/**/*.{ts,tsx}", { cwd: ROOT }).map(read).join("\n").replaceAll("${noun}", "a tool");
  const labels = captured(proseOf(page).replaceAll("\n", " "), /\*\*(.+?)\*\*/g).flatMap((path) => path.split(" → "));
  expect(labels.filter((label) => !ui.includes(label))).toEqual([]);
});
