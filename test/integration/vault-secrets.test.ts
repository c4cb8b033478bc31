import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { testCaseSchema } from "../../main/cases/test-case.ts";
import { LIMITS } from "../../main/support/limits.ts";
import { startFakeApi } from "../fakes/api.ts";
import { MODEL_KEY } from "../fakes/models.ts";
import { startUpstream, upstreamTool } from "../fakes/upstream.ts";
import { PASSPHRASE } from "../support/command.ts";
import { filesContaining, makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { runCommandInProcess } from "../support/in-process-command.ts";
import { setUpModel } from "../support/models.ts";
import { httpTool, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const api = app.windowApi();
const TOKEN = "hunter/22";
const owner = await app.addConnection({ account_alias: "Owner", token_input: { token: TOKEN } });
const ERROR = 'contains a secret of the connection "Owner"';

const createSource = (description) => httpTool({ method: "GET", endpoint: "/a" }, {}, { description });
const createQuickForm = (fields) => ({
  status: "enabled",
  name: `quick_${randomUUID().slice(0, 8)}`,
  description: "",
  input_schema: "",
  method: "GET",
  timeout_ms: "10000",
  headers: "",
  query: "",
  ...fields,
});

describe("a secret of the vault", () => {
  test.each([
    ["a description", createSource(`Use ${TOKEN}.`)],
    ["a JSON escape", createSource("Use hunter/22.").replace("/22", "\\u002f22")],
    ["a percent-encoded comment", `// ${encodeURIComponent(TOKEN)}\n${REFUND_TOOL}`],
    ["code that does not validate", `const = "${TOKEN}"`],
    ["an escape in a definition", REFUND_TOOL.replace("A tool", "hunter\\x2f22")],
  ])("is reported by Validate and cannot be saved in %s", async (_, source) => {
    const connection = await app.addConnection();
    const kind = source.startsWith("{") ? "http" : "code";
    expect((await api.tools.validate({ kind, source })).problems[0].message).toContain(ERROR);
    await expect(app.save(connection, source)).rejects.toThrow(ERROR);
    expect(app.core.tools.ofConnection(connection.id)).toEqual([]);
  });

  test("includes the model's key and OAuth tokens", async () => {
    await setUpModel(app, "compatible");
    await expect(app.save(owner, `// ${MODEL_KEY}\n${REFUND_TOOL}`)).rejects.toThrow("the model's API key");
    const { connection } = await app.setUpVendor("salesforce", toolSource("a", "return 1;"), {
      signIn: "authorization_code",
    });
    const { secrets } = await app.core.destinations.of(connection).tokens.current();
    await expect(app.save(owner, `// ${secrets[0]}\n${REFUND_TOOL}`)).rejects.toThrow("a secret of the connection");
  });

  test("that is added later is masked in the tool list, and blocks publishing and copying", async () => {
    const { tool, client } = await app.setUp(createSource("Use added-later-1."));
    await app.addConnection({ token_input: { token: "added-later-1" } });
    expect((await client.sdk.listTools()).tools).toMatchObject([{ description: "Use [redacted]." }]);
    const publication = { id: tool.id, version: tool.version, revision: 1, enable: true };
    await expect(api.tools.publish(publication)).rejects.toThrow("contains a secret");
    await expect(api.tools.copy({ id: tool.id, connectionId: owner.id })).rejects.toThrow("contains a secret");
  });

  test("cannot be saved in a test case or a condition", async () => {
    const { tool } = await app.setUp(REFUND_TOOL);
    const testCase = testCaseSchema.parse({ name: "One", input: { amount: 1, note: TOKEN } });
    expect(() => app.core.tools.putCases(tool.id, 0, [testCase])).toThrow(`The test case "One" ${ERROR}`);
    expect(() => app.configure(tool, { conditions: { properties: { note: { enum: [TOKEN] } } } })).toThrow(ERROR);
  });

  test("cannot be saved by the Quick HTTP tool that would store it", async () => {
    const connectionCount = app.core.connections.all().length;
    const headers = '{"Authorization": "Bearer quick-token-1"}';
    const form = createQuickForm({ endpoint: "https://quick.example/a", headers, description: "Is quick-token-1" });
    await expect(api.quickTool.create(form)).rejects.toThrow("contains a secret");
    expect(app.core.connections.all()).toHaveLength(connectionCount);
  });

  test("cannot be saved by the apply that would store it", async () => {
    const directory = writeFiles(makeTempDir(), {
      "applied/connection.json": {
        account_alias: "Applied",
        base_url: "https://applied.example",
        token_input: { token: "${TOOLBOOTH_SECRET_A}" },
      },
      "applied/send.tool.json": createSource("Use applied-token-1."),
    });
    onTestFinished(() => removeDir(directory));
    const env = {
      TOOLBOOTH_DATA_DIR: app.dataDir,
      TOOLBOOTH_PASSPHRASE: PASSPHRASE,
      TOOLBOOTH_SECRET_A: "applied-token-1",
    };
    const result = await runCommandInProcess(["apply", join(directory, "applied"), "--publish"], env);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/send\.tool\.json.*contains a secret/) });
    expect(filesContaining(app.dataDir, "applied-token-1")).toEqual([]);
  });

  test("is masked in the tools that another connection's MCP server lists", async () => {
    const upstream = await startUpstream([upstreamTool("find", undefined, { description: `Use ${TOKEN}.` })]);
    onTestFinished(upstream.close);
    const { toolNamed } = await app.setUpServer({ base_url: upstream.url });
    expect(toolNamed("find").published.definition.description).toBe("Use [redacted].");
    expect(filesContaining(app.dataDir, TOKEN)).toEqual([]);
  });
});

