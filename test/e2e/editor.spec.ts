import { REFUND_TOOL, toolSource } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";

const titleOf = (page) => page.getByRole("heading", { level: 1 });

test("input is typed from the schema, and a problem blocks publishing but not saving", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const page = await app.open();
  await app.openTool("refund");
  await page.getByText("refundId").click();
  await page.keyboard.press("Home");
  await page.keyboard.type("input.");
  await expect(page.locator(".suggest-widget .monaco-list-row")).toHaveText([/amount/, /note/]);

  await page.keyboard.type("total; ");
  await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText(/6:\d+Property 'total' does not exist/);
  await app.button("Publish").click();
  await expect(page.getByText("1 problem to fix first")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+s");
  await expect(titleOf(page)).toContainText("Unpublished changes");
});

test("unsaved text survives navigation and a crash", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  let page = await app.open();
  await app.openTool("refund");
  await app.typeAtEnd("// half a thought");
  await app.goTo("Activity");
  await app.openTool("refund");
  await expect(app.editor).toContainText("// half a thought");

  await app.stop("SIGKILL");
  page = await app.open();
  await page.getByRole("link", { name: "Continue editing" }).click();
  await expect(app.editor).toContainText("// half a thought");
  await app.button("Discard it").click();
  await expect(app.editor).not.toContainText("half a thought");
  await app.goTo("Billing");
  await expect(page.getByRole("region", { name: "Tools", exact: true })).not.toContainText("Unsaved");
});

test("a stale save is refused with a diff, and keeps the text", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const page = await app.open();
  await app.openTool("refund");
  await app.typeAtEnd("// mine");
  await app.apply(api, { refund: `${REFUND_TOOL}// theirs` });

  await app.button("Save draft").click();
  await expect(page.getByRole("dialog", { name: "Revision 2 was saved elsewhere" })).toContainText(
    /- \/\/ theirs\+ \/\/ mine/,
  );
  await app.button("Keep my text").click();
  await app.button("Publish").click();
  await expect(page.getByRole("dialog")).toContainText(/revision 3.*Stays at Ask.*- \/\/ theirs\+ \/\/ mine/);
});

test("a stale publish is refused with a diff of the settings, and can then go ahead", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const page = await app.open();
  await app.openTool("refund");
  const dialog = page.getByRole("dialog");
  await app.typeAtEnd("// mine");
  await app.button("Publish").click();
  await expect(dialog).toContainText("Stays at Ask");
  await app.apply(api, { refund: `${REFUND_TOOL}// mine` }, { tools: { refund: { permission: "allow" } } });

  await dialog.getByRole("button", { name: "Publish" }).click();
  await expect(dialog).toContainText(/Nothing was published.*- Permission: Ask.*\+ Permission: Allow.*Stays at Allow/);
  await dialog.getByRole("button", { name: "Publish" }).click();
  await expect(page.getByText("Published refund.")).toBeVisible();
});

test("Run shows the result, the requests and the console, and asks before writing to production", async ({
  app,
  api,
}) => {
  const source = REFUND_TOOL.replace(
    "return {",
    'console.log("refunded", data); if (input.note) throw new Error("No notes"); return {',
  );
  await app.apply(api, { refund: source }, { production: true });
  const page = await app.open();
  await app.openTool("refund");
  await page.getByRole("tab", { name: "Run" }).click();
  await page.getByRole("radio", { name: "Everything" }).click();
  await page.getByRole("radio", { name: "JSON" }).click();
  const run = async (input) => {
    await page.getByLabel("Arguments", { exact: true }).fill(input);
    await page.keyboard.press("ControlOrMeta+Enter");
    await app.button("Run on production").click();
  };

  await run('{ "amount": 5, }');
  await expect(page.getByRole("figure", { name: "Result" })).toContainText('"refundId": "1"');
  await expect(page.getByRole("tabpanel", { name: "Requests" })).toContainText("POST /refunds200");
  await page.getByRole("tab", { name: "Console" }).click();
  await expect(page.getByRole("tabpanel", { name: "Console" })).toHaveText('refunded {"id":"1"}');

  await run('{ "amount": 5, "note": "x" }');
  await expect(app.button("Go to line 6")).toBeVisible();
  expect(api.requests.map(({ body }) => body)).toEqual(['{"amount":5}', '{"amount":5,"note":"x"}']);
});

test("a double click on Run sends one write", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const { answer } = api;
  api.answer = (...exchange) => setTimeout(() => answer(...exchange), 500);
  const page = await app.open();
  await app.openTool("refund");
  await page.getByRole("tab", { name: "Run" }).click();
  await app.fill({ amount: 5 });
  await page.getByRole("radio", { name: "Everything" }).click();
  await app.button("Run").dblclick();
  await expect(page.getByRole("tabpanel", { name: "Run" })).toContainText("Succeeded");
  expect(api.requests).toHaveLength(1);
});

test("a name clash offers a prefix; a tool can then be denied, archived, restored and deleted", async ({
  app,
  api,
}) => {
  await app.apply(api, { get_item: toolSource("get_item", "") });
  await app.apply(api, {}, { key: "crm", account_alias: "CRM" });
  const token = await app.command("agent", "add", "Helper", "--connection", "crm");
  const page = await app.open();
  const agent = await app.connect(token);

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("add tool crm");
  await page.keyboard.press("Enter");
  await app.publish();
  await expect(page.getByLabel("Tool prefix")).toHaveValue("crm_");
  await app.button("Set the prefix and publish").click();
  await expect(page.getByText("Restart Helper to see the change")).toBeVisible();
  expect(await agent.toolNames()).toEqual(["crm_get_item"]);

  await app.goTo("CRM");
  const tools = page.getByRole("region", { name: "Tools", exact: true });
  await tools.getByRole("radio", { name: "Deny" }).click();
  await expect.poll(agent.toolNames).toEqual([]);
  await tools.getByRole("switch").click();
  await expect(tools).toContainText("Disabled");

  const choose = async (item) => {
    await app.button("More actions for crm_get_item").click();
    await page.getByRole("menuitem", { name: item }).click();
  };
  await choose("Archive");
  await expect(app.button("Cancel")).toBeFocused();
  await app.button("Archive").click();
  await expect(tools).toContainText("Archived");
  await choose("Restore");
  await expect(tools).toContainText("Draft");
  await choose("Delete");
  await app.button("Delete").click();
  await expect(page.getByText("No tools yet")).toBeVisible();
});
