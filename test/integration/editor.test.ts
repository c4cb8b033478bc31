import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveApi } from "../../main/api/serve-api.ts";
import { startUpstream, upstreamTool } from "../fakes/upstream.ts";
import { httpTool, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const ui = app.windowApi();

const createSource = (endpoint, method = "POST") => httpTool({ endpoint, method });
const getStatus = async ({ id }) => (await ui.tools.list()).find((tool) => tool.id === id).status;

/** An API session of its own, as each tab has, with the editor's requests for one tool. */
function openTab({ id, connectionId }) {
  const pendingRequests = new Map();
  const session = serveApi(app.service, { kind: "desktop" }, (json) => {
    const { id: requestId, data, failure } = JSON.parse(json);
    if (failure) pendingRequests.get(requestId).reject(new Error(failure.message));
    else pendingRequests.get(requestId).resolve(data);
  });
  const send = (type, path, input) => {
    const requestId = pendingRequests.size + 1;
    pendingRequests.set(requestId, Promise.withResolvers());
    session.receive(JSON.stringify({ id: requestId, type, path, input }));
    return pendingRequests.get(requestId).promise;
  };
  const draft = { toolId: id, connectionId, kind: "http", baseRevision: 1 };
  return {
    close: session.close,
    typeText: (text) => send("mutation", "tools.keepUnsaved", { ...draft, text }),
    saveDraft: (source) => send("mutation", "tools.saveDraft", { ...draft, source }),
    discardText: () => send("mutation", "tools.discardUnsaved", { id }),
    readText: async (backupId) => (await send("query", "tools.open", { id, backupId })).unsaved?.text,
  };
}

describe("unsaved text", () => {
  test("of one tab survives typing, discarding and saving in another", async () => {
    const tool = await app.save(await app.addConnection(), createSource("/a"));
    const [first, second] = [openTab(tool), openTab(tool)];
    const backupId = await first.typeText("first");
    await second.typeText("second");
    expect([await first.readText(), await second.readText()]).toEqual(["first", "second"]);
    await second.discardText();
    // A duplicated tab inherits the id from session storage.
    expect([await first.readText(), await second.readText(backupId)]).toEqual(["first", undefined]);
    await second.typeText(createSource("/b"));
    await second.saveDraft(createSource("/b"));
    expect([await first.readText(), await second.readText()]).toEqual(["first", undefined]);
  });

  test("of closed tabs is recovered once each, and a reloaded tab gets its own", async () => {
    const tool = await app.save(await app.addConnection(), createSource("/a"));
    const backupIds = [];
    for (const text of ["oldest", "older", "newest"]) {
      const tab = openTab(tool);
      backupIds.push(await tab.typeText(text));
      tab.close();
    }
    const [reloaded, second] = [openTab(tool), openTab(tool)];
    expect([await reloaded.readText(backupIds[0]), await second.readText()]).toEqual(["oldest", "newest"]);
    expect(await second.readText(backupIds[1])).toBe("older");
    expect([await openTab(tool).readText(), await openTab(tool).readText()]).toEqual(["newest", undefined]);

    await ui.tools.delete(tool);
    expect((await ui.tools.unsaved()).filter(({ toolId }) => toolId === tool.id)).toEqual([]);
  });
});

describe("a copy", () => {
  async function setUpCopy(source) {
    const [connection, target] = [await app.addConnection(), await app.addConnection()];
    const tool = await app.save(connection, source);
    const copyTool = (fields) => ui.tools.copy({ id: tool.id, connectionId: target.id, ...fields });
    return { connection, target, tool, copyTool };
  }

  test("keeps the target's test cases of the same name, and adds each case once", async () => {
    const { target, tool, copyTool } = await setUpCopy(createSource("/a"));
    const existing = await app.save(target, createSource("/b"));
    await ui.cases.put({ id: tool.id, version: 0, cases: [{ name: "A", result: "copied" }, { name: "B" }] });
    await ui.cases.put({ id: existing.id, version: 0, cases: [{ name: "A", result: "own" }, { name: "B" }] });
    await copyTool();
    await copyTool();
    expect((await ui.cases.list(existing)).cases).toMatchObject([
      { name: "A", result: "own" },
      { name: "B" },
      { name: "A (copy 1)", result: "copied" },
    ]);
  });

  test("has the text that the editor shows, after a rollback and before a save", async () => {
    const { connection, tool, copyTool } = await setUpCopy(createSource("/first"));
    const { id, version } = await app.save(connection, createSource("/second"), tool.id);
    await ui.tools.publish({ id, version, revision: 1, enable: true });
    const readSource = async (subject) => (await ui.tools.open(subject)).saved.source;
    expect([await readSource(tool), await readSource(await copyTool())]).toEqual(
      Array(2).fill(createSource("/second")),
    );
    expect(await readSource(await copyTool({ source: createSource("/unsaved") }))).toBe(createSource("/unsaved"));
  });

  test.each([
    ["code with no definition", "const tool = ", undefined, "Fix line 1"],
    ["a file with no name", '{ "config": {} }', undefined, "Give the tool a name"],
    ["unsaved text with a secret", createSource("/a"), createSource("/a?api_key=abcd1234efgh5678"), "secret"],
  ])("of %s is refused", async (_, saved, source, message) => {
    const { target, copyTool } = await setUpCopy(saved);
    await expect(copyTool({ source })).rejects.toThrow(message);
    expect(app.core.tools.ofConnection(target.id)).toEqual([]);
  });
});

describe("a typed response", () => {
  async function runDry(source, replies) {
    const { id: connectionId } = await app.addConnection();
    const kind = source.startsWith("{") ? "http" : "code";
    return ui.tools.run({ toolId: randomUUID(), connectionId, kind, source, argumentsJson: "", mode: "dry", replies });
  }
  const createReply = (request, body) => ({ request, status: "200", body });

  test.each([
    ["DELETE", "/a"],
    ["POST", "/b"],
  ])("for POST /a does not answer %s %s", async (method, path) => {
    expect(await runDry(createSource(path, method), [createReply("POST /a", "{}")])).toMatchObject({
      result: { isError: true, text: `Stopped at ${method} ${path}, which was not sent.` },
      unanswered: { method },
    });
  });

  test("follows its request when the order changes, and is used once", async () => {
    const source = toolSource(
      "t",
      `const bodies = [];
       for (const path of ["/b", "/a", "/a"]) bodies.push((await http.request({ method: "POST", path })).data);
       return bodies;`,
    );
    const replies = [createReply("POST /a", "1"), createReply("POST /a", "2"), createReply("POST /b", "3")];
    expect((await runDry(source, replies)).result.text).toBe("[3,1,2]");
  });
});

describe("the previewed definition", () => {
  /** The entry in `tools/list`, and the previews of the editor and the publish dialog. */
  async function getListEntries(client, { id, kind, connectionId }) {
    const { saved } = await ui.tools.open({ id });
    const { definition } = await ui.tools.validate({ kind, source: saved.source, connectionId });
    const [listed] = (await client.sdk.listTools()).tools;
    const definitions = [definition, await ui.tools.publishedDefinition({ id })];
    return { listed, previews: definitions.map(({ listEntry }) => ({ ...listEntry, name: listed.name })) };
  }

  test.each([
    ["a code tool", REFUND_TOOL],
    ["an HTTP tool", httpTool({ endpoint: "/a" }, { tags: "array" }, { output_schema: { type: "array" } })],
  ])("of %s equals its entry in tools/list", async (_, source) => {
    const { client, tool } = await app.setUp(source);
    const { listed, previews } = await getListEntries(client, tool);
    expect(previews).toEqual([listed, listed]);
  });

  test("of an MCP server's tool equals its entry in tools/list", async () => {
    const outputSchema = { type: "object", properties: { id: { type: "integer" } } };
    const upstream = await startUpstream([
      upstreamTool("a", undefined, { outputSchema, annotations: { destructiveHint: true } }),
    ]);
    onTestFinished(upstream.close);
    const { client, toolNamed } = await app.setUpServer({ base_url: upstream.url });
    const { listed, previews } = await getListEntries(client, toolNamed("a"));
    expect(previews).toEqual([listed, listed]);
  });

  test("of a malformed schema does not hide the problems", async () => {
    const input_schema = { properties: { a: null, b: { items: [1], dependencies: 3 } }, allOf: 1, $id: 1 };
    const source = httpTool({ endpoint: "/a" }, {}, { input_schema });
    expect((await ui.tools.validate({ kind: "http", source })).problems).not.toEqual([]);
  });
});

describe("a reverted change is no unpublished change", () => {
  test("in an MCP server's tool", async () => {
    const upstream = await startUpstream([upstreamTool("a")]);
    onTestFinished(upstream.close);
    const { check, toolNamed } = await app.setUpServer({ base_url: upstream.url });
    const statuses = [];
    for (const description of ["Changed.", upstream.tools[0].description]) {
      upstream.tools[0].description = description;
      await check();
      statuses.push(await getStatus(toolNamed("a")));
    }
    expect(statuses).toEqual(["held-back", "published"]);
  });

  test("in the editor", async () => {
    const { connection, tool } = await app.setUp(createSource("/a"));
    expect(await getStatus(await app.save(connection, createSource("/b"), tool.id))).toBe("unpublished-changes");
    expect(await getStatus(await app.save(connection, createSource("/a"), tool.id))).toBe("published");
  });
});
