import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { textCell } from "../../main/activity/csv.ts";
import { json } from "../fakes/api.ts";
import { holdClock, until } from "../support/clock.ts";
import { filesContaining, makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { openReleasedData } from "../support/released-data.ts";
import { ANY_REQUEST_TOOL, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];

const app = await Toolbooth.shared();
const { activity } = app.windowApi();

const idsOf = async (filter) => (await activity.list({ limit: 200, ...filter })).map(({ id }) => id);

/** Writes a call's entry as the call path does, at any time, and gives its id. */
function record(
  { at = Date.now(), input = {}, status = "succeeded", summary = "", result = "", ...subject },
  on = app,
) {
  const clock = vi.spyOn(Date, "now").mockReturnValue(at);
  const call = on.core.activity.prepareCall("Bot", { toolName: "tool", ...subject }, JSON.stringify(input));
  call.open();
  clock.mockRestore();
  const details = { events: [], exchanges: [], console: [] };
  if (status === "running" || status === "waiting") call.save(details, status);
  else call.finish(details, { status, summary, result, durationMs: 1 });
  return on.core.log.list({ limit: 1 })[0].id;
}

async function ownApp(starting = Toolbooth.start()) {
  const own = await starting;
  onTestFinished(() => own.dispose());
  return own;
}

/** A query first indexes new entries for 40 ms at most. On a busy computer, that would leave some of them out. */
function freezeMonotonicClock() {
  const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => clock.mockRestore());
}

