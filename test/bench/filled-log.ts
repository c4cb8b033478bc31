import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { SECRET } from "../fakes/api.ts";
import { runCommand } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { httpTool } from "../support/sources.ts";
import { envFor } from "./rig.ts";

export const DAY_MS = 86_400_000;
const DAYS = 80;
/** So many calls are about record 4812, however long the log is, so that a search for it has the same to return. */
export const CALLS_ABOUT_4812 = 20;

const RECORDS = { helpdesk: "ticket", billing: "invoice", crm: "contact", warehouse: "order" };
const VERBS = ["get", "find", "list", "check", "update", "annotate", "assign", "close"];
const AGENTS = ["Claude Code", "Support bot", "Cursor", "Nightly sync", "Codex"];
const WORDS = `customer refund delivery late payment address asked about the wrong damaged replacement sent today
  urgent renewal discount waiting for reply confirmed by phone duplicate charge Zürich München tracking`.split(/\s+/);

/** The one folder with a million rows, made when first asked for. `TOOLBOOTH_BENCH_LOG` names a place to keep it. */
export async function longLog(rig) {
  rig.longLogDir ??= process.env.TOOLBOOTH_BENCH_LOG ?? rig.tempDir();
  if (!existsSync(join(rig.longLogDir, "toolbooth.db"))) await fillLog(rig.longLogDir, 1_000_000);
  return rig.longLogDir;
}

/** Makes a data folder with 32 tools, 5 agents and `rows` calls over 80 days, which the app has yet to index. */
export async function fillLog(dataDir, rows) {
  await addToolsAndAgents(envFor(dataDir));
  const database = new Sqlite(join(dataDir, "toolbooth.db"));
  const tools = database
    .prepare(
      "SELECT DISTINCT connection_id, connection_name, tool_id, tool_name FROM activity WHERE tool_id NOT NULL ORDER BY 2, 4",
    )
    .all();
  const agents = database.prepare("SELECT id, record ->> 'name' AS name FROM agents ORDER BY 2").all();
  const insert = database.prepare(
    `INSERT INTO activity VALUES (NULL, :at, :status, :actor, :agent_id, :connection_id, :connection_name, 0, :tool_id,
       :tool_name, 1, :duration_ms, :summary, :arguments, :details)`,
  );
  let seed = 7823;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const start = Date.now() - DAYS * DAY_MS;
  database.pragma("journal_mode = OFF");
  database.transaction(() => {
    database.prepare("UPDATE activity SET at = ?").run(start);
    for (let index = 0; index < rows; index += 1) {
      const id = index % (rows / CALLS_ABOUT_4812) === 0 ? 4812 : 10_000 + Math.floor(random() * 400_000);
      const at = start + Math.floor(((index + 1) / rows) * DAYS * DAY_MS);
      insert.run(callOf({ id, at, tools, agents, random }));
    }
    database.exec("UPDATE activity_settled SET up_to = (SELECT max(id) FROM activity)");
  })();
  database.close();
}

function callOf({ id, at, tools, agents, random }) {
  // The first of a list come up most, as some tools and words do.
  const pick = (list) => list[Math.floor(random() ** 2 * list.length)];
  const [tool, agent, luck] = [pick(tools), pick(agents), random()];
  const status = luck < 0.93 ? "succeeded" : luck < 0.98 ? "failed" : "denied";
  const isWrite = VERBS.indexOf(tool.tool_name.split("_")[0]) >= 4;
  const note = Array.from({ length: 6 }, () => pick(WORDS)).join(" ");
  const durationMs = 40 + random() ** 4 * 2000;
  const reply = JSON.stringify({ id, status: "open", subject: note });
  const summary = { succeeded: "", failed: "The provider answered 503.", denied: "Denied by a person." }[status];
  const exchange = {
    request: {
      method: isWrite ? "PUT" : "GET",
      url: `https://${tool.connection_name}.example.com/api/v2/${RECORDS[tool.connection_name]}s/${id}.json`,
      effect: isWrite ? "write" : "read",
      headers: { accept: "application/json" },
      body: isWrite ? JSON.stringify({ note }) : undefined,
    },
    ...(status === "succeeded" ? { fate: status, status: 200, replyBody: reply } : { fate: "rejected", status: 503 }),
    durationMs: Math.round(durationMs),
  };
  const details = {
    events: [{ at, text: `${status === "denied" ? "Ask" : "Allow"}: set on the connection` }],
    exchanges: status === "denied" ? [] : [exchange],
    console: [],
    result: summary || reply,
  };
  return {
    ...tool,
    at,
    status,
    summary,
    actor: agent.name,
    agent_id: agent.id,
    duration_ms: durationMs,
    arguments: JSON.stringify(isWrite ? { id: String(id), note } : { id: String(id) }),
    details: JSON.stringify(details),
  };
}

async function addToolsAndAgents(env) {
  const files = Object.entries(RECORDS).flatMap(([key, record]) => [
    [`${key}/connection.json`, { base_url: "http://127.0.0.1:9", token_input: { token: SECRET } }],
    ...VERBS.map((verb) => `${verb}_${record}`).map((name) => [
      `${key}/${name}.tool.json`,
      httpTool({ method: "GET", endpoint: `/${record}s/{id}` }, { id: "string" }, { name }),
    ]),
  ]);
  const folder = writeFiles(makeTempDir(), Object.fromEntries(files));
  const commands = AGENTS.map((name) => ["agent", "add", name, "--connection", ...Object.keys(RECORDS)]);
  for (const command of [["apply", folder, "--publish"], ...commands]) {
    const { code, stderr } = await runCommand(command, env);
    assert.equal(code, 0, stderr);
  }
  removeDir(folder);
}
