import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { confinementFlags } from "../../main/isolation/launch.ts";
import { getNodePath } from "../../main/support/installation.ts";
import { json, startFakeApi } from "../fakes/api.ts";
import { holdClock, until } from "../support/clock.ts";
import { ROOT } from "../support/command.ts";
import { sandboxesOf } from "../support/processes.ts";
import { BODY_LINE, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const MiB = 2 ** 20;
const app = await Toolbooth.shared();

/** A tool that runs `body`, unless it is called with `{ tame: true }`. */
const setUp = (body) =>
  app.setUp(
    toolSource("t", `if (input.tame) return [typeof ({} as any).polluted, [1].map(String)]; ${body}`, {
      properties: { tame: {}, n: { type: "integer" } },
    }),
  );
const TAME_RESULT = { isError: false, text: '["undefined",["1"]]' };
const resultOf = async (body) => JSON.parse((await (await setUp(body)).call()).text);

/** A call on another connection that is under way until `finish` is called. */
async function startBystander() {
  const { api, call } = await setUp('const mine = "kept"; await http.request({ path: "/" }); return mine;');
  const arrived = Promise.withResolvers();
  api.answer = (_, response) => arrived.resolve(response);
  const result = call();
  const response = await arrived.promise;
  return () => {
    json(response, {});
    return result;
  };
}

describe("a hostile handler gets a clear error, harms no other connection, and leaves the next call clean", () => {
  test.each([
    ["never settles", "await new Promise(() => {});", "never finishes"],
    [
      "never settles after a request",
      'await http.request({ path: "/" }); await new Promise(() => {});',
      "never finishes",
    ],
    ["recurses", "const f = (n) => f(n + 1) + 1; return f(0);", "Maximum call stack size exceeded"],
    [
      "fills its heap",
      "const all = []; for (;;) all.push({ text: 'x'.repeat(100) + all.length });",
      "128 MiB of memory",
    ],
    [
      "fills buffers",
      "const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1));",
      /allocation failed|128 MiB of memory/,
    ],
    ["aborts V8 with an array", "return new Array(1e9).fill(1).length;", "128 MiB of memory"],
    ["aborts V8 with a split", 'return "a".repeat(2 ** 28).split("").length;', "128 MiB of memory"],
    ["adds to Object.prototype", "(Object.prototype as any).polluted = 1;", "prototypes are frozen"],
    ["pollutes through keys", 'const o = {}; o["__proto__"]["polluted"] = 1;', "prototypes are frozen"],
    ["replaces Object.prototype.toString", 'Object.prototype.toString = () => "";', "prototypes are frozen"],
    ["replaces Array.prototype.map", "Array.prototype.map = () => [];", "prototypes are frozen"],
    ["replaces Promise.prototype.then", "Promise.prototype.then = null;", "prototypes are frozen"],
    ["returns a huge value", 'return "x".repeat(20 * 2 ** 20);', "larger than 1 MiB"],
    [
      "returns a circular value",
      "const o = {}; o.self = o; return o;",
      "The result is not JSON: Converting circular structure",
    ],
    ["returns a BigInt", "return 1n;", "The result is not JSON"],
    ["throws a huge message", 'throw new Error("x".repeat(1e7));', /^x{2047}…$/],
    ["throws what cannot be read", "throw new Proxy({}, { getPrototypeOf() { throw 1; } });", "cannot be shown"],
    ["builds code from text", 'return (async () => {}).constructor("return 1")();', "cannot run text as code"],
    [
      "floods requests",
      'return Promise.all(Array.from({ length: 5000 }, () => http.request({ path: "/" })));',
      "at most 10 requests",
    ],
  ])("one that %s", async (_, body, message) => {
    const [finishBystander, { call, api }] = [await startBystander(), await setUp(body)];
    expect(await call()).toMatchObject({
      isError: true,
      text: expect.stringMatching(message instanceof RegExp ? message : RegExp.escape(message)),
    });
    expect(api.requests.length).toBeLessThanOrEqual(10);
    expect(await finishBystander()).toMatchObject({ isError: false, text: '"kept"' });
    expect(await call({ tame: true })).toMatchObject(TAME_RESULT);
  });

  test.each([
    ["loops", "for (;;);"],
    ["loops through promises", "for (;;) await null;"],
    ["backtracks in a pattern", '/^(a+)+$/.test("a".repeat(60) + "!");'],
    ["loops while its result is read", "return { get value() { for (;;); } };"],
  ])("one that %s is stopped at 60 s, and not before", async (_, body) => {
    const { call, agent, api } = await setUp(`await http.request({ path: "/" }); ${body}`);
    holdClock();
    const result = call();
    await until(() => api.requests.length === 1);
    vi.advanceTimersByTime(59_999);
    const finishBystander = await startBystander();
    expect(await call({ tame: true })).toMatchObject(TAME_RESULT);
    expect(app.callsOf(agent)[0].status).toBe("running");

    vi.advanceTimersByTime(1);
    expect(await result).toMatchObject({
      isError: true,
      text: "The call was stopped at its limit of 60 s. No write has taken effect.",
    });
    expect(await finishBystander()).toMatchObject({ text: '"kept"' });
    expect(await call({ tame: true })).toMatchObject(TAME_RESULT);
  });
});

test("nothing carries over between calls", async () => {
  const source = `let count = 0;\n${toolSource("t", 'const seen = [count++, globalThis["left"], Math["left"], RegExp.$1]; globalThis["left"] = Math["left"] = "data"; /(data)/.test("data"); JSON.stringify = null; return seen;')}`;
  const { call } = await app.setUp(source);
  for (let round = 0; round < 3; round += 1) {
    const results = await Promise.all([call(), call(), call()]);
    expect(results.map(({ text }) => text)).toEqual(Array(3).fill('[0,null,null,""]'));
  }
});

test("a rejection that one call leaves unhandled never reaches another", async () => {
  const { call } = await setUp('Promise.reject(new Error("Private")); return 1;');
  // The second batch meets the isolates that the first has used.
  for (let batch = 0; batch < 2; batch += 1) {
    const results = await Promise.all(Array.from({ length: 200 }, (_, n) => call({ tame: n % 2 === 0 })));
    expect(results.filter((_, n) => n % 2 === 0)).toMatchObject(Array(100).fill(TAME_RESULT));
  }
});

test("code that runs on after the result can neither send nor hold up the next call", async () => {
  const { call, api } = await setUp(
    '(async () => { for (let i = 0; i < 50; i++) await null; http.request({ path: "/late" }); for (;;) await null; })(); return 1;',
  );
  expect(await call()).toMatchObject({ isError: false, text: "1" });
  expect(await call({ tame: true })).toMatchObject(TAME_RESULT);
  expect(api.requests).toEqual([]);
});

test("a tool that has crashed runs apart from its connection's other tools", async () => {
  const { call, client, connection, api } = await setUp('return "a".repeat(2 ** 28).split("").length;');
  await app.publish(connection, toolSource("calm", 'return (await http.request({ path: "/" })).status;'), {
    permission: "allow",
  });
  expect(await call()).toMatchObject({ text: expect.stringContaining("The sandbox stopped") });

  api.answer = async (_, response) => json(response, await call());
  expect(await client.call(`${connection.settings.tool_prefix}calm`)).toMatchObject({ isError: false, text: "200" });
});

test("a reply that nests without end is an error of that call only", async () => {
  const { call, api } = await setUp('return (await http.request({ path: "/" })).data;');
  api.answer = (_, response) =>
    response
      .writeHead(200, { "content-type": "application/json" })
      .end('{"0":'.repeat(50_000) + "1" + "}".repeat(50_000));
  expect(await call()).toMatchObject({ isError: true, text: expect.stringContaining("The result is not JSON") });
  expect(await call({ tame: true })).toMatchObject(TAME_RESULT);
});

test.each([
  [
    "laid out with tabs and CRLF",
    '\uFEFF{\r\n\t"a": "b\\n\u2028",\r\n\t"n": [1.50, 0.30000000000000004]\r\n}\r\n',
    { a: "b\n\u2028", n: [1.5, 0.30000000000000004] },
  ],
  ["with a long integer", '{"id":\n9007199254740993}', { id: "9007199254740993" }],
  ["that is one value", "null", null],
])("a reply %s reaches the handler whole", async (_name, body, data) => {
  const { call, api } = await setUp('return http.request({ path: "/" });');
  api.answer = (_, response) => response.writeHead(200, { "content-type": "application/json" }).end(body);
  expect(JSON.parse((await call()).text)).toEqual({ ok: true, status: 200, headers: expect.any(Object), data });
});

test("more callers than a process takes at once all get their own result", async () => {
  const { call, api } = await setUp("return [input.n, (await http.request({ path: `/${input.n}` })).data];");
  api.answer = ({ url }, response) => setTimeout(() => json(response, url), 300);
  const results = await Promise.all(Array.from({ length: 80 }, (_, n) => call({ n })));
  expect(results.map(({ text }) => JSON.parse(text))).toEqual(Array.from({ length: 80 }, (_, n) => [n, `/${n}`]));
});

describe("limits", () => {
  test("16 connections are served at once, and the next waits for one of them", async () => {
    const finishers = [];
    while (finishers.length < 16) finishers.push(await startBystander());
    const { call, agent, api } = await setUp('return (await http.request({ path: "/" })).status;');
    const result = call();
    await until(() => app.callsOf(agent).length === 1);
    // There may also be the warm spare.
    expect(sandboxesOf(process.pid).length).toBeLessThanOrEqual(17);
    expect(api.requests).toEqual([]);
    await finishers.pop()();
    expect(await result).toMatchObject({ text: "200" });
    await Promise.all(finishers.map((finish) => finish()));
  });

  test("a result has 1 MiB and no more, counted in bytes", async () => {
    const { call } = await setUp('return "é" + "x".repeat(input.n - 4);');
    expect(Buffer.byteLength((await call({ n: MiB })).text)).toBe(MiB);
    expect(await call({ n: MiB + 1 })).toMatchObject({
      isError: true,
      text: expect.stringContaining("larger than 1 MiB"),
    });
  });

  test("a handler may hold nearly 128 MiB, call after call, and not more", async () => {
    const { call } = await setUp("return new Uint8Array(input.n * 2 ** 20).fill(1).length / 2 ** 20;");
    for (let round = 0; round < 3; round += 1) expect(await call({ n: 120 })).toMatchObject({ text: "120" });
    expect(await call({ n: 136 })).toMatchObject({ isError: true, text: expect.stringContaining("128 MiB of memory") });
  });

  test("the console keeps 200 lines", async () => {
    const { call, agent } = await setUp("for (let i = 1; i <= input.n; i++) console.log(i, { a: [i] });");
    await call({ n: 200 });
    await call({ n: 100_000 });
    const [within, beyond] = app.callsOf(agent).map(({ details }) => details.console);
    expect([within.length, within.at(-1)]).toEqual([200, '200 {"a":[200]}']);
    expect(beyond.slice(199)).toEqual(['200 {"a":[200]}', "[further output is left out]"]);
  });
});

describe("what a handler has", () => {
  test("no way out but the connection", async () => {
    const names = [
      "fetch",
      "process",
      "require",
      "setTimeout",
      "eval",
      "WebAssembly",
      "SharedArrayBuffer",
      "Atomics",
      "FinalizationRegistry",
      "guest",
    ];
    expect(await resultOf(`return ${JSON.stringify(names)}.filter((name) => name in globalThis);`)).toEqual([]);
  });

  test("URL, URLSearchParams, atob and btoa", async () => {
    const body =
      'const url = new URL("../b?x=1 2", "https://Bücher.example/a/c"); url.searchParams.append("y", "é"); return [url.href, String(new URLSearchParams({ q: "a&b" })), atob(btoa("hi"))];';
    expect(await resultOf(body)).toEqual(["https://xn--bcher-kva.example/b?x=1+2&y=%C3%A9", "q=a%26b", "hi"]);
  });

  test("objects and errors that can shadow what they inherit", async () => {
    const body =
      'const counts = {}; for (const word of ["constructor", "toString"]) counts[word] = 1; const error = new Error(); error.name = "Mine"; error.message = "m"; return [counts, `${error}`];';
    expect(await resultOf(body)).toEqual([{ constructor: 1, toString: 1 }, "Mine: m"]);
  });

  test("errors that it can catch, with their status", async () => {
    const { call, api } = await setUp(
      'try { await http.request({ path: "/" }); } catch (e) { return [e instanceof Error, e.status, e.message]; }',
    );
    api.answer = (_, response) => response.writeHead(404).end("No such invoice");
    expect(JSON.parse((await call()).text)).toEqual([true, 404, "HTTP 404 Not Found: No such invoice"]);
  });

  test.each([
    ["params: { id: Number('x') }", '"id" is NaN'],
    ["params: new URLSearchParams('a=1') as any", '"params" is a URLSearchParams'],
    ["method: 'POST', data: { ids: new Set([1]) }", '"ids" is a Set'],
    ["...{ transformRequest() {} }", '"transformRequest" is a function'],
  ])("no silent loss of %s", async (options, message) => {
    const { call, api } = await setUp(`await http.request({ path: "/", ${options} });`);
    expect([(await call()).text, api.requests]).toEqual([expect.stringContaining(message), []]);
  });

  test.each(['\ntype A = 1;\nthrow new Error("Mine");', '\ninterface A {}\nreturn http.request({ path: "/.." });'])(
    "the administrator gets the source line of a failure",
    async (body) => {
      const { call, agent } = await setUp(body);
      expect((await call()).text).not.toContain("tool.js");
      expect(app.callsOf(agent)[0].details.line).toBe(BODY_LINE + 2);
    },
  );
});

test("code that escaped the isolate could reach no file, process or socket", async () => {
  const api = await startFakeApi();
  const attempts = `
    const codeOf = async (attempt) => { try { await attempt(); return "allowed"; } catch (error) { return error.code; } };
    Promise.all([
      () => require("fs").readFileSync(${JSON.stringify(join(app.dataDir, "toolbooth.db"))}),
      () => require("fs").writeFileSync(${JSON.stringify(join(app.dataDir, "planted"))}, ""),
      () => require("child_process").execFileSync(process.execPath, ["-v"]),
      () => require("events").once(require("net").connect(${new URL(api.url).port}, "127.0.0.1").unref(), "connect"),
    ].map(codeOf)).then((codes) => console.log(codes.join()));`;
  const flags = confinementFlags(join(ROOT, "node_modules", "isolated-vm"));
  const { stdout } = spawnSync(getNodePath(), [...flags, "-e", attempts], { encoding: "utf8", env: {} });
  await api.close();
  expect(stdout.trim().split(",")).toEqual(Array(4).fill("ERR_ACCESS_DENIED"));
});
