import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/files.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";

const UNAUTHORIZED = /revoked|Send an agent's token/;

async function openAgent(app, api) {
  await app.apply(api, { refund: REFUND_TOOL });
  const token = await app.addAgent();
  const page = await app.open();
  await app.goTo("Agents");
  await page.getByRole("link", { name: /Helper.*Never seen/ }).click();
  return { page, agent: await app.connect(token) };
}

test("an agent's page sets its own permission and limit, says why, and revokes it", async ({ app, api }) => {
  const { page, agent } = await openAgent(app, api);
  const row = page.getByRole("listitem", { name: "refund" });
  await row.getByRole("radio", { name: "Allow" }).click();
  await expect(row).toContainText("Set for this agent");

  await app.fill({ "Calls per minute": "one" });
  await app.button("Save details").click();
  await expect(app.alert).toContainText("whole number");
  await app.fill({ "Calls per minute": "1" });
  await page.getByLabel("Token expires").selectOption("In 7 days");
  await app.button("Save details").click();
  await expect(page.getByRole("region", { name: "Token" })).not.toContainText("Never");
  expect(await agent.call("refund", { amount: 1 })).toMatchObject({ isError: false });
  expect((await agent.call("refund", { amount: 2 })).text).toContain("Try again in");

  await page.getByRole("checkbox", { name: "Billing" }).click();
  await expect(row).toContainText("Not granted to this agent");
  await app.button("Revoke…").click();
  await app.button("Revoke").click();
  await expect(page.getByText("token no longer works")).toBeVisible();
  await expect(agent.call("refund")).rejects.toThrow(UNAUTHORIZED);
});

test("Connect shows its change and writes a token that works, until that is replaced", async ({ app, api }) => {
  writeFiles(app.clientsDir, {
    ".cursor/mcp.json": '{\n  // Mine\n  "mcpServers": { "toolbooth": { "url": "http://127.0.0.1:1/mcp" } }\n}\n',
    "config.toml": "[broken",
  });
  const { page, agent } = await openAgent(app, api);
  await app.button("Connect a client…").click();
  await page.getByRole("radio", { name: "Codex" }).click();
  await expect(page.getByRole("dialog")).toContainText("was left as it is");
  await expect(app.button("Connect Codex")).toBeHidden();

  await page.getByRole("radio", { name: "Cursor" }).click();
  await expect(page.getByRole("figure", { name: "Changes" })).toContainText(app.mcpUrl);
  await app.button("Connect Cursor").click();
  await expect(page.getByRole("dialog")).toContainText("Restart Cursor");
  const written = readFileSync(join(app.clientsDir, ".cursor/mcp.json"), "utf8");
  expect(written).toContain("// Mine");
  const cursor = await app.connect(/Bearer ([\w-]+)/.exec(written)[1]);
  expect(await cursor.toolNames()).toEqual(["refund"]);
  await expect(agent.call("refund")).rejects.toThrow(UNAUTHORIZED);

  await app.button("Close").click();
  await app.button("Replace the token…").click();
  await app.button("Replace").click();
  const byHand = await app.connect(await page.getByRole("figure", { name: "Token" }).innerText());
  expect(await byHand.toolNames()).toEqual(["refund"]);
  await expect(cursor.call("refund")).rejects.toThrow(UNAUTHORIZED);
});
