import { httpTool } from "../support/sources.ts";
import { writeFiles } from "../support/files.ts";
import { expect, test } from "./support/fixtures.ts";

const createTool = (name) => httpTool({ method: "GET", endpoint: "/a" }, {}, { name });

test("an agent's page lists every tool, with those that it is granted first", async ({ app, api }) => {
  const names = Array.from({ length: 40 }, (_, index) => `a_${index}`);
  writeFiles(app.toolsDir, Object.fromEntries(names.map((name) => [`archive/${name}.tool.json`, createTool(name)])));
  await app.apply(api, {}, { key: "archive", account_alias: "Archive" });
  writeFiles(app.toolsDir, { "billing/refund.tool.json": createTool("refund") });
  await app.apply(api, {});
  await app.addAgent();
  const page = await app.open();
  await app.goTo("Agents");
  await page.getByRole("link", { name: /Helper/ }).click();
  const rows = page.getByRole("region", { name: "Access" }).locator("li[aria-label]");
  await expect(rows).toHaveCount(41);
  await expect(rows.first()).toHaveAttribute("aria-label", "refund");

  await app.goTo("Archive");
  await expect(page.getByRole("region", { name: "Tools", exact: true }).getByRole("link")).toHaveCount(40);
});