describe("an agent", () => {
  async function setUpAgent() {
    const agent = app.addAgent({ proposeConnectionIds: [owner.id] });
    const client = await app.connect(agent);
    const send = (name) => (text) =>
      client.call(name, { connection: owner.key, kind: "http", source: createSource(text) });
    const listDrafts = () => app.core.tools.all().filter(({ proposedBy }) => proposedBy?.agentId === agent.id);
    return { validate: send("toolbooth_validate_tool"), propose: send("toolbooth_propose_tool"), listDrafts };
  }

  test("gets the same response whether or not its text matches a secret, which is saved masked", async () => {
    const { validate, propose, listDrafts } = await setUpAgent();
    expect(await validate(`Use ${TOKEN}.`)).toEqual(await validate("Use hunter/23."));
    expect(await propose(`Use ${TOKEN}.`)).toEqual(await propose("Use hunter/23."));
    expect(listDrafts().map(({ draftDescription }) => draftDescription)).toEqual(["Use [redacted].", "Use hunter/23."]);
    expect(filesContaining(app.dataDir, TOKEN)).toEqual([]);
  });

  test("cannot detect a match through the limit on waiting proposals", async () => {
    const { propose } = await setUpAgent();
    for (let index = 2; index < LIMITS.waitingProposalsPerAgent; index += 1) await propose(`Draft ${index}`);
    for (const text of [TOKEN, "hunter/23"]) await propose(text);
    const results = [await propose(TOKEN), await propose("hunter/23"), await propose("[redacted]")];
    expect(results.map(({ isError }) => isError)).toEqual([false, false, true]);
  });
});

describe("a Quick HTTP tool", () => {
  const [PATH_KEY, HEADER_KEY] = ["9f3c7a1e5b2d48c6a0e7f1b3", "4be1c07d92aa41f3b8d65e10c7f2a938"];

  async function createAndCall(path, fields, input) {
    const provider = await startFakeApi();
    onTestFinished(provider.close);
    const form = createQuickForm({ endpoint: provider.url + path, ...fields });
    const changes = (await api.quickTool.listValues(form)).find(({ asArgument }) => asArgument)?.asArgument;
    const { id, connectionId } = await api.quickTool.create({ ...form, ...(input && changes) });
    app.configure({ id }, { permission: "allow" });
    await (await app.connect(app.addAgent({ connectionIds: [connectionId] }))).call(form.name, input);
    return { request: provider.requests[0], source: app.core.revisions.get(id, 1).source };
  }

  test("moves high-entropy and marked values to the vault, and keeps those marked as not secret", async () => {
    const commit = "0a1b2c3d4e5f60718293a4b5c6d7e8f9";
    const headers = JSON.stringify({ "X-Access": HEADER_KEY, "X-Commit": commit, "X-Door": "open-sesame" });
    const secretOverrides = { "header X-Commit": false, "header X-Door": true };
    const { request, source } = await createAndCall(`/v6/${PATH_KEY}/latest`, { headers, secretOverrides });
    expect(request).toMatchObject({
      url: `/v6/${PATH_KEY}/latest`,
      headers: { "x-access": HEADER_KEY, "x-commit": commit, "x-door": "open-sesame" },
    });
    expect(JSON.parse(source).config).toMatchObject({ endpoint: "/latest", headers: { "X-Commit": commit } });
    expect([PATH_KEY, HEADER_KEY, "open-sesame"].flatMap((secret) => filesContaining(app.dataDir, secret))).toEqual([]);
  });

  test("does not recover those values with its unsaved form", async () => {
    const secretOverrides = { "path open-sesame": true };
    const headers = JSON.stringify({ "X-Access": HEADER_KEY });
    const endpoint = `https://quick.example/v6/${PATH_KEY}/open-sesame`;
    await api.quickTool.keepUnsaved(createQuickForm({ endpoint, headers, secretOverrides }));
    expect(JSON.stringify(await api.quickTool.unsaved())).not.toMatch(new RegExp(`${PATH_KEY}|${HEADER_KEY}|sesame`));
  });

  test("offers an argument for a concrete id in the path", async () => {
    expect((await createAndCall("/orders/42?full=1", {}, { order_id: "7" })).request.url).toBe("/orders/7?full=1");
  });
});
