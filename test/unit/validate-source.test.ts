import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkSource } from "../../main/tools/code/checker/check-source.ts";
import { BODY_LINE, toolSource } from "../support/sources.ts";

const properties = {
  text: { type: "string" },
  note: { type: "string" },
  count: { type: "integer", default: 1 },
  status: { enum: ["open", "closed"] },
  tags: { type: "array", items: { type: "string" } },
  address: { type: "object", properties: { city: { type: "string" } }, additionalProperties: false },
  extra: { type: "object" },
};
const withBody = (body) => toolSource("t", body, { properties, required: ["text"] });
const messagesFor = (source) => checkSource(source).problems.map(({ message }) => message);
const DATA = 'const { data } = await http.request({ path: "/" });';

test("the starter validates, and its definition is read without running it", () => {
  const starter = readFileSync("resources/authoring/example.tool.ts", "utf8");
  const { problems, definition, build } = checkSource(`for (;;) {}\n${starter}`);
  expect(problems).toEqual([]);
  expect(definition).toMatchObject({ name: "get_item", readOnly: true, inputSchema: { required: ["id"] } });
  expect(build.program.code).toContain("encodeURIComponent");
});

describe("ordinary untyped JavaScript validates", () => {
  test.each([
    "const [, year, month] = /(\\d+)-(\\d+)/.exec(input.text) || []; return year + month.length;",
    "const [whole] = input.text.match(/a/) ?? []; return whole;",
    "const { groups: { id } = {} } = /(?<id>\\d+)/.exec(input.text) || {}; return id;",
    "return input.text.match(/a/)[0] + input.note.trim();",
    `${DATA} return data.items.map((item, index) => ({ id: item.id, index })).filter(Boolean).sort((a, b) => a.id - b.id);`,
    `${DATA} return data.reduce((sums, row) => { sums[row.kind] = (sums[row.kind] || 0) + row.total; return sums; }, {});`,
    `${DATA} return Object.entries(data).map(([key, value]) => key + value.name);`,
    `${DATA} return Object.values(data).map(({ id }) => id);`,
    `${DATA} return Object.values(data).reduce((sum, n) => sum + n, 0) * 2;`,
    `${DATA} for (const value of Object.values(data)) for (const row of value) console.log(row.id, value[0], value());`,
    `${DATA} return [...new Set(data.map((row) => row.tag))].map((tag) => encodeURIComponent(tag.trim() + tag));`,
    `${DATA} return Array.from(data).map((row) => http.request({ path: row, params: { id: row } }));`,
    `${DATA} const byId = new Map(data.map((row) => [row.id, row])); return { ...byId.get(1), name: byId.get(1).name };`,
    `${DATA} return Object.entries(Object.groupBy(data, (row) => row.kind)).map(([kind, rows]) => rows[0].id + kind);`,
    `${DATA} return data.toSorted((a, b) => new Date(b.at) - new Date(a.at));`,
    "return (Date.now() - new Date(input.text)) / 1000;",
    'const params = {}; if (input.note) params.note = input.note; return http.request({ path: "/", params });',
    'const body = { text: input.text }; body.internal = true; const method = input.note ? "PUT" : "POST"; const options = { method, path: "/", data: body }; return http.request(options);',
    "const out = { rows: [], next: null }; out.rows.push(1); out.next = 'x'; let found; found = out; return found;",
    "function label(name, suffix) { return name + (suffix ?? ''); } return label(input.text);",
    "function page({ size = 10, after } = {}) { return [size, after]; } return page({ after: 3 });",
    'try { await http.request({ path: "/" }); } catch (error) { if (error.status === 404) return null; throw error; }',
    "const r = { total: 1 }; const show = () => r.late; r.late = 2; r.n ??= 0; r.n += 1; return show();",
    "const r = { total: 1 }; const fill = (o) => { o.more = 1; }; fill(r); return r.more;",
    "const r = {}; [r.a, ...r.b] = input.tags; ({ city: r.c } = input.address); return [r.a, r.b, r.c];",
    "const r = { total: 1 }; for (const tag of input.tags) r[tag] = 1; return r.urgent;",
    `${DATA} const r = { total: 1 }; Object.assign(r, data); return r.owner;`,
    `${DATA} let best = { total: 0 }; for (const row of data) best = row; return best.owner;`,
    `${DATA} let r = {}; if (input.note) r = data; const { owner } = r; return owner;`,
    `${DATA} const r = { user: { id: 1 } }; r.user = data; return r.user.owner;`,
    `${DATA} const rows = [{ id: 1 }]; rows.push(...data); return rows.map((row) => row.owner);`,
    `${DATA} const rows = [{ id: 1 }]; const load = (list) => list.push(data); load(rows); return rows[1].owner;`,
    `${DATA} return input.tags.reduce((best, tag) => data[tag], { total: 0 }).owner;`,
    `${DATA} const byId = new Map([[1, { id: 1 }]]); byId.set(2, data); return byId.get(2).owner;`,
    `${DATA} const show = (row = { id: 1 }) => row.owner; return data.map(show);`,
    "const r = { ...input.extra, total: 1 }; return [r.owner, (input.extra ?? {}).owner, (input.extra || { a: 1 }).owner];",
    "const pick = () => { if (input.note) return { a: 1 }; return input.extra; }; return pick().owner;",
    "let r = { a: 1 }; r = { a: 1, [input.text]: 2 }; return r.owner;",
    `${DATA} let r = { a: 1 }, s = { b: 1 }; ({ first: r } = data); for (s of data); return [r.owner, s.owner];`,
    `${DATA} let make = () => ({ a: 1 }); make = () => data; return make().owner;`,
    "return new Proxy({ a: 1 }, { get: (_, key) => key }).owner;",
    "class A { run() { return this.n; } } class B extends A { constructor(public n) { super(); } } return new B(1).run();",
    "try { return 1; } catch (error) { return error instanceof Error && error.code; }",
    "const error = new Error('No'); error.code = 'none'; throw error;",
    "class Miss extends Error { constructor(id) { super('Missing'); this.id = id; } } throw new Miss(1);",
    "await new Promise((resolve) => resolve()); return (await new Promise((resolve) => resolve({ a: 1 }))).a;",
    "return parseInt(input.count) + parseFloat(input.count) + Number(isNaN(input.text));",
    'return (await Promise.allSettled([http.request({ path: "/" })])).filter((r) => r.status === "fulfilled").map((r) => r.value.data);',
    'return new URL("https://a.example/?q=1").searchParams.get("q") + btoa(atob("YQ==")) + new URLSearchParams({ a: 1 });',
    "const fetch = (process) => ({ require: process, eval() {}, setTimeout: 1 }); const { require: local } = fetch(1); return [local, fetch(2).eval, { fetch }];",
    "type Row = { process: Function }; const rows: Row[] = []; enum Kind { A } return [rows, Kind.A];",
  ])("%s", (body) => {
    expect(messagesFor(withBody(body))).toEqual([]);
  });

  test("helpers, constants and types may stand beside the tool, under any name", () => {
    expect(
      messagesFor(
        `const URL = "/a", name = 1;\ninterface Row { id: string }\nfunction f(x) { return x; }\n${withBody("return f(URL + name);")}`,
      ),
    ).toEqual([]);
  });
});

