import { describe, expect, test } from "vitest";
import { BUILT_IN_PROVIDERS, providerOf } from "../../main/providers/providers.ts";
import { startersOf } from "../../main/providers/starters.ts";
import { freePort } from "../fakes/api.ts";
import { CSRF_TOKEN } from "../fakes/vendors/zendesk.ts";
import { REFUSED_PATHS, spellingsOf } from "../support/refused-paths.ts";
import { ANY_REQUEST_TOOL, httpTool, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";
import { SIGN_INS } from "../support/vendors.ts";

const app = await Toolbooth.shared();

/** Publishes all of a provider's starter tools. `run` calls one over MCP, and `send` makes any request. */
async function setUp(provider, options) {
  const parts = await app.setUpVendor(provider, ANY_REQUEST_TOOL, options);
  const { connection, client, call } = parts;
  const unused = new Set();
  for (const { name, source } of options?.starters ? startersOf(providerOf({ provider })) : []) {
    await app.publish(connection, source, { permission: "allow" });
    unused.add(name);
  }
  const parsed = ({ isError, content: [{ text }] }) => (isError ? text : JSON.parse(text));
  const run = (name, input) => {
    unused.delete(name);
    return client.call(connection.settings.tool_prefix + name, input).then(parsed);
  };
  return { ...parts, unused, run, send: (request) => call({ options: request }).then(parsed) };
}

test.each(BUILT_IN_PROVIDERS)("$title's five starter tools are listed as Validate reads them", async (provider) => {
  const starters = startersOf(provider);
  expect(starters).toHaveLength(5);
  for (const { source, ...listed } of starters) {
    expect((await app.core.authoring.build("code", source)).definition).toMatchObject(listed);
  }
});

describe.each(Object.keys(SIGN_INS))("%s", (provider) => {
  const identity = {
    salesforce: "ops@acme.example",
    hubspot: "account 4812 (developer test)",
    "oracle-fusion": "FIN.READER",
    zendesk: "ops@acme.example",
  };

  test.each(Object.keys(SIGN_INS[provider]))("signs in by %s, and the test says as whom", async (signIn) => {
    const { connection, network, vendor } = await setUp(provider, {
      signIn,
      connection: { policy: { paths: ["/*/none"] } },
    });
    expect(await app.testConnection(connection)).toMatchObject({
      verdict: "ok",
      headline: `Connected as ${identity[provider]}`,
    });
    expect(network.tunnels.map(({ target }) => target)).toContain(`${vendor.host}:443`);
  });

  test("sends nothing for a refused path, however it is spelt", async () => {
    const source = toolSource(
      "try_all",
      `const attempts = input.paths.map((path) => http.request({ path }).then(() => "sent", (error) => error.message));
       return Promise.all(attempts);`,
      { properties: { paths: { type: "array", items: { type: "string" } } } },
    );
    const { call, network } = await app.setUpVendor(provider, source);
    for (const path of REFUSED_PATHS[provider]) {
      const { text } = await call({ paths: spellingsOf(path) });
      expect(JSON.parse(text)).toEqual(
        spellingsOf(path).map(() => expect.stringMatching(/nothing was sent: .* policy refuses/)),
      );
    }
    expect(network.tunnels).toEqual([]);
  });
});

describe("Salesforce", () => {
  const SF = "/services/data/v68.0";

  test("runs every starter tool", async () => {
    const { run, unused, vendor } = await setUp("salesforce", { starters: true });
    const caseId = "500000000000001";
    expect(await run("find_contact_by_email", { email: "ann.d'arcy+eu@example.com" })).toEqual({
      contacts: [{ Id: "003000000000001AAA", Name: "Ann D'Arcy", Title: "Buyer", AccountId: "001000000000001AAA" }],
    });
    expect(await run("list_open_opportunities", { accountId: "001000000000001AAA" })).toMatchObject({
      opportunities: [
        { Name: "Deal 0", StageName: "Prospecting", Amount: 100, CloseDate: "2027-03-01" },
        { Name: "Deal 1" },
      ],
      hasMore: false,
    });
    expect(await run("set_case_priority", { caseId, priority: "High" })).toEqual({ updated: true });
    expect(await run("get_case", { caseId })).toEqual({
      CaseNumber: "00001026",
      Subject: "Late order",
      Status: "New",
      Priority: "High",
    });
    expect(await run("add_case_comment", { caseId, comment: "Called" })).toEqual({ commentId: "00a000000000001AAA" });
    expect(vendor.records.CaseComment).toEqual([{ ParentId: caseId, CommentBody: "Called", IsPublished: false }]);
    expect([...unused]).toEqual([]);
  });

  test("finds the surnames D'Arcy and a\\ through soql in the sandbox", async () => {
    const source = toolSource(
      "by_surname",
      `const q = soql\`SELECT Name FROM Contact WHERE LastName = \${input.name}\`;
       return (await http.request({ path: "${SF}/query", params: { q } })).data.records.map(({ Name }) => Name);`,
      { properties: { name: { type: "string" } } },
    ).replace("{ connection:", "{ soql, connection:");
    const { call, network } = await app.setUpVendor("salesforce", source);
    expect([(await call({ name: "D'Arcy" })).text, (await call({ name: "a\\" })).text]).toEqual([
      `["Ann D'Arcy"]`,
      '["Bo"]',
    ]);
    const literals = network.requests.flatMap(({ query }) => query.get("q")?.split(" = ")[1] ?? []);
    expect(literals).toEqual([String.raw`'D\'Arcy'`, String.raw`'a\\'`]);
  });

  test("pages, answers 204, passes only listed headers, and has its errors read", async () => {
    const { send, vendor, connection } = await setUp("salesforce");
    const first = await send({ path: `${SF}/query`, params: { q: "SELECT Name FROM Opportunity" } });
    expect(first.headers).toEqual({
      "content-type": "application/json;charset=UTF-8",
      "sforce-limit-info": "api-usage=18/100000",
    });
    expect((await send({ path: first.data.nextRecordsUrl })).data.records[0].Name).toBe("Deal 200");
    expect(await send({ method: "PATCH", path: `${SF}/sobjects/Case/500000000000001`, data: {} })).toMatchObject({
      status: 204,
      data: null,
    });

    expect(await send({ method: "POST", path: `${SF}/sobjects/CaseComment`, data: {} })).toBe(
      "HTTP 400 Bad Request: REQUIRED_FIELD_MISSING: Required fields are missing: ParentId",
    );
    expect(await send({ path: `${SF}/sobjects/Contact/Shared__c/x` })).toMatch(/^HTTP 300 .*003000000000002AAA/);
    vendor.isOverLimit = true;
    expect(await send({ path: `${SF}/limits` })).toBe(
      "HTTP 403 Forbidden: REQUEST_LIMIT_EXCEEDED: TotalRequests Limit exceeded.",
    );
    expect((await app.testConnection(connection)).verdict).toBe("permission");
  });

  test("reaches Apex REST only once the connection opens it", async () => {
    const { send, connection } = await setUp("salesforce");
    const order = { method: "POST", path: "/services/apexrest/orders", data: {} };
    expect(await send(order)).toContain("does not list that path");
    app.amend(connection, { policy: { open: ["POST /services/apexrest/orders"] } });
    expect((await send(order)).data).toEqual({ placed: true });
  });
});

describe("HubSpot", () => {
  test("takes a GraphQL query as a read at an opened GraphQL path, and at no other", async () => {
    const { connection, client } = await setUp("hubspot");
    app.amend(connection, { policy: { open: ["POST /collector/graphql"] } });
    const query = async (name, endpoint) => {
      const source = httpTool({ endpoint, method: "GRAPHQL", query: "{ id }" }, {}, { name });
      await app.publish(connection, source, { permission: "allow" });
      return (await client.call(connection.settings.tool_prefix + name)).text;
    };
    // The fake has no such path, so its 404 shows that the query was sent.
    expect(await query("opened", "/collector/graphql")).toMatch(/^HTTP 404/);
    expect(await query("other", "/crm/v3/objects/contacts")).toContain("is a write");
  });

  test("runs every starter tool", async () => {
    const { run, unused, vendor } = await setUp("hubspot", { starters: true });
    expect(await run("find_contact_by_email", { email: "ann+eu@example.com" })).toEqual({
      contacts: [{ id: "101", name: "Ann Lee", company: "Acme", lifecyclestage: "customer" }],
    });
    expect(await run("get_deal", { dealId: "201" })).toEqual(vendor.records["0-3"][0].properties);
    const page = await run("list_contact_tickets", { contactId: "101" });
    expect([page.ticketIds.length, ...page.ticketIds.slice(0, 2)]).toEqual([20, "9007199254740993", "301"]);
    expect(await run("list_contact_tickets", { contactId: "101", after: page.after })).toEqual({
      ticketIds: ["320", "321", "322", "323", "324"],
    });
    expect(await run("add_contact_note", { contactId: "101", note: "<b>a</b> &\nb" })).toEqual({ noteId: "401" });
    expect(vendor.records.notes).toMatchObject([
      {
        properties: { hs_note_body: "&lt;b&gt;a&lt;/b&gt; &amp;<br>b" },
        associations: [{ to: { id: "101" }, types: [{ associationTypeId: 202 }] }],
      },
    ]);
    expect(await run("set_ticket_priority", { ticketId: "301", priority: "HIGH" })).toEqual({
      id: "301",
      priority: "HIGH",
    });
    expect([...unused]).toEqual([]);
  });

  test("has a search retried on 429 as a read, but never a write", async () => {
    const { send, vendor } = await setUp("hubspot");
    vendor.busyFor = 1;
    const search = { filterGroups: [], properties: [] };
    expect((await send({ method: "POST", path: "/crm/v3/objects/contacts/search", data: search })).data.total).toBe(0);
    vendor.busyFor = 1;
    expect(await send({ method: "POST", path: "/crm/v3/objects/notes", data: {} })).toMatch(
      /^HTTP 429 .*TEN_SECONDLY_ROLLING/,
    );
    expect(vendor.records.notes).toEqual([]);
  });

  test("takes an address in the path, answers 204, and has its errors read", async () => {
    const { send, vendor, connection } = await setUp("hubspot");
    const byEmail = await send({
      path: "/crm/v3/objects/contacts/ann%2Beu%40example.com",
      params: { idProperty: "email" },
    });
    expect([byEmail.data.id, Object.keys(byEmail.headers)]).toEqual([
      "101",
      ["content-type", "x-hubspot-ratelimit-remaining", "x-hubspot-correlation-id"],
    ]);
    expect(await send({ method: "DELETE", path: "/crm/v3/objects/tickets/301" })).toMatchObject({
      status: 204,
      data: null,
    });
    expect(await send({ method: "PATCH", path: "/crm/v3/objects/tickets/301", data: { properties: {} } })).toBe(
      "HTTP 400 Bad Request: VALIDATION_ERROR: Property values were not valid: not one of the allowed options",
    );
    expect(await send({ path: "/crm/v3/owners" })).toBe("HTTP 404 Not Found: Error 404");
    vendor.lacksScope = true;
    expect(await app.testConnection(connection)).toMatchObject({
      verdict: "permission",
      headline: expect.stringContaining("token is good"),
    });
  });
});

describe("Oracle Fusion", () => {
  test("runs every starter tool", async () => {
    const { run, unused } = await setUp("oracle-fusion", { starters: true });
    const supplier = "O'Neil & Sons";
    expect(await run("get_supplier_invoice_status", { invoiceNumber: "A-1 50%", supplier })).toEqual({
      invoices: [
        {
          InvoiceId: "9007199254740993",
          InvoiceAmount: 120.5,
          InvoiceCurrency: "USD",
          ValidationStatus: "Validated",
          ApprovalStatus: "Approved",
          PaidStatus: "Unpaid",
        },
      ],
      hasMore: false,
    });
    const pages = [
      await run("list_open_purchase_orders", { supplier }),
      await run("list_open_purchase_orders", { supplier, offset: 25 }),
    ];
    expect(pages.map(({ orders, hasMore }) => [orders.length, hasMore])).toEqual([
      [25, true],
      [5, false],
    ]);
    expect((await run("get_customer_open_balance", { accountNumber: "1004" })).accounts).toEqual([
      { CustomerName: "Acme", TotalOpenReceivablesForAccount: 990 },
    ]);
    expect((await run("get_item_on_hand", { organizationCode: "M1", itemNumber: "AS100" })).balances).toEqual([
      { SubinventoryCode: "Stores", PrimaryQuantity: 7 },
    ]);
    expect(await run("get_opportunity", { opportunityNumber: "CDRM_1" })).toEqual({
      Name: "Renewal",
      SalesStage: "Close",
      Revenue: 5000,
      StatusCode: "OPEN",
    });
    expect([...unused]).toEqual([]);
  });

  test("is waited for when overloaded, and has its errors read", async () => {
    const { send, vendor, connection } = await setUp("oracle-fusion");
    const path = "/fscmRestApi/resources/11.13.18.05/invoices";
    vendor.busyFor = 1;
    expect((await send({ path })).data.count).toBe(1);
    expect(await send({ path, params: { q: "A" } })).toBe(
      "HTTP 400 Bad Request: URL request parameter q with value A is not valid.",
    );
    vendor.lacksRole = true;
    expect(await app.testConnection(connection)).toMatchObject({
      verdict: "permission",
      headline: expect.stringContaining("no role"),
    });
  });
});

describe("Zendesk", () => {
  test("runs every starter tool", async () => {
    const { run, unused, vendor } = await setUp("zendesk", { starters: true });
    expect(await run("get_ticket", { ticketId: "1" })).toEqual({
      subject: "Ticket 1",
      status: "open",
      priority: "normal",
      updated_at: "2027-01-02T09:00:00Z",
    });
    expect(await run("find_open_tickets", { email: "ann+eu@example.com" })).toMatchObject({
      tickets: [{ id: "1" }, { id: "2" }],
      total: 2,
    });
    expect(await run("add_internal_note", { ticketId: "2", note: "Called" })).toEqual({
      ticketId: "2",
      status: "pending",
    });

    for (let count = 0; count < 51; count += 1) vendor.attach(Buffer.from("%PDF"), { name: "Résumé + notes.pdf" });
    const { after } = await run("list_ticket_attachments", { ticketId: "1" });
    expect(await run("list_ticket_attachments", { ticketId: "1", after })).toEqual({
      attachments: [{ id: "51", file_name: "Résumé + notes.pdf", size: 4, content_type: "application/pdf" }],
    });
    expect(await run("copy_attachment_to_ticket", { attachmentId: "51", ticketId: "2" })).toEqual({
      filename: "Résumé + notes.pdf",
      sizeBytes: 4,
    });
    expect(vendor.uploads).toEqual([
      { filename: "Résumé + notes.pdf", type: "application/pdf", bytes: Buffer.from("%PDF") },
    ]);
    expect(vendor.tickets[1].comments).toMatchObject([
      { body: "Called", public: false },
      { public: false, uploads: ["upload-1"] },
    ]);
    expect([...unused]).toEqual([]);

    Object.assign(vendor.attach(Buffer.from("")), { content_url: "https://elsewhere.example/api/v2/users" });
    expect(await run("copy_attachment_to_ticket", { attachmentId: "52", ticketId: "2" })).toContain(
      "not stored in Zendesk",
    );
  });

  test("signs in to Chat with a client of its own, and the test says so", async () => {
    const auth_options = {
      authorization_url: "/oauth2/chat/authorizations/new",
      token_url: "/oauth2/chat/token",
      callback_port: await freePort(),
    };
    const { connection, vendor } = await setUp("zendesk", {
      signIn: "authorization_code",
      connection: { auth_options },
    });
    const connected = { verdict: "ok", headline: "Connected as chat@acme.example (Chat only)" };
    expect(await app.testConnection(connection)).toMatchObject(connected);
    const withToken = app.amend(connection, {
      auth_type: "bearer",
      auth_options: null,
      token_input: { token: vendor.chatOAuth.issued[0] },
    });
    expect(await app.testConnection(withToken)).toMatchObject(connected);
    vendor.chatOAuth.revokeAll();
    expect(await app.testConnection(withToken)).toMatchObject({ verdict: "sign-in" });
  });

  test("has all four shapes of its errors read, and is waited for on 429", async () => {
    const { send, vendor } = await setUp("zendesk");
    expect(await send({ path: "/api/v2/tickets/9" })).toBe("HTTP 404 Not Found: RecordNotFound: Not found");
    expect(await send({ path: "/api/v2/organizations/1" })).toBe(
      "HTTP 403 Forbidden: Forbidden: You do not have access to this page.",
    );
    expect(await send({ path: "/api/v2/views/1" })).toBe(
      "HTTP 400 Bad Request: Invalid parameter: page[size] is too large",
    );
    expect(await send({ method: "PUT", path: "/api/v2/tickets/3", data: {} })).toMatch(
      /^HTTP 422 .*RecordInvalid: .*closed prevents ticket update$/,
    );
    expect(await send({ method: "DELETE", path: "/api/v2/uploads/upload-1" })).toMatchObject({
      status: 204,
      data: null,
    });
    vendor.busyFor = 2;
    expect(Object.keys((await send({ path: "/api/v2/chat/chats" })).headers)).toEqual([
      "content-type",
      "x-rate-limit",
      "zendesk-ratelimit-tickets-index",
    ]);
  });

  test("never shows its CSRF token, and its anonymous user is a failed sign-in", async () => {
    const { send, agent, connection } = await setUp("zendesk", { signIn: "token" });
    expect((await send({ path: "/api/v2/users/me" })).data).toEqual({
      user: { id: 7, name: "Ops", email: "ops@acme.example" },
    });
    expect((await send({ path: "/api/v2/users/me.json", responseType: "text" })).data).not.toContain(CSRF_TOKEN);
    expect(JSON.stringify(app.callsOf(agent))).not.toContain(CSRF_TOKEN);
    app.amend(connection, { token_input: { username: "ops@acme.example/token", password: "wrong" } });
    expect((await app.testConnection(connection)).verdict).toBe("sign-in");
  });
});
