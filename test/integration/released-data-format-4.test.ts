import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeJwt, decodeProtectedHeader } from "jose";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { PUBLISHED_WIKI_TOOLS } from "./released-data/format-4-network.ts";
import { DAY_MS, openFormat4 } from "./released-data/format-4.ts";

const BILLING_HOST = "billing.example.com";
const LOGIN_HOST = "login.example.com";

const parseForm = ({ body }) => Object.fromEntries(new URLSearchParams(body));

async function waitForApprovalRequest(api) {
  await expect.poll(() => api.approvals.list()).toHaveLength(1);
  const [{ id }] = await api.approvals.list();
  return { id, ...(await api.approvals.detailsOf({ id })) };
}

function publishLatestRevision(api, { id, version, latestRevision }) {
  return api.tools.publish({ id, version, revision: latestRevision, enable: true });
}

describe("connections", () => {
  test("every signed record verifies, and each connection keeps its status", async () => {
    const { api } = await openFormat4();
    const [connections, tools, agents] = await Promise.all([
      api.connections.list(),
      api.tools.list(),
      api.agents.list(),
    ]);
    expect([connections.length, tools.length, agents.length]).toEqual([11, 26, 3]);
    expect([...connections, ...tools, ...agents].filter(({ unverified }) => unverified)).toEqual([]);
    expect(connections.filter(({ signIn }) => signIn.state !== "ready")).toMatchObject([
      { key: "legacy", signIn: { state: "reconnect", problem: expect.stringContaining("invalid_grant") } },
    ]);
  });

  test("API key, Basic and custom authentication send their secrets, each with its proxy login", async () => {
    const { client, network, listRequests } = await openFormat4();
    for (const name of ["weather_read", "zendesk_read"]) expect((await client.call(name)).isError).toBe(false);
    expect(listRequests("weather.example.com")).toMatchObject([{ headers: { "x-weather-key": "weather-key" } }]);
    expect(listRequests("acme.zendesk.com")).toMatchObject([
      { url: "/api/v2/locales", headers: { authorization: `Basic ${btoa("ops@example.com/token:zendesk-token")}` } },
    ]);
    expect(new Set(network.proxyLogins)).toEqual(new Set(["default-user:default-password"]));

    await client.call("shipping_read");
    expect(listRequests("shipping.example.com")).toMatchObject([
      { url: "/botshipping-token/me?key=shipping-key", headers: { "x-tenant": "acme" } },
    ]);
    expect(network.proxyLogins).toContain("own-user:own-password");
  });

  test("the stored policy refuses a path, and log_bodies stays off", async () => {
    const { api, client, findConnection, listRequests } = await openFormat4();
    expect((await client.call("get_invoice", { id: "internal" })).isError).toBe(true);
    expect(listRequests(BILLING_HOST)).toEqual([]);
    expect((await findConnection("billing")).settings).toMatchObject({
      production: true,
      policy: {
        methods: ["GET", "POST", "PUT"],
        paths: expect.arrayContaining(["POST /refunds"]),
        reads: ["/invoices/search"],
        redirect_hosts: ["files.example.com"],
        limits: { seconds: 50, requests: 5, request_bytes: 10_000, reply_bytes: 20_000, file_bytes: 30_000 },
      },
    });

    expect((await client.call("shipping_read")).text).toContain("total");
    const getLatestEntry = async () => (await api.activity.list({ callsOnly: true, limit: 1 }))[0];
    await expect.poll(getLatestEntry).toMatchObject({ toolName: "shipping_read", status: "succeeded" });
    expect(JSON.stringify(await api.activity.get(await getLatestEntry()))).not.toContain("total");
  });

  test("the demo connection follows the help desk to its new port", async () => {
    const { api, client, findTool } = await openFormat4();
    const { connectionId } = await findTool("get_ticket");
    // The stored port may belong to any process by now, so wait for the connection's next version.
    await expect
      .poll(async () => (await api.connections.list()).find(({ id }) => id === connectionId).version)
      .toBeGreaterThan(2);
    expect((await client.call("get_ticket", { ticket: "4812" })).text).toContain("Charged twice");
  });
});