describe("type errors block", () => {
  test.each([
    ["return input.txet;", "'txet' does not exist"],
    ["return input.text.toFixed(2);", "'toFixed' does not exist on type 'string'"],
    ["return input.count.trim();", "on type 'number'"],
    ['return input.status === "opne";', "no overlap"],
    ["return input.tags[0].push(1);", "on type 'string'"],
    ["return input.address.town;", "'town' does not exist"],
    ["const total: number = input.text; return total;", "not assignable"],
    ['return http.request({ url: "/" });', "'url' does not exist"],
    ['return http.get("/");', "'get' does not exist"],
    ['return http.request({ path: "/" }).data;', "'data' does not exist"],
    ['return (await http.request<{ id: string }>({ path: "/" })).data.name;', "'name' does not exist"],
    ["function f(a: number, b: number) { return a + b; } return f(1);", "Expected 2 arguments"],
    ["const value: unknown = 1; return value.id;", "'unknown'"],
    ["return missing;", "Cannot find name 'missing'"],
    ["const r = { total: 1 }; return r.totl;", "Did you mean 'total'?"],
    ["const r = { total: 1 }; console.log(JSON.stringify(r)); r.totl += 1; return r;", "'totl' does not exist"],
    ["const r = { sum: { total: 1 } }; const { totl } = r.sum; return totl;", "'totl' does not exist"],
    ["const params = {}; params.state = 1; return params.stat;", "'stat' does not exist"],
    ["const sum = () => ({ total: 1 }); return sum().totl;", "'totl' does not exist"],
    ["return input.tags.map((tag) => ({ label: tag })).map((row) => row.lable);", "'lable' does not exist"],
    ["class Box<T> { next: Box<T[]>; } console.log(new Box()); return new Box().nxt;", "'nxt' does not exist"],
    ["class Sum { constructor() { this.total = 1; } } return new Sum().totl;", "'totl' does not exist"],
  ])("%s", (body, message) => {
    const { problems, definition, build } = checkSource(withBody(body));
    expect(problems).toMatchObject([{ line: BODY_LINE, message: expect.stringContaining(message) }]);
    expect([definition?.name, build]).toEqual(["t", null]);
  });
});

