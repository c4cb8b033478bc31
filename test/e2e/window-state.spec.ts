import { SECRET } from "../fakes/api.ts";
import { fenced, startFakeModel } from "../fakes/models.ts";
import { filesContaining } from "../support/files.ts";
import { httpTool, REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";

test("unsaved input survives navigation and a reload, and is not written to disk", async ({ app, api }) => {
  await using cleanup = new AsyncDisposableStack();
  const model = await startFakeModel(
    fenced("json", httpTool({ method: "GET", endpoint: "/ping" }, {}, { name: "ping" })),
  );
  cleanup.defer(model.close);
  await app.apply(api, { refund: REFUND_TOOL });
  const page = await app.open();
  const getField = (label) => page.getByLabel(label, { exact: true });
  const reload = async () => {
    await page.reload();
    await expect(page.getByRole("navigation")).toBeVisible();
  };
  const leaveAndReload = async (pageName) => {
    await app.goTo("Approvals");
    await reload();
    await app.goTo(pageName);
  };

  await test.step("a connection, except for its secrets", async () => {
    await app.goTo("Add connection");
    await app.fill({ Name: "Shipping", "Base URL": "https://ship.example", Token: SECRET });
    await app.goTo("Approvals");
    await app.goTo("Add connection");
    await expect(getField("Name")).toHaveValue("Shipping");
    await expect(getField("Token")).toHaveValue("");
    await reload();
    await expect(getField("Base URL")).toHaveValue("https://ship.example");
    await expect(getField("Token")).toHaveValue("");
    await app.button("Discard it").click();
    await leaveAndReload("Add connection");
    await expect(getField("Name")).toHaveValue("");
  });

  await test.step("Quick HTTP tool's half-typed headers", async () => {
    const headers = `{ "X-Region": "eu", "Authorization": "Bearer ${SECRET}`;
    await app.goTo("Quick HTTP tool");
    await app.fill({ Headers: headers });
    await leaveAndReload("Quick HTTP tool");
    await expect(getField("Headers")).toHaveValue(headers);
  });

  await test.step("an import's source, picks and new connection", async () => {
    const source = ["a", "b"].map((path) => `curl ${api.url}/${path} -H 'Authorization: Bearer ${SECRET}'`).join("\n");
    await app.goTo("Import an API");
    await app.fill({ "Or paste its address or its text": source });
    await leaveAndReload("Import an API");
    await expect(getField("Or paste its address or its text")).toHaveValue(source);
    await app.button("Read").click();
    await getField("Import get_a").uncheck();
    await leaveAndReload("Import an API");
    await expect(getField("Import get_b")).toBeChecked();
    await expect(getField("Import get_a")).not.toBeChecked();
    await app.button("Continue").click();
    await app.fill({ Name: "Imported" });
    await reload();
    await expect(getField("Name")).toHaveValue("Imported");
    await app.button("Create 1 draft").click();
    await expect(page.getByText("1 draft saved")).toBeVisible();
    await leaveAndReload("Import an API");
    await expect(getField("Or paste its address or its text")).toHaveValue("");
  });

  await test.step("the assistant's text and draft", async () => {
    await app.goTo("Billing");
    await app.addTool("Schema Assistant");
    await app.button("Set up a model…").click();
    await getField("Model provider").selectOption("compatible");
    await app.fill({ "Model name": "scripted", "Base URL": model.url });
    await app.button("Save model").click();
    await app.fill({ "What should the tool do?": "Ping" });
    await app.button("Draft the tool").click();
    await expect(page.getByText("It passes Validate.")).toBeVisible();
    await app.fill({ "What should change?": "Add a timeout" });
    await reload();
    await expect(getField("What should change?")).toHaveValue("Add a timeout");
    await expect(page.getByRole("region", { name: "Draft" })).toContainText('"/ping"');
  });

  await test.step("the Playground's selection and message", async () => {
    const billing = page.getByRole("checkbox", { name: "Billing" });
    await app.goTo("Playground");
    await billing.uncheck();
    await app.fill({ Message: "Refund 5" });
    await reload();
    await expect(billing).not.toBeChecked();
    await expect(getField("Message")).toHaveValue("Refund 5");
  });

  await test.step("Activity's filters, in the URL", async () => {
    const rows = page.getByRole("list", { name: "Entries" }).getByRole("link");
    await app.goTo("Activity");
    await page.getByRole("searchbox").pressSequentially("imported");
    await getField("Filter by status").selectOption("Changes");
    await getField("Filter by time").selectOption("Last hour");
    await rows.first().click();
    await getField("Close the details").click();
    await expect(page).toHaveURL(/activity\?text=imported&status=changes&hours=1$/);
    await leaveAndReload("Activity");
    await expect(page.getByRole("searchbox")).toHaveValue("imported");
    await expect(getField("Filter by time")).toHaveValue("1");

    await page.evaluate(() => (location.hash = "/activity?text=4812&status=unknown&hours=5"));
    await expect(page.getByRole("searchbox")).toHaveValue("4812");
    await expect(page.getByText("No entry matches")).toBeVisible();
    await app.button("Clear").click();
    await expect(page).toHaveURL(/activity$/);
  });

  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(SECRET);
  await app.stop();
  expect([app.dataDir, app.clientsDir].flatMap((directory) => filesContaining(directory, SECRET))).toEqual([]);
});
