import { readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "../fakes/api.ts";
import { CLOSE_TICKET_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";
import { evaluateInMain } from "./support/windows.ts";

async function openLog(app, api, ticketIds) {
  await app.apply(api, { close_ticket: CLOSE_TICKET_TOOL }, { tools: { close_ticket: { permission: "allow" } } });
  const token = await app.addAgent();
  const page = await app.open();
  await app.goTo("Activity");
  const agent = await app.connect(token);
  api.answer = ({ url }, response) => json(response, {}, url === "/tickets/404" ? 404 : 200);
  for (const id of ticketIds) await agent.call("close_ticket", { id });
  return { page, agent, rows: page.getByRole("list", { name: "Entries" }).getByRole("link") };
}

async function exportAs(app, menuItem) {
  const path = join(app.toolsDir, "export");
  if (app.window.electron)
    await evaluateInMain(
      app.window.electron,
      ({ dialog }, filePath) => {
        dialog.showSaveDialog = async () => ({ filePath });
      },
      path,
    );
  const saved = app.window.electron
    ? app.page.getByText("Exported to").waitFor()
    : app.page.waitForEvent("download").then((download) => download.saveAs(path));
  await app.button("Export").click();
  await app.page.getByRole("menuitem", { name: menuItem }).click();
  await saved;
  return readFileSync(path, "utf8");
}

test("one search says who touched a ticket, and the log is filtered, exported and charted @both", async ({
  app,
  api,
}) => {
  const { page, rows } = await openLog(app, api, [4811, 4812, 48120, 404]);
  await page.getByRole("searchbox").fill("4812");
  await expect(rows).toHaveText([/Succeeded.*Helper.*close_ticket/]);
  await rows.click();
  await expect(page.getByRole("complementary")).toContainText("PUT /tickets/4812");
  await expect(page.getByRole("region", { name: "Decisions" })).toContainText("Allow: set on the connection");
  const lines = (await exportAs(app, "JSON Lines")).trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).arguments)).toEqual(['{"id":4812}']);

  await page.getByLabel("Filter by status").selectOption("Failed");
  await expect(page.getByText("No entry matches")).toBeVisible();
  await page.getByRole("searchbox").clear();
  await expect(rows).toHaveText([/Failed/]);
  await page.getByLabel("Filter by status").selectOption("Changes");
  await expect(rows.first()).toContainText("Helper");

  await page.getByRole("radio", { name: "Charts" }).click();
  await expect(page.getByRole("listitem", { name: "close_ticket" })).toContainText("4 calls, 1 error");
  await app.button("close_ticket").click();
  await expect(rows.filter({ hasText: "Helper" })).toHaveCount(4);
});

test("a scrolled log holds still, draws few rows, and reaches its first entry", async ({ app, api }) => {
  const { page, agent, rows } = await openLog(app, api, Array(230).keys());
  // Not the first row, where the "New entries" button would come between the pointer and the list.
  // And not `hover`, which scrolls to a row that new entries are still moving.
  const { x, y } = await page.getByRole("list", { name: "Entries" }).boundingBox();
  await page.mouse.move(x + 100, y + 300);
  await page.mouse.wheel(0, 1000);
  await expect
    .poll(() => page.getByRole("list", { name: "Entries" }).evaluate((list) => list.parentElement.scrollTop))
    .toBe(1000);
  await expect(page.getByRole("list", { name: "Entries" })).not.toHaveCSS("padding-top", "0px");
  const before = await rows.first().getAttribute("href");
  await agent.call("close_ticket", { id: 404 });
  await expect(app.button("New entries")).toBeVisible();
  expect(await rows.first().getAttribute("href")).toBe(before);

  await expect(async () => {
    await page.mouse.wheel(0, 5000);
    await expect(rows.last()).toHaveAttribute("href", /entry=1$/, { timeout: 200 });
  }).toPass();
  expect(await rows.count()).toBeLessThan(60);
  await app.button("New entries").click();
  await expect(rows.first()).toContainText("Failed");
});

test("a shorter retention is confirmed before anything is deleted", async ({ app }) => {
  const page = await app.open();
  await app.goTo("Settings");
  const retention = page.getByLabel("Delete entries after");
  await retention.selectOption("7 days");
  await app.button("Cancel").click();
  await expect(retention).toHaveValue("90");
  await retention.selectOption("7 days");
  await app.button("Delete older entries").click();
  await expect(retention).toHaveValue("7");
});