test.each([
  ["return input.owner;", "add it to the properties in inputSchema."],
  ['return http.request({ path: "/" }).data;', "Await the value first: (await …)."],
  ["return console.table([]);", "add it where the value or its type is made."],
  ["const total: number = input.text;", "Convert the value, as with String(…) or Number(…), or give one that fits."],
  ['return http.request({ path: "/", body: 1 });', "Remove it, or check its spelling."],
  ["return http.request();", "Give all that is required, and nothing more."],
  ["return soql`a`;", "take it from the handler's arguments. A tool has few globals."],
  ['return input.status === "opne";', "Compare with a value that it can have."],
  ["const a = 1; a = 2;", "Declare it with let."],
  ["return input.tags.map((path) => { return await http.request({ path }); });", "Mark the function around it async."],
  ["return input.text();", "after a value whose type is wrong."],
  ["return input.text.lenght;", "Did you mean 'length'?"],
  ["return [1 2];", "bracket, quote or comma, here or just before."],
])("the error in `%s` ends in a remedy", (body, remedy) => {
  expect(messagesFor(withBody(body)).map((message) => message.slice(-remedy.length))).toEqual([remedy]);
});

describe("what the sandbox lacks is refused, with a remedy", () => {
  test.each([
    ['await fetch("/");', "Use connection.http.request"],
    ["globalThis.fetch;", "Use connection.http.request"],
    ['globalThis["process"];', "Secrets belong in the connection"],
    ["return { process };", "Secrets belong in the connection"],
    ['require("fs");', "no imports"],
    ['await import("fs");', "no imports"],
    ["setTimeout(() => {}, 1);", "cannot wait"],
    ['eval("1");', "text as code"],
    ['new Function("return 1");', "text as code"],
    ["new WebAssembly.Memory({ initial: 1 });", "WebAssembly is not available"],
    ["new SharedArrayBuffer(8);", "Use ArrayBuffer"],
    ['// @ts-ignore\nfetch("/");', "Use connection.http.request"],
  ])("%s", (body, remedy) => {
    expect(messagesFor(withBody(body))).toEqual([expect.stringContaining(remedy)]);
  });

  test.each([
    ['import fs from "fs";', "no imports"],
    ["export const a = 1;", "no imports or exports"],
    ['/// <reference lib="dom" />', "no imports"],
    ["declare const secret: string;", "Remove this declaration"],
    ["await 1;", "Move this await"],
  ])("%s at the top level", (line, remedy) => {
    expect(checkSource(`${line}\n${withBody("")}`).problems[0]).toMatchObject({
      line: 1,
      message: expect.stringContaining(remedy),
    });
  });
});

