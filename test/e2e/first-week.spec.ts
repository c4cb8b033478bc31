import { join } from "node:path";
import { json, SECRET } from "../fakes/api.ts";
import { ZENDESK_API_TOKEN } from "../fakes/vendors/zendesk.ts";
import { makeTempDir, removeDir } from "../support/files.ts";
import { jsonBody, openApi } from "../support/openapi.ts";
import { toolSource } from "../support/sources.ts";
import { startVendor } from "../support/vendors.ts";
import { expect, test as base } from "./support/fixtures.ts";
import { inspect, inspectDialog, SMALLEST_WINDOW } from "./support/inspect.ts";

const test = base.extend({
  zendesk: async ({}, provide) => {
    const { network } = await startVendor("zendesk");
    await provide(network);
    await network.close();
  },
});

const REFUND = toolSource(
  "refund",
  `const { data } = await http.request({ method: "POST", path: "/refunds", data: input });
   return { refundId: data.id };`,
  { properties: { amount: { type: "number" }, order: { type: "object" } }, required: ["amount"] },
);
const ORDER = {
  customer: { address: { street: "12 Long Acre, Covent Garden" } },
  lines: [{ sku: "KB-204", count: 2 }],
};
const BILLING_API = openApi({
  "GET /invoices/{id}": { operationId: "getInvoice", summary: "Look up one invoice" },
  "POST /credits": { operationId: "addCredit", requestBody: jsonBody({ properties: { amount: { type: "number" } } }) },
  "POST /files": { requestBody: jsonBody({}, "multipart/form-data") },
});