describe("search", () => {
  beforeEach(freezeMonotonicClock);

  test("finds a record's id in the arguments, the path, the query, the body or the result of a call just made", async () => {
    const source = toolSource(
      "touch",
      `const id = 4800 + 12;
       await http.request({
         method: "POST",
         path: input.place === "path" ? "/tickets/" + id + ".json" : "/tickets",
         params: input.place === "query" ? { q: "ticket #" + id } : {},
         data: { note: input.place === "body" ? "See\\n" + id : "" },
       });
       return input.place === "result" ? "Merged into #" + id : null;`,
      { properties: { place: { type: "string" } } },
    );
    const { call, agent } = await app.setUp(source);
    const places = ["ticket 4812", "path", "query", "body", "result"];
    for (const place of [...places, "48120", "14812", "nowhere"]) await call({ place });
    const placesFor = async (text) =>
      (await idsOf({ text, agentId: agent.id }))
        .map((id) => JSON.parse(app.core.log.get(id).arguments).place)
        .reverse();
    for (const text of ["4812", "#4812", " 4812 ", '"4812"', "Ticket 4812", "４８１２"])
      expect([text, await placesFor(text)]).toEqual([text, places]);
    expect(await placesFor("/tickets/4812.json")).toEqual(["path"]);
    expect(await placesFor("4812*")).toEqual([...places, "48120"]);
  });

  test("finds the call that made a record by the provider's reply, and not those that only listed it", async () => {
    const source = toolSource("make", 'await http.request({ method: input.method, path: "/refunds" });', {
      properties: { method: { type: "string" } },
    });
    const { call, agent, api } = await app.setUp(source);
    api.answer = (_, response) => response.end("RF77123");
    for (const method of ["POST", "GET"]) await call({ method });
    const found = await idsOf({ text: "RF77123", agentId: agent.id });
    expect(found.map((id) => app.core.log.get(id).arguments)).toEqual(['{"method":"POST"}']);
  });

  test.each([
    ["cats AND dogs", "cats AND dogs", "cats dogs"],
    ["cats OR dogs", "cats or dogs", "cats"],
    ["cats NOT dogs", "cats, not dogs", "cats"],
    ["NEAR(cats dogs)", "near cats and dogs", "cats dogs"],
    ["facets:statussucceeded", "facets: statussucceeded", "anything"],
    ["-cats ^dogs", "cats dogs", "dogs"],
    ['"late refund"', "a late refund", "refund late"],
    ['say "hi', 'say "hi"', "say"],
    ["O'Brien", "Mr O’Brien", "Brien"],
    ["a*b", "a*b", "axb"],
    ["pay*", "payment", "paid"],
    ["refundi*", "refunding", "refund"],
    ["INV-20*", "INV-2027", "INV-30"],
    ["ann@example.com", "to ann@example.com.", "ann@example.org"],
    ["zurich", "ZÜRICH", "zurch"],
    ["zuri*", "Zürich", "zur"],
    ["Zu\u0308rich", "Zürich", "rich"],
    ["москва", "Москва", "Минск"],
    ["請求書", "東京の請求書です", "請求"],
    ["4812", "注文4812を返金", "注文48120"],
    ["4812", "🧾4812", "🧾"],
    ["reports", "C:\\new\\reports", "eports"],
    ["00412", "00412", "412"],
  ])("%s finds %j and not %j", async (text, found, missed) => {
    const toolId = randomUUID();
    const [id] = [found, missed].map((note) => record({ toolId, input: { note } }));
    expect(await idsOf({ text, toolId })).toEqual([id]);
  });

  test("reads a result's escaped letters as letters", async () => {
    const id = record({ result: String.raw`{"name":"M\u00fcller"}` });
    expect(await idsOf({ text: "Müller" })).toEqual([id]);
  });

  test("a beginning finds all that have it, whether few words do or many", async () => {
    const ids = Array.from({ length: 40 }, (_, index) => record({ input: { id: `zq${100 + index}` } })).reverse();
    expect(await idsOf({ text: "ZQ1*" })).toEqual(ids);
    expect(await idsOf({ text: "ZQ13*" })).toEqual(ids.slice(0, 10));
  });

  test("whatever is typed finds the call that holds it, and no call without words like it", async () => {
    const syntax = fc.constantFrom(
      ...'"*():^-+{},\\ \n\0',
      " AND ",
      " OR ",
      " NOT ",
      "NEAR(",
      "words:",
      "é",
      "東",
      "7",
    );
    const typed = fc.array(fc.oneof(syntax, fc.string({ unit: "grapheme", maxLength: 3 })), { maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(typed, async (parts) => {
        const [toolId, text] = [randomUUID(), parts.join("")];
        const [id] = [`${text} needle`, text].map((note) => record({ toolId, input: [note] }));
        expect(await idsOf({ text: `${text} needle`, toolId })).toEqual([id]);
      }),
    );
  });

  test("follows a call that changes after it was indexed, and counts it once", async () => {
    const { call, agent, api, tool } = await app.setUp(REFUND_TOOL, { permission: "ask" });
    api.answer = (_, response) => json(response, { id: "late9911" });
    const result = call({ amount: 1 });
    const prompt = await app.promptOf(agent);
    const waiting = await idsOf({ agentId: agent.id, status: "open" });
    expect(waiting).toHaveLength(1);
    app.core.approvals.approve(prompt.id);
    await result;
    expect(await idsOf({ agentId: agent.id, status: "open" })).toEqual([]);
    expect(await idsOf({ text: "late9911", status: "succeeded" })).toEqual(waiting);
    const { durationMs, details } = app.core.log.get(waiting[0]);
    const totals = await activity.totals({ since: Date.now() - HOUR, stepHours: 9 });
    expect(totals.filter(({ toolId }) => toolId === tool.id)).toMatchObject([
      { calls: 1, errors: 0, partial: 0, totalMs: durationMs - details.waitedMs },
    ]);
  });

  test.each([200, 422])("with bodies switched off, no body of a call that got a %i can be found", async (status) => {
    const source = toolSource(
      "send",
      `console.log("canary" + "console");
       return http.request({ method: "POST", path: "/tickets/" + input.id, data: { note: "canary" + "request" } });`,
      { properties: { id: { type: "string" } } },
    );
    const own = await ownApp();
    const { call, api } = await own.setUp(source, { connection: { log_bodies: false } });
    api.answer = (_, response) => json(response, { message: "canaryreply" }, status);
    expect((await call({ id: "4812" })).text).toContain("canaryreply");
    expect(own.core.log.list({ text: "tickets/4812", limit: 9 })).toHaveLength(1);
    expect(own.core.log.list({ text: "canary*", limit: 9 })).toEqual([]);
    for (const word of ["canaryreply", "canaryrequest"]) expect(filesContaining(own.dataDir, word)).toEqual([]);
  });

  test.each(["null", '{"exchanges":7}', "{cut"])("an entry damaged to %s hides no other", async (details) => {
    const toolId = randomUUID();
    const ids = [record({ toolId }), record({ toolId })];
    app.core.store.database.prepare("UPDATE activity SET details = ? WHERE id = ?").run(details, ids[0]);
    expect(await idsOf({ toolId })).toEqual(ids.toReversed());
    expect((await activity.get({ id: ids[0] })).status).toBe("succeeded");
  });
});

test("every mix of filters, page by page, gives just the entries that fit, newest first", async () => {
  freezeMonotonicClock();
  const own = await ownApp();
  const groups = {
    succeeded: ["succeeded"],
    failed: ["failed", "interrupted"],
    refused: ["refused", "denied", "expired", "cancelled"],
    open: ["running", "waiting"],
    changes: ["change", "alert"],
  };
  const [agents, tools] = [0, 1].map(() => [randomUUID(), randomUUID()]);
  const connections = [await own.addConnection(), await own.addConnection()];
  const subjects = fc.record({
    status: fc.constantFrom(...Object.values(groups).flat()),
    agentId: fc.constantFrom(...agents, undefined),
    toolId: fc.constantFrom(...tools, undefined),
    connection: fc.constantFrom(...connections, undefined),
    summary: fc.constantFrom("red", "green"),
  });
  const samples = await fc.sample(subjects, { numRuns: 150 });
  const start = Date.now();
  for (const [index, subject] of samples.entries()) {
    if (!groups.changes.includes(subject.status)) record({ ...subject, at: start + index }, own);
    else {
      const clock = vi.spyOn(Date, "now").mockReturnValue(start + index);
      own.core.activity[subject.status === "change" ? "recordChange" : "recordAlert"](subject.summary, subject);
      clock.mockRestore();
    }
  }
  const all = own.core.log.list({ limit: 1000 });
  expect(all.map(({ id }) => id)).toEqual(Array.from({ length: 152 }, (_, index) => 152 - index));
  const filters = fc.record(
    {
      text: fc.constantFrom("red", " "),
      status: fc.constantFrom(...Object.keys(groups)),
      agentId: fc.constantFrom(...agents),
      toolId: fc.constantFrom(...tools),
      connectionId: fc.constantFrom(...connections.map(({ id }) => id)),
      since: fc.integer({ min: start - 1, max: start + 151 }),
      callsOnly: fc.boolean(),
    },
    { requiredKeys: [] },
  );
  const api = own.windowApi().activity;
  await fc.assert(
    fc.asyncProperty(filters, fc.integer({ min: 3, max: 60 }), async (filter, limit) => {
      const fits = (entry) =>
        ["agentId", "toolId", "connectionId"].every((key) => !filter[key] || entry[key] === filter[key]) &&
        (filter.text !== "red" || entry.summary === "red") &&
        (!filter.status || groups[filter.status].includes(entry.status)) &&
        !(filter.callsOnly && groups.changes.includes(entry.status)) &&
        entry.at >= (filter.since ?? 0);
      const listed = [];
      for (let page; page?.length !== 0; listed.push(...page))
        page = await api.list({ ...filter, limit, before: listed.at(-1)?.id });
      expect(listed).toEqual(all.filter(fits));
    }),
  );
});

test("totals count each tool's ended calls by step, time only those that ran, and survive a restart", async () => {
  freezeMonotonicClock();
  const own = await ownApp();
  const hour = Math.floor(Date.now() / HOUR) - 10;
  const calls = [
    [-1, "a", "succeeded", 1],
    [0, "a", "succeeded", 10],
    [1, "a", "failed", 30],
    [1, "a", "denied", 9000],
    [1, "b", "succeeded", 5],
    [2, "a", "succeeded", 7],
    [3, "b", "running", null],
  ];
  for (const [offset, toolId, status, ms] of calls) {
    const id = record({ at: (hour + offset) * HOUR, toolId, toolName: `tool_${toolId}`, status }, own);
    own.core.store.database.prepare("UPDATE activity SET duration_ms = ? WHERE id = ?").run(ms, id);
  }
  own.core.activity.recordChange("Published", { toolId: "a" });
  const totals = () => own.windowApi().activity.totals({ since: hour * HOUR, stepHours: 2 });
  const ended = [
    { toolId: "a", toolName: "tool_a", hour, calls: 3, errors: 1, partial: 0, timed: 2, totalMs: 40, maxMs: 30 },
    { toolId: "b", toolName: "tool_b", hour, calls: 1, errors: 0, partial: 0, timed: 1, totalMs: 5, maxMs: 5 },
    {
      toolId: "a",
      toolName: "tool_a",
      hour: hour + 2,
      calls: 1,
      errors: 0,
      partial: 0,
      timed: 1,
      totalMs: 7,
      maxMs: 7,
    },
  ];
  expect(await totals()).toEqual(ended);
  await own.restart();
  const interrupted = { ...ended[1], hour: hour + 2, errors: 1, timed: 0, totalMs: 0, maxMs: 0 };
  expect(await totals()).toEqual([...ended, interrupted]);
});

describe("retention", () => {
  const summariesIn = (own, filter) => own.core.log.list({ limit: 2000, ...filter }).map(({ summary }) => summary);
  const upkeep = () => vi.advanceTimersByTime(5000);

  async function appWithCallsAged(...days) {
    holdClock();
    const own = await ownApp();
    for (const age of days) record({ at: Date.now() - age * DAY, toolId: "a", summary: `aged ${age}` }, own);
    return own;
  }

  /** Restarts the app on a computer whose clock is out by so many days. */
  async function runWithClockOutBy(own, days) {
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + days * DAY);
    await own.restart();
    upkeep();
    clock.mockRestore();
  }

  test("removes what is over 90 days old from the log, the index and the totals, and then follows the setting", async () => {
    const own = await appWithCallsAged(...Array(1200).fill(91), 89, 10, 1);
    const { activity: api, settings } = own.windowApi();
    const counts = async () => [
      own.core.store.database.prepare("SELECT count(*) FROM activity_search('aged')").pluck().get(),
      (await api.totals({ since: 0, stepHours: 1e6 }))[0].calls,
    ];
    await until(() => own.core.logIndex.catchUp(100));
    expect(await counts()).toEqual([1203, 1203]);
    upkeep();
    expect([summariesIn(own), await counts()]).toEqual([
      ["aged 1", "aged 10", "aged 89"],
      [3, 3],
    ]);
    await settings.setRetention({ days: 7 });
    upkeep();
    expect([summariesIn(own), await counts()]).toEqual([
      ["Set the log to keep 7 days", "aged 1"],
      [1, 1],
    ]);
  });

  test("the words of removed entries leave the data folder once the index is merged", async () => {
    const own = await appWithCallsAged();
    record({ at: Date.now() - 91 * DAY, input: { note: "qqcanaryword" } }, own);
    record({}, own);
    expect(summariesIn(own, { text: "qqcanaryword" })).toHaveLength(1);
    upkeep();
    own.core.store.eraseDeletedRows();
    expect(filesContaining(own.dataDir, "canaryword")).toEqual([]);
  });

  test("a clock that jumps a year ahead does not empty the log", async () => {
    const own = await appWithCallsAged(80, 1, 0);
    upkeep();
    await runWithClockOutBy(own, 365);
    expect(summariesIn(own)).toHaveLength(3);
  });

  test("a clock that was years behind or ahead for a while does not stop it", async () => {
    const own = await appWithCallsAged(...Array(600).fill(-3000), 10, 0);
    upkeep();
    await runWithClockOutBy(own, -3000);
    await own.windowApi().settings.setRetention({ days: 7 });
    upkeep();
    expect(summariesIn(own).filter((summary) => /^aged \d/.test(summary))).toEqual(["aged 0"]);
  });

  test("a log from before there was retention keeps everything, and can be searched", async () => {
    holdClock();
    const own = await ownApp(openReleasedData("format-1.sql"));
    const before = summariesIn(own);
    await runWithClockOutBy(own, 365);
    expect(summariesIn(own)).toEqual(before);
    expect(summariesIn(own, { text: "helper" })).toEqual(['Added the agent "Helper"']);
    expect((await own.windowApi().settings.get()).retentionDays).toBeNull();
  });
});