describe("the definition", () => {
  const valid = withBody("");
  test.each([
    ["nothing", "", "No tool found"],
    ["another variable", valid.replace("const tool", "const mine"), "exactly one tool"],
    ["let", valid.replace("const tool", "let tool"), "exactly one tool"],
    ["a second tool", valid + valid.replace("const tool", "const other"), "exactly one tool"],
    ["a computed name", valid.replace('name: "t"', 'name: "t".trim()'), "out in full"],
    ["a spread", valid.replace('name: "t"', '...{ name: "t" }'), "only these fields"],
    ["a misspelt field", valid.replace("name:", "readonly: true, name:"), "only these fields"],
    ["no description", valid.replace(/description: ".*?",/, ""), "Add description"],
    ["a space in the name", valid.replace('"t"', '"get item"'), "letters, digits"],
    ["an open schema", valid.replace(/,"additionalProperties":false\},\n/, "},\n"), "additionalProperties: false"],
    ["a syntax error", valid.replace("=> {", "=> {{"), "expected"],
  ])("with %s is refused", (_, source, message) => {
    expect(checkSource(source)).toMatchObject({
      build: null,
      problems: expect.arrayContaining([expect.objectContaining({ message: expect.stringContaining(message) })]),
    });
  });

  test("may use templates, joined strings, negative numbers and `as const`", () => {
    const source = toolSource("t", "", {
      properties: { n: { minimum: -1 } },
      extra: 'title: `A ` + "title", outputSchema: { type: "object" } as const,',
    });
    expect(checkSource(source).build.definition).toMatchObject({
      title: "A title",
      outputSchema: { type: "object" },
      inputSchema: { properties: { n: { minimum: -1 } } },
    });
  });

  test("types its input through all 32 levels of a schema", () => {
    const objectOf = (levels) =>
      levels === 1 ? { type: "string" } : { type: "object", properties: { a: objectOf(levels - 1) } };
    const source = toolSource("t", `return input${".a".repeat(31)}.toFixed();`, { properties: { a: objectOf(31) } });
    expect(messagesFor(source)).toEqual([expect.stringContaining("'toFixed' does not exist on type 'string'")]);
  });

  test("has a name of at most 64 characters", () => {
    expect(messagesFor(toolSource("n".repeat(64), ""))).toEqual([]);
    expect(messagesFor(toolSource("n".repeat(65), ""))).toEqual([expect.stringContaining("1–64")]);
  });

  test("has its schema's faults shown at the very key", () => {
    const source = toolSource("t", "", { properties: { note: { type: "string", maxlength: 5 } } });
    const column = source.split("\n")[2].indexOf('"maxlength"') + 1;
    expect(checkSource(source).problems).toMatchObject([
      { line: 3, column, message: expect.stringContaining('Did you mean "maxLength"') },
    ]);
  });
});

test("a damaged source gives problems inside the text or a build, and never an exception", async () => {
  const source = withBody(
    `${DATA} const [, a] = /x/.exec(input.text) || []; return { a, ids: data.map((row) => row.id) };`,
  );
  const splice = fc.tuple(
    fc.nat(source.length),
    fc.nat(12),
    fc.constantFrom("", "}", "{", "(", "`", '"', "...", "/*", "await ", "export ", "\0", "<T>", "})("),
  );
  await fc.assert(
    fc.property(splice, ([at, length, text]) => {
      const damaged = source.slice(0, at) + text + source.slice(at + length);
      const { problems, build } = checkSource(damaged);
      expect(build === null).toBe(problems.length > 0);
      for (const { line } of problems) expect(line).toBeLessThanOrEqual(damaged.split("\n").length);
    }),
    { numRuns: 300 },
  );
  expect(messagesFor(`${"(".repeat(50_000)}1`)).toEqual([expect.stringContaining("nests too deeply")]);
});
