import { readFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, SECRET } from "../fakes/api.ts";
import { CLOSE_TICKET_TOOL, REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";
import { inspect } from "./support/inspect.ts";

test("with no provider running: write a tool, type a reply, break the code, see it at Publish, and go back", async ({
  app,
}) => {
  await app.apply({ url: `http://127.0.0.1:${await freePort()}` }, {});
  const page = await app.open();
  const [dialog, cases] = [page.getByRole("dialog"), page.getByRole("main").getByRole("tabpanel", { name: "Cases" })];
  await app.goTo("Billing");
  await app.addTool("Code tool");
  await app.setSource(REFUND_TOOL);

  await page.getByRole("tab", { name: "Cases" }).click();
  await app.button("New case").click();
  await app.fill({ amount: "12.50" });
  await app.button("Run offline").click();
  await app.fill({ Reply: '{ "id": "r-1" }' });
  await app.button("Run offline").click();
  await expect(page.getByRole("figure", { name: "Result" })).toContainText('"refundId": "r-1"');
  await app.button("Save as a case…").click();
  await app.fill({ Name: "Refunds the amount" });
  await app.button("Save case").click();
  await app.button("Run cases").click();
  await expect(cases).toContainText("1 of 1 case passed");
  await app.publish();

  await app.setSource(REFUND_TOOL.replace("/refunds", "/payouts"));
  await app.button("Publish").click();
  await expect(dialog).toContainText("1 of 1 case fails");
  await expect(dialog.getByRole("tabpanel")).toContainText("Refunds the amountIt sent POST /payouts");
  await dialog.getByRole("tab", { name: "Paths reached" }).click();
  await expect(dialog.getByRole("listitem")).toHaveText(["+ POST /payouts", "− POST /refunds"]);
  await inspect(page, "Publishing with a failed case");
  await app.button("Publish anyway").click();

  await page.getByRole("tab", { name: "History" }).click();
  await page.getByRole("button", { name: "Revision 1" }).click();
  await expect(dialog).toContainText(/- .*\/payouts.*\+ .*\/refunds/);
  await app.button("Publish revision 1…").click();
  await dialog.getByRole("button", { name: "Publish", exact: true }).click();
  await expect(page.getByRole("button", { name: "Revision 1" })).toContainText("Published");
  await expect(page.getByRole("main")).toContainText("Agents have revision 1");
});

test("a dry run is the default for a tool that writes, and a logged call becomes a case", async ({ app, api }) => {
  await app.apply(api, { close_ticket: CLOSE_TICKET_TOOL }, { tools: { close_ticket: { permission: "allow" } } });
  const token = await app.addAgent();
  const page = await app.open();
  await app.openTool("close_ticket");
  await page.getByRole("tab", { name: "Run" }).click();
  await app.fill({ id: 7 });
  await page.keyboard.press("Enter");
  await expect(page.getByRole("tabpanel", { name: "Run" })).toContainText(
    /not sent:POST .*\/notes\?notify=false.*"ticket": 7/s,
  );
  await page.getByRole("tab", { name: "Timing" }).click();
  await inspect(page, "A dry run");
  await expect(page.getByRole("tabpanel", { name: "Timing" })).toContainText("GET /tickets/7");
  expect(api.requests.map(({ method }) => method)).toEqual(["GET"]);

  await (await app.connect(token)).call("close_ticket", { id: 8 });
  await app.goTo("Activity");
  await page
    .getByRole("link", { name: /Helper/ })
    .first()
    .click();
  await app.button("Save as a case…").click();
  await app.button("Save case").click();
  await expect(page.getByText("Saved as a case of close_ticket")).toBeVisible();

  await app.openTool("close_ticket");
  await app.setSource(CLOSE_TICKET_TOOL.replace('return "closed"', 'return "done"'));
  await page.getByRole("tab", { name: "Cases" }).click();
  await app.button("Run cases").click();
  await app.button("Compare").click();
  await inspect(page, "Compare a case");
  await app.button("Update the case").click();
  await expect(page.getByRole("tabpanel", { name: "Cases" })).toContainText("1 of 1 case passed");
  expect(api.requests).toHaveLength(4);
});

test("a tool is copied to another connection, and a folder is exported and imported again", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  await app.apply(api, {}, { key: "live", account_alias: "Live" });
  const page = await app.open();
  await app.goTo("Billing");
  await app.button("More actions for refund").click();
  await page.getByRole("menuitem", { name: "Copy to another" }).click();
  await app.button("Copy").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText(/Live.*refund.*Draft/);

  const dir = join(app.toolsDir, "out");
  await app.goTo("Tools as files");
  await app.fill({ Folder: dir });
  await app.button("Export").click();
  await expect(page.getByRole("main")).toContainText("Exported 2 connections and 2 tools");
  expect(readFileSync(join(dir, "live", "refund.tool.ts"), "utf8")).toBe(REFUND_TOOL);

  await app.goTo("Live");
  await page.getByRole("link", { name: "Edit connection" }).click();
  await app.button("Delete…").click();
  await app.button("Delete connection").click();
  await app.goTo("Tools as files");
  await app.button("Preview import").click();
  const live = page.getByRole("region", { name: "Live" });
  await expect(live).toContainText(new RegExp(`New connection.*${api.url}.*New draftsrefund`));
  await app.button("Import").click();
  await expect(live.getByRole("alert")).toHaveText("Enter it.");
  await live.getByLabel("token").fill(SECRET);
  await app.button("Import").click();
  await expect(page.getByRole("region", { name: "Tools", exact: true })).toContainText("refundDraft");
});
