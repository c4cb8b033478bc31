import { SECRET } from "../fakes/api.ts";
import { filesContaining } from "../support/files.ts";
import { jsonBody, openApi } from "../support/openapi.ts";
import { expect, test } from "./support/fixtures.ts";

test("an administrator imports a curl command, then picks from a large document into the same connection", async ({
  app,
  api,
}) => {
  // A folder that a command made has a passphrase, which adding the agent needs.
  await app.command("agent", "list");
  const page = await app.open();
  await app.goTo("Import an API");
  await app.fill({ "Or paste its address or its text": "curl 'unfinished" });
  await app.button("Read").click();
  await expect(app.alert).toContainText("cannot be read");
  await app.fill({ "Or paste its address or its text": `curl ${api.url}/me -H 'Authorization: Bearer ${SECRET}'` });
  await app.button("Read").click();
  await app.button("Continue").click();
  await expect(page.getByLabel("Use the credential found in the source")).toBeChecked();
  await app.fill({ Name: "Billing" });
  await app.button("Create 1 draft").click();
  await expect(page.getByText("1 draft saved")).toBeVisible();
  expect(await page.content()).not.toContain(SECRET);

  const properties = { text: { type: "string" }, public: { type: "boolean" }, author: { type: "string" } };
  const filler = Array.from({ length: 2000 }, (_, index) => [
    `GET /reports/${index}`,
    { description: "é".repeat(400) },
  ]);
  const document = openApi({
    ...Object.fromEntries(filler),
    "POST /invoices/{id}/notes": { operationId: "addNote", requestBody: jsonBody({ properties }) },
    "POST /invoices/{id}/files": { requestBody: jsonBody({}, "multipart/form-data") },
  });
  await app.goTo("Billing");
  await app.addTool("Import from an API description");
  await expect(app.button("Choose a file")).toBeEnabled();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "api.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(document)) });
  await expect(page.getByText(`The tools will call ${api.url} instead`)).toBeVisible();
  await page.getByLabel("Find an operation").fill("post invoices");
  await expect(page.getByLabel("Import post_invoices_id_files")).toBeDisabled();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const choose = (name, mode) =>
    page
      .getByRole("radiogroup", { name: `Who gives ${name}` })
      .getByRole("radio", { name: mode })
      .click();
  await choose("author", "Hidden");
  await choose("public", "Fixed");
  await app.fill({ "Value of public": "no" });
  await expect(page.getByText('"public" must be boolean')).toBeVisible();
  await app.fill({ "Value of public": "false" });
  await app.button("Create 1 draft").click();
  await expect(page.getByRole("region", { name: "Left out: 1" })).toContainText("multipart/form-data");

  await page.getByRole("link", { name: "Review the draft" }).click();
  await app.publish();
  const client = await app.connect(await app.addAgent());
  const { inputSchema } = (await client.sdk.listTools()).tools.find(({ name }) => name === "add_note");
  expect(Object.keys(inputSchema.properties)).toEqual(["id", "text"]);
  await app.goTo("Billing");
  await page.getByRole("radio", { name: "Allow" }).click();
  await expect(page.getByRole("radio", { name: "Allow" })).toBeChecked();
  await client.call("add_note", { id: "7", text: "Paid" });
  expect(api.requests).toMatchObject([
    {
      url: "/invoices/7/notes",
      body: '{"text":"Paid","public":false}',
      headers: { authorization: `Bearer ${SECRET}` },
    },
  ]);
  expect(filesContaining(app.dataDir, SECRET)).toEqual([]);
});

test("a credential that an existing connection would not keep is offered to a new one", async ({ app, api }) => {
  const token = "12:canary-9f8e7d6c5b4a3210";
  await app.command("agent", "list");
  const page = await app.open();
  const read = async (command) => {
    await app.fill({ "Or paste its address or its text": command });
    await app.button("Read").click();
  };
  const createIn = async (Name) => {
    await app.button("Continue").click();
    await app.fill({ Name });
    await app.button("Create 1 draft").click();
    await expect(page.getByText("1 draft saved")).toBeVisible();
  };
  await app.goTo("Import an API");
  await read(`curl ${api.url}/status`);
  await createIn("Status");

  await app.goTo("Status");
  await app.addTool("Import from an API description");
  await read(`curl ${api.url}/bot${token}/getMe`);
  await expect(page.getByText("This connection has no sign-in")).toBeVisible();
  await app.button("Use it in a new connection").click();
  await expect(page.getByLabel("Base URL")).toHaveValue(api.url);
  await createIn("Billing");

  await page.getByRole("link", { name: "Review the draft" }).click();
  await app.publish();
  await app.goTo("Billing");
  await page.getByRole("radio", { name: "Allow" }).click();
  await expect(page.getByRole("radio", { name: "Allow" })).toBeChecked();
  await (await app.connect(await app.addAgent())).call("get_get_me");
  expect(api.requests).toMatchObject([{ url: `/bot${token}/getMe` }]);
  expect(filesContaining(app.dataDir, token)).toEqual([]);
});