describe("export", () => {
  /** Reads strictly by RFC 4180. */
  function rowsOf(csv) {
    const rows = [[]];
    for (const [, quoted, bare, end] of csv.matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/gy)) {
      rows.at(-1).push(bare ?? quoted.replaceAll('""', '"'));
      if (end !== ",") rows.push([]);
    }
    return rows.slice(0, -1);
  }

  async function exported(filter, format, on = app) {
    const dir = makeTempDir();
    onTestFinished(() => removeDir(dir));
    const api = on.windowApi({ chooseFileToSave: async (name) => join(dir, name) }).activity;
    const path = await api.exportToFile({ filter, format });
    expect([readdirSync(dir), statSync(path).mode & 0o777]).toEqual([[`toolbooth-activity.${format}`], 0o600]);
    return readFileSync(path, "utf8");
  }

  test("a call is whole in JSON Lines, and one row under a heading in CSV", async () => {
    const { call, agent, name, connection } = await app.setUp(ANY_REQUEST_TOOL);
    await call({ options: { method: "POST", path: "/notes", data: { text: '=1+1\n"Zürich"' } } });
    const [entry] = app.callsOf(agent);
    const [filter, time] = [{ agentId: agent.id, callsOnly: true }, new Date(entry.at).toISOString()];
    expect(await exported(filter, "jsonl")).toBe(`${JSON.stringify({ ...entry, at: time })}\n`);
    const csv = await exported(filter, "csv");
    const [heading, ...rows] = rowsOf(csv.slice(1));
    expect(csv[0]).toBe("\uFEFF");
    expect(rows.map((row) => Object.fromEntries(row.map((cell, index) => [heading[index], cell])))).toEqual([
      {
        id: String(entry.id),
        time,
        status: "succeeded",
        actor: agent.name,
        connection: connection.settings.account_alias,
        production: "no",
        tool: name,
        revision: "1",
        duration_ms: String(Math.round(entry.durationMs)),
        summary: entry.summary,
        decisions: "Allow: set on the connection",
        arguments: entry.arguments,
        writes: "POST /notes",
        result: entry.details.result,
      },
    ]);
  });

  test.each(
    [
      "=1+1",
      "+41 44",
      "-2+3",
      "@SUM(A1)",
      "\tx",
      " =1",
      "＝1",
      "\u200B=1",
      "'kept",
      "#N/A",
      "$5",
      "(5)",
      "12345678901234567890",
      "00412",
      "1E5",
      "1/2",
      "TRUE",
      "false",
      "MARCH1",
      "Sep 2, 2027",
    ]
      .map((text) => [text, `'${text}`])
      .concat(
        ["Zürich", 'a "b", c', "two\nlines\r\nmore", '{"id":"007"}', "Agent 7", "INV-0042", ""].map((text) => [
          text,
          text,
        ]),
        [
          ["\t=1", "'\t'=1"],
          ["a;=1+1", "a;'=1+1"],
          ["a\n@b", "a\n'@b"],
        ],
      ),
  )("in CSV, %j is written as %j", async (text, cell) => {
    const toolId = randomUUID();
    record({ toolId, summary: text, result: text });
    const [heading, row] = rowsOf((await exported({ toolId }, "csv")).slice(1));
    expect(["summary", "result"].map((name) => row[heading.indexOf(name)])).toEqual([cell, cell]);
  });

  test("any text stays in its cell, gains only apostrophes, and starts no formula however the line is split", async () => {
    const texts = fc.string({ unit: fc.constantFrom(..."=+-@\t\r\n;,\" 0a'é") });
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        const [[cell, next]] = rowsOf(`${textCell(text)},next\r\n`);
        expect([cell.replaceAll("'", ""), next]).toEqual([text.replaceAll("'", ""), "next"]);
        for (const piece of cell.split(/[;\t\r\n]/)) expect(piece).not.toMatch(/^ *[-+=@]/);
        expect(cell).not.toMatch(/^\s*\d/);
      }),
    );
  });

  test("a cell is cut to what a spreadsheet can hold", () => {
    expect(rowsOf(`${textCell("a".repeat(60_000))}\r\n`)).toEqual([[`${"a".repeat(32_000)}…`]]);
  });

  test("has every entry once, across pieces, even while the index is far behind", async () => {
    holdClock();
    const own = await ownApp();
    const result = Array.from({ length: 4000 }, (_, index) => `w${index}`).join(" ");
    const ids = Array.from({ length: 450 }, () => record({ toolId: "a", result }, own)).reverse();
    const lines = (await exported({ toolId: "a" }, "jsonl", own)).trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line).id)).toEqual(ids);
    const csv = await exported({ toolId: "a" }, "csv", own);
    expect(csv.match(/^[^,\n]+/gm)).toEqual(["\uFEFFid", ...ids.map(String)]);
  });

  test("one that fails leaves the file that it was to replace", async () => {
    const own = await ownApp();
    const dir = writeFiles(makeTempDir(), { "log.csv": "last month" });
    onTestFinished(() => removeDir(dir));
    own.core.store.database.exec("DROP TABLE activity_search");
    const api = own.windowApi({ chooseFileToSave: async () => join(dir, "log.csv") }).activity;
    await expect(api.exportToFile({ filter: { toolId: "a" }, format: "csv" })).rejects.toThrow(/cannot be written/);
    expect([readdirSync(dir), readFileSync(join(dir, "log.csv"), "utf8")]).toEqual([["log.csv"], "last month"]);
  });
});