test("an administrator's first week, with every screen on the way held to axe", async ({ app, api, zendesk }) => {
  test.setTimeout(480_000);
  const page = await app.open();
  await page.setViewportSize(SMALLEST_WINDOW);
  const [main, dialog] = [page.getByRole("main"), page.getByRole("dialog")];
  const link = (name) => main.getByRole("link", { name }).first();
  const tab = (name) => page.getByRole("tab", { name }).click();
  let support, coder;

  await test.step("connect Zendesk, and publish a starter tool", async () => {
    await inspect(page, "Welcome");
    await app.goTo("Settings");
    await app.fill({ "Proxy (optional)": zendesk.settings.proxy_url });
    await page
      .locator("[type=file]")
      .setInputFiles({ name: "ca.pem", mimeType: "text/plain", buffer: Buffer.from(zendesk.ca) });
    await expect(page.getByText("Also trusts Test CA")).toBeVisible();
    await app.button("Save defaults").click();
    await expect(app.button("Save defaults")).toBeDisabled();
    await inspect(page, "Settings");

    await app.goTo("Add connection");
    await page.getByRole("radio", { name: "Zendesk" }).click();
    await inspect(page, "Add connection");
    await page.getByLabel("Sign-in").selectOption("basic_auth");
    await app.fill({ Name: "Support", Subdomain: "acme" });
    await page.getByLabel(/^Email/).fill(ZENDESK_API_TOKEN.username);
    await app.fill({ "API token": "mistyped" });
    await app.button("Test connection").click();
    await expect(main.getByRole("alert")).toBeVisible();
    await expect(main.getByRole("alert")).toBeInViewport({ ratio: 1 });
    await inspect(page, "A failed connection test");
    await app.fill({ "API token": ZENDESK_API_TOKEN.password });
    await app.button("Add connection").click();
    await expect(app.button("Add add_internal_note")).toBeVisible();
    await app.addTool("Starter tool");
    await expect(page.getByRole("region", { name: "Starter tools" }).getByRole("button").first()).toBeFocused();
    await inspect(page, "Starter tools");
    await app.button("Add add_internal_note").click();
    await app.button("Publish").click();
    await expect(dialog.getByRole("button", { name: "Publish" })).toBeEnabled();
    await inspect(page, "First publication");
    await dialog.getByRole("button", { name: "Publish" }).click();
    await page.getByRole("radio", { name: "Allow" }).click();
    await expect(page.getByRole("radio", { name: "Allow" })).toBeChecked();
    await inspect(page, "Editor");
  });

  await test.step("connect a billing API, and import a read tool", async () => {
    await app.goTo("Add connection");
    await app.fill({ Name: "Billing", "Base URL": api.url, Token: SECRET });
    await page.getByRole("checkbox", { name: /production/i }).check();
    await app.button("Add connection").click();
    await app.addTool("Import from an API description");
    await app.fill({ "Or paste its address or its text": JSON.stringify(BILLING_API) });
    await inspect(page, "Import: source");
    await app.button("Read").click();
    await page.getByLabel("Import get_invoice").check();
    await inspect(page, "Import: operations");
    await page.getByRole("button", { name: /^Create \d/ }).click();
    await expect(page.getByText(/drafts? saved/)).toBeVisible();
    await inspect(page, "Import: summary");
    await app.goTo("Billing");
    await link("get_invoice").click();
    await tab("Run");
    await app.fill({ id: "7" });
    await app.button("Run").click();
    await expect(page.getByRole("figure", { name: "Result" })).toBeVisible();
    await inspect(page, "HTTP tool, after a run");
    await app.button("Save as a case…").click();
    await inspectDialog(page, "Save as a case");
    await app.publish();
  });

  await test.step("write a refund tool", async () => {
    await app.goTo("Billing");
    await app.addTool("Code tool");
    await app.setSource(REFUND.replace("data.id", "refund.id"));
    await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText("refund");
    await tab("Policy");
    await inspect(page, "Editor with a problem");
    await app.setSource(REFUND);
    await app.publish();
    await app.goTo("Billing");
    await app.button("Ask options for refund").click();
    await page.getByRole("button", { name: /Add a condition/ }).click();
    await inspectDialog(page, "Ask options");
  });

  await test.step("connect two agents, of which one proposes a draft", async () => {
    const addAgent = async (name, connections) => {
      await app.goTo("Agents");
      await link("Add agent").click();
      await app.fill({ Name: name });
      for (const connection of connections) await page.getByRole("checkbox", { name: connection }).check();
      await app.button("Create token").click();
      return app.connect(await page.getByRole("figure", { name: "Token" }).innerText());
    };
    support = await addAgent("Support agent", ["Support", "Billing"]);
    await inspect(page, "Connect a client");
    await link("Done").click();
    await app.fill({ "Wait limit, in seconds": 1 });
    await app.button("Save details").click();
    await expect(app.button("Save details")).toBeDisabled();

    coder = await addAgent("Claude Code", []);
    await link("Done").click();
    const mayPropose = page.getByRole("list").filter({ hasText: "get_invoice" }).getByLabel("May propose drafts");
    await mayPropose.click();
    await expect(mayPropose).toBeChecked();
    await inspect(page, "Agent");
    expect(await coder.toolNames()).not.toContain("refund");
    const source = toolSource("void_invoice", 'await http.request({ method: "POST", path: "/void" });');
    const proposal = await coder.call("toolbooth_propose_tool", { connection: "billing", kind: "code", source });
    expect(proposal).toMatchObject({ isError: false });
    await app.goTo("Agents");
    await inspect(page, "Agents");

    await app.goTo("Billing");
    await expect(link("void_invoice")).toContainText("Proposed by Claude Code");
    await expect(page.getByRole("navigation").getByRole("img", { name: "Has a proposed draft" })).toBeVisible();
    await inspect(page, "Connection");
    await app.goTo("Toolbooth");
    await expect(main).toContainText("1 draft proposed");
    await inspect(page, "Overview");
    await link("Read void_invoice").click();
    await expect(main).toContainText("The agent Claude Code proposed this draft");
    await inspect(page, "A proposed draft");
    expect(await support.toolNames()).not.toContain("void_invoice");
    await app.publish();
    await expect(page.getByRole("radio", { name: "Ask" })).toBeChecked();
    expect(await support.toolNames()).toContain("void_invoice");
  });

  await test.step("approve late", async () => {
    const refund = () => support.call("refund", { amount: 80, order: ORDER });
    expect(await refund()).toMatchObject({ isError: true });
    await app.goTo("Approvals");
    await expect(main).toContainText("Support agent has stopped waiting");
    await expect(app.button("Approve once")).toBeEnabled();
    await inspect(page, "A parked call");
    await app.button("For a time…").click();
    await page.getByLabel("Duration").selectOption("1 hour");
    await page.getByLabel("amount", { exact: true }).selectOption("is at most");
    await expect(app.button("Approve for 1 hour")).toBeEnabled();
    await inspect(page, "A timed grant's form");
    await app.button("Approve for 1 hour").click();
    await expect(app.button("Approved")).toBeVisible();
    expect(await refund()).toMatchObject({ isError: false });
    await inspect(page, "An answered call, and a grant");
  });

  await test.step("publish a bad change, and go back", async () => {
    await app.openTool("refund");
    await app.setSource(REFUND.replace("/refunds", "/payouts"));
    await app.publish();
    await tab("History");
    await page.getByRole("button", { name: "Revision 1" }).click();
    await expect(dialog).toContainText("/payouts");
    await inspect(page, "Compare revisions");
    await app.button("Publish revision 1…").click();
    await dialog.getByRole("button", { name: "Publish", exact: true }).click();
    await expect(main).toContainText("Agents have revision 1");
    await tab("Cases");
    await inspect(page, "History and cases");
  });

  await test.step("rotate a key, and find who changed a ticket", async () => {
    await app.goTo("Billing");
    await link("Edit connection").click();
    await app.fill({ Token: "the-rotated-token" });
    await inspect(page, "Edit connection");
    await app.button("Save changes").click();
    await page.getByRole("radiogroup", { name: "Permission for get_invoice" }).getByText("Allow").click();
    api.answer = (_, response) => json(response, { error: "No such invoice" }, 404);
    await expect.poll(async () => (await support.call("get_invoice", { id: "9" })).text).toContain("No such invoice");
    expect(api.requests.at(-1).headers.authorization).toBe("Bearer the-rotated-token");

    await support.call("add_internal_note", { ticketId: "2", note: "Refunded in full" });
    await app.goTo("Activity");
    await expect(link("add_internal_note")).toBeVisible();
    await inspect(page, "Activity");
    await page.getByRole("searchbox").fill("tickets/2");
    await expect(page.getByRole("list", { name: "Entries" }).getByRole("link")).toHaveText([/Support agent/]);
    await link("add_internal_note").click();
    await expect(page.getByRole("complementary")).toContainText("PUT /api/v2/tickets/2");
    await inspect(page, "A logged call");
    await page.getByRole("searchbox").clear();
    await page.getByRole("radio", { name: "Charts" }).click();
    await expect(page.getByRole("listitem", { name: "refund" })).toBeVisible();
    await inspect(page, "Charts");
  });

  await test.step("hand the folder to a colleague", async () => {
    const folder = join(app.toolsDir, "handed-over");
    await app.goTo("Tools as files");
    await app.fill({ Folder: folder });
    await app.button("Export").click();
    await expect(main).toContainText("Exported 2 connections");
    await inspect(page, "Tools as files");

    await app.stop();
    removeDir(app.dataDir);
    app.dataDir = makeTempDir();
    app.port = undefined;
    const theirs = await app.open();
    await theirs.setViewportSize(SMALLEST_WINDOW);
    await app.goTo("Tools as files");
    await app.fill({ Folder: folder });
    await app.button("Preview import").click();
    await expect(theirs.getByRole("region", { name: "Billing" })).toContainText(/New connection.*refund/s);
    await inspect(theirs, "Preview of a folder");
    await theirs.getByRole("region", { name: "Billing" }).getByLabel("token").fill(SECRET);
    for (const [name, value] of Object.entries(ZENDESK_API_TOKEN))
      await theirs.getByRole("region", { name: "Support" }).getByLabel(name).fill(value);
    await app.button("Import").click();
    await app.goTo("Billing");
    await expect(theirs.getByRole("region", { name: "Tools", exact: true })).toContainText("refundDraft");
  });
});
