import { fenced, startFakeModel } from "../fakes/models.ts";
import { filesContaining } from "../support/files.ts";
import { httpTool } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";

const KEY = "4be1c07d92aa41f3b8d65e10c7f2a938";

test("secrets are marked in an import and a Quick HTTP tool, and a draft that cannot be saved can be corrected", async ({
  app,
  api,
}) => {
  await app.apply(api, {});
  const page = await app.open();
  const getSecretBox = (label) => page.getByRole("group", { name: label }).getByLabel("Secret");

  await app.goTo("Import an API");
  const commands = `curl '${api.url}/orders/42?view=full' -H 'X-Access: ${KEY}' -H 'X-Door: open-sesame'\ncurl ${api.url}/a`;
  await app.fill({ "Or paste its address or its text": commands });
  await app.button("Read").click();
  await expect(getSecretBox("Header X-Access")).toBeChecked();
  await page.getByRole("radiogroup", { name: "Who gives order_id" }).getByRole("radio", { name: "Fixed" }).click();
  await getSecretBox("Header X-Door").click();
  await expect(getSecretBox("Header X-Door")).toBeChecked();
  await app.button("Continue").click();
  await app.fill({ Name: "Orders" });
  await app.button("Create 2 drafts").click();
  await expect(app.alert).toContainText(/Nothing was saved.*"order_id" is part of the path/);
  await app.fill({ "Value of order_id": "43" });
  await app.button("Continue").click();
  await app.fill({ Name: "Orders" });
  await app.button("Create 2 drafts").click();
  await expect(page.getByText("2 drafts saved")).toBeVisible();
  expect([KEY, "open-sesame"].flatMap((secret) => filesContaining(app.dataDir, secret))).toEqual([]);

  await app.goTo("Quick HTTP tool");
  await app.fill({ "Endpoint URL": `${api.url}/orders/42`, Headers: `{"X-Access": "${KEY}"}` });
  await expect(getSecretBox("Header X-Access")).toBeChecked();
  await getSecretBox("Header X-Access").click();
  await expect(getSecretBox("Header X-Access")).not.toBeChecked();
  await app.button("Make it an argument").click();
  await expect(page.getByLabel("Endpoint URL")).toHaveValue(`${api.url}/orders/{order_id}`);

  const headers = { "X-Api-Key": "sk_test_4eC39HqLyjWDarjtT1zdp7dc" };
  const draft = fenced("json", httpTool({ method: "GET", endpoint: "/a", headers }));
  const model = await startFakeModel(draft, draft, draft, draft);
  await using _cleanup = { [Symbol.asyncDispose]: model.close };
  await app.goTo("Billing");
  await app.addTool("Schema Assistant");
  await app.button("Set up a model…").click();
  await page.getByLabel("Model provider").selectOption("compatible");
  await app.fill({ "Model name": "scripted", "Base URL": model.url });
  await app.button("Save model").click();
  await app.fill({ "What should the tool do?": "Get a" });
  await app.button("Draft the tool").click();
  await app.button("Open in the editor").click();
  await expect
    .poll(() => page.locator("textarea").evaluateAll((fields) => fields.map(({ value }) => value).join()))
    .toContain("X-Api-Key");
});