describe("OAuth sessions", () => {
  const callEachTool = async (client) => {
    for (const name of ["crm_read", "ledger_read", "payroll_read"]) await client.call(name);
    await client.call("wiki_pages_search", { query: "holidays" });
  };
  const listAuthorizations = (listRequests) =>
    ["crm", "ledger", "payroll", "wiki"].flatMap((name) => [
      ...new Set(listRequests(`${name}.example.com`).map(({ headers }) => headers.authorization)),
    ]);

  test("unexpired access tokens authenticate calls with no token request", async () => {
    const { client, listRequests } = await openFormat4();
    await callEachTool(client);
    expect(listAuthorizations(listRequests)).toEqual([
      "Bearer crm-access",
      "Bearer ledger-access",
      "Bearer payroll-access",
      "Bearer wiki-access",
    ]);
    expect(listRequests(LOGIN_HOST)).toEqual([]);
  });

  test("expired access tokens are renewed with no login, discovery or registration", async () => {
    const { client, listRequests } = await openFormat4({ elapsedMs: DAY_MS });
    await callEachTool(client);
    expect(listAuthorizations(listRequests)).toEqual(Array(4).fill("Bearer new-access"));

    const forms = Object.fromEntries(listRequests(LOGIN_HOST).map((request) => [request.url, parseForm(request)]));
    const getClientFields = (name) => ({ client_id: `${name}-client`, client_secret: `${name}-secret` });
    expect(forms).toEqual({
      "/crm/token": { grant_type: "refresh_token", refresh_token: "crm-refresh", ...getClientFields("crm") },
      "/ledger/token": { grant_type: "client_credentials", scope: "entries", ...getClientFields("ledger") },
      "/payroll/token": expect.objectContaining({ grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer" }),
      "/wiki/token": {
        grant_type: "refresh_token",
        refresh_token: "wiki-refresh",
        resource: "https://wiki.example.com/mcp",
        ...getClientFields("wiki"),
      },
    });
    const { assertion } = forms["/payroll/token"];
    expect(decodeJwt(assertion)).toMatchObject({ iss: "payroll-client", sub: "ops", aud: "payroll-api" });
    expect(decodeProtectedHeader(assertion)).toMatchObject({ alg: "ES256", kid: "key-1" });
  });
});

describe("tools", () => {
  test("a code tool asks at its write, and sends it once approved", async () => {
    const { api, client, listRequests } = await openFormat4();
    const result = client.call("refund", { amount: 7 });
    const { id, request } = await waitForApprovalRequest(api);
    expect(request).toMatchObject({ method: "POST", url: "https://billing.example.com/v1/refunds" });
    expect(listRequests(BILLING_HOST)).toEqual([]);
    await api.approvals.approve({ id });
    expect(JSON.parse((await result).text)).toEqual({ refundId: "42" });
    expect(listRequests(BILLING_HOST)).toMatchObject([
      { method: "POST", url: "/v1/refunds", body: '{"amount":7}', headers: { authorization: "Bearer billing-token" } },
    ]);
  });

  test("HTTP tools build their requests and select their results", async () => {
    const { client, listRequests } = await openFormat4();
    expect((await client.call("get_invoice", { id: "42" })).structuredContent).toEqual({ total: 120 });
    await client.call("update_invoice", { id: "42", total: 50, tags: ["a", "b"] });
    await client.call("send_invoice", { id: "42" });
    expect(listRequests(BILLING_HOST)).toMatchObject([
      { method: "GET", url: "/v1/invoices/42" },
      {
        method: "PUT",
        url: "/v1/invoices/42?tags=a%7Cb",
        headers: { "x-source": "toolbooth", "x-version": "2" },
        body: '{"invoice":{"total":50}}',
      },
      { method: "POST", url: "/v1/invoices/42/send", body: "channel=email" },
    ]);
  });

  test("arguments that fail a tool's conditions need approval", async () => {
    const { api, client, listRequests } = await openFormat4();
    const result = client.call("update_invoice", { id: "42", total: 51 });
    await api.approvals.deny({ id: (await waitForApprovalRequest(api)).id, reason: "" });
    expect((await result).isError).toBe(true);
    expect(listRequests(BILLING_HOST)).toEqual([]);
  });

  test("a GraphQL query is a read and a mutation is a write, each with its variables", async () => {
    const { api, client, listRequests } = await openFormat4();
    await client.call("get_total", { region: "eu", variables: { id: "42" } });
    await client.call("void_invoice", { id: "42" });
    expect(listRequests(BILLING_HOST).map(({ url, body }) => [url, JSON.parse(body)])).toEqual([
      ["/v1/eu/graphql", { query: expect.stringContaining('invoice(id: "42")') }],
      ["/v1/graphql", { query: "mutation ($id: ID!) { void(id: $id) { total } }", variables: { id: "42" } }],
    ]);
    const listEffects = async () => {
      const entries = await api.activity.list({ callsOnly: true, limit: 2 });
      const fullEntries = await Promise.all(entries.map(({ id }) => api.activity.get({ id })));
      return fullEntries.map(({ toolName, details }) => [toolName, details?.exchanges[0]?.request.effect]);
    };
    await expect.poll(listEffects).toEqual([
      ["void_invoice", "write"],
      ["get_total", "read"],
    ]);
  });

  test("MCP tools keep their definitions, and reach an HTTP server and a local command", async () => {
    const { client, network } = await openFormat4();
    const { title, inputSchema, outputSchema, annotations } = PUBLISHED_WIKI_TOOLS[0];
    expect((await client.sdk.listTools()).tools.find(({ name }) => name === "wiki_pages_search")).toMatchObject({
      title,
      inputSchema,
      outputSchema,
      annotations,
    });
    expect((await client.call("wiki_pages_search", { query: "leave" })).structuredContent).toEqual({ title: "leave" });
    expect(network.wiki.calls).toMatchObject([{ name: "pages.search", arguments: { query: "leave" } }]);
    expect((await client.call("check_token", { token: "notes-token" })).text).toBe("equal");
  });

  test("a rolled-back tool runs its earlier revision, and the later one can be published", async () => {
    const { api, client, findTool, listRequests } = await openFormat4();
    const tool = await findTool("get_version");
    expect(tool).toMatchObject({ isRolledBack: true, publishedRevision: 1, latestRevision: 2 });
    expect((await api.tools.history(tool)).map(({ number }) => number)).toEqual([2, 1]);
    await client.call("get_version");
    await publishLatestRevision(api, tool);
    await client.call("get_version");
    expect(listRequests(BILLING_HOST).map(({ url }) => url)).toEqual(["/v1/version/1", "/v1/version/2"]);
  });

  test("draft, disabled, denied and archived tools stay hidden", async () => {
    const { client, findTool } = await openFormat4();
    const names = ["list_overdue", "proposed", "disabled", "denied", "archived"];
    expect(await Promise.all(names.map(findTool))).toMatchObject([
      { status: "draft" },
      { status: "draft", proposedBy: "Support", isUnreviewed: true },
      { status: "disabled" },
      { status: "published", permission: "deny" },
      { status: "archived" },
    ]);
    expect((await client.toolNames()).filter((name) => names.includes(name))).toEqual([]);
  });

  test("stored test cases replay with no request", async () => {
    const { api, findTool, listRequests } = await openFormat4();
    const replays = [];
    for (const name of ["refund", "get_invoice", "download_invoice"]) {
      replays.push(...(await api.cases.replay({ id: (await findTool(name)).id })));
    }
    expect(replays).toMatchObject([
      { expected: { name: "from the file", result: { refundId: "r1" } }, differences: [] },
      // The line comes from the stored source map.
      { expected: { name: "from the window", error: "Negative amount" }, differences: [], line: 6 },
      { expected: { name: "not found", error: "HTTP 404" }, differences: [] },
      { expected: { name: "a file", result: "a.pdf" }, differences: [] },
    ]);
    expect(listRequests(BILLING_HOST)).toEqual([]);
  });

  test("unsaved text returns in the editor and in the quick tool form", async () => {
    const { api, findTool } = await openFormat4();
    const editors = await Promise.all((await api.tools.unsaved()).map(({ toolId }) => api.tools.open({ id: toolId })));
    const { id, connectionId } = await findTool("refund");
    expect(editors.map(({ unsaved }) => unsaved).toSorted((a, b) => a.baseRevision - b.baseRevision)).toMatchObject([
      { connectionId, kind: "http", baseRevision: 0, text: '{ "name": "new' },
      { toolId: id, kind: "code", baseRevision: 1, text: "// Zürich, half typed" },
    ]);
    expect(await api.quickTool.unsaved()).toMatchObject({
      name: "Find order",
      input_schema: "{",
      endpoint: "https://orders.example.com/orders",
    });
  });
});

describe("quarantined tools", () => {
  const NAMES = ["wiki_changed", "wiki_removed", "wiki_invalid"];

  test("stay hidden with their reasons, also after the server's list is read", async () => {
    const { api, client, network, findConnection, findTool } = await openFormat4();
    for (const name of NAMES) await expect(client.call(name)).rejects.toThrow(/Unknown tool/);
    await api.connections.refreshServer(await findConnection("wiki"));
    expect((await client.toolNames()).filter((name) => name.startsWith("wiki_"))).toEqual(["wiki_pages_search"]);
    expect((await Promise.all(NAMES.map(findTool))).map(({ description }) => description)).toEqual([
      expect.stringMatching(/changed/),
      expect.stringMatching(/no longer list/),
      expect.stringContaining("#/$defs/missing"),
    ]);
    expect(network.wiki.calls).toEqual([]);
  });

  test("a changed tool recovers when its new revision is published", async () => {
    const { api, client, findTool } = await openFormat4();
    await publishLatestRevision(api, await findTool("wiki_changed"));
    expect((await client.call("wiki_changed")).text).toBe("Ran changed.");
  });

  test("each recovers when the server lists its published definition again", async () => {
    const { api, client, network, findConnection } = await openFormat4();
    network.wiki.tools = PUBLISHED_WIKI_TOOLS;
    await api.connections.refreshServer(await findConnection("wiki"));
    for (const name of NAMES) expect((await client.call(name)).text).toBe(`Ran ${name.replace("wiki_", "")}.`);
  });
});

describe("agents", () => {
  test("keep their grants, exceptions, rate limit and wait time", async () => {
    const { connectAgent, listRequests } = await openFormat4();
    const client = await connectAgent("Reporting");
    // Its exceptions are Deny for get_invoice, Allow for refund and Ask for get_version.
    expect((await client.toolNames()).toSorted()).toEqual(["get_version", "refund", "update_invoice"]);
    expect((await client.call("get_version", {}, { timeout: 30_000 })).isError).toBe(true);
    for (const amount of [1, 2]) expect((await client.call("refund", { amount })).isError).toBe(false);
    expect((await client.call("refund", { amount: 3 })).text).toMatch(/\b3 calls/);
    expect(listRequests(BILLING_HOST).map(({ body }) => body)).toEqual(['{"amount":1}', '{"amount":2}']);
  });

  test("a revoked token and an expired token are rejected", async () => {
    const { connectAgent } = await openFormat4({ elapsedMs: 31 * DAY_MS });
    await expect(connectAgent("Former")).rejects.toThrow(/401/);
    await expect(connectAgent("Reporting")).rejects.toThrow(/401/);
  });

  test("a repeated proposal matches the stored draft, which can be published", async () => {
    const { api, client, findTool } = await openFormat4();
    const draft = await findTool("proposed");
    const { source } = await api.tools.revision({ id: draft.id, number: 1 });
    const result = await client.call("toolbooth_propose_tool", { connection: "billing", kind: "http", source });
    expect(result.isError).toBe(false);
    expect((await api.tools.list()).filter(({ name }) => name === "proposed")).toHaveLength(1);
    await publishLatestRevision(api, draft);
    expect(await client.toolNames()).toContain("proposed");
  });

  test("a client that was last seen ignoring notifications is reported as needing a restart", async () => {
    const { api, findTool } = await openFormat4();
    expect((await api.agents.list()).find(({ name }) => name === "Reporting").lastSeenAt).toBe(1_799_412_870_536);
    const { agentsNeedingRestart } = await publishLatestRevision(api, await findTool("get_version"));
    expect(agentsNeedingRestart).toContain("Reporting");
  });

  test.each([
    ["with no default value", "update_invoice", { id: "hang-1", total: 20 }, "PUT /v1/invoices/hang-1"],
    ["that omitted a default value", "send_invoice", { id: "hang-2" }, "POST /v1/invoices/hang-2/send"],
  ])("the first retry of an unacknowledged write %s is not sent", async (_title, name, input, write) => {
    const { client, listRequests } = await openFormat4();
    expect(await client.call(name, input)).toMatchObject({ isError: true, text: expect.stringContaining(write) });
    expect(listRequests(BILLING_HOST)).toEqual([]);
    expect((await client.call(name, input)).isError).toBe(false);
    expect(listRequests(BILLING_HOST)).toHaveLength(1);
  });
});

describe("directory sync state", () => {
  test("apply renames the tool of a known file, and keeps only test cases that were never exported", async () => {
    const { api, directory, findTool, runCommand } = await openFormat4();
    const { id } = await findTool("refund");
    const { source } = await api.tools.revision({ id, number: 1 });
    writeFiles(join(directory, "billing"), {
      "connection.json": { base_url: "https://billing.example.com/v1" },
      "issue-refund.tool.ts": `// Edited.\n${source.replace('"refund"', '"repay"')}`,
      "issue-refund.cases.json": { cases: [] },
    });
    expect(await runCommand("apply", directory, "--publish")).toMatchObject({ code: 0 });
    expect(await findTool("repay")).toMatchObject({ id, askAt: "write", publishedRevision: 2 });
    expect((await api.cases.list({ id })).cases).toMatchObject([{ name: "from the window" }]);
  });

  test("export replaces only known text, and keeps file names, variables and a draft's settings", async () => {
    const { api, directory, findTool, runCommand } = await openFormat4();
    const billingDirectory = join(directory, "billing");
    const readFile = (name) => readFileSync(join(billingDirectory, name), "utf8");
    // Revision 1 was applied from this file, and revision 2 was saved in the window.
    const { source } = await api.tools.revision({ id: (await findTool("get_invoice")).id, number: 1 });
    writeFiles(billingDirectory, { "get_invoice.tool.json": `// Edited.\n${source}` });
    expect(await runCommand("export", directory)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("get_invoice.tool.json"),
    });

    writeFiles(billingDirectory, { "get_invoice.tool.json": source });
    expect(await runCommand("export", directory)).toMatchObject({ code: 0 });
    expect(readFile("get_invoice.tool.json")).toContain("/invoices/{id}/draft");
    expect(readdirSync(billingDirectory)).toContain("issue-refund.tool.ts");
    expect(JSON.parse(readFile("connection.json"))).toMatchObject({
      token_input: { token: "${TOOLBOOTH_SECRET_ACCOUNTING}" },
      tools: { list_overdue: { enabled: true, permission: "deny" } },
    });
  });
});

describe("settings", () => {
  test("Pause all holds until Resume", async () => {
    const { api, client, listRequests } = await openFormat4({ isPaused: true });
    expect(await client.call("get_version")).toMatchObject({ isError: true, text: expect.stringMatching(/paused/) });
    expect(listRequests(BILLING_HOST)).toEqual([]);
    await api.settings.setPaused(false);
    expect((await client.call("get_version")).isError).toBe(false);
  });

  test("the model is reached with its key, through the default proxy and CA", async () => {
    const { api, listRequests } = await openFormat4();
    const model = await api.model.get();
    expect(model).toMatchObject({ provider: "compatible", name: "released-model", key: "saved" });
    await api.model.test({ ...model, key: undefined });
    expect(listRequests("models.example.com")).toMatchObject([
      { url: "/v1/chat/completions", headers: { authorization: "Bearer released-model-key" } },
    ]);
  });

  test("the port, the retention period and the theme are kept", async () => {
    const { app } = await openFormat4();
    // The API gives the port that is in use, and a test must not bind the stored one.
    expect(app.core.settings.read()).toMatchObject({ port: 47_804, retentionDays: 30, theme: "dark" });
  });
});
