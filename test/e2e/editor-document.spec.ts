import { writeFiles } from "../support/files.ts";
import { httpTool, REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";
import { inspect } from "./support/inspect.ts";

test("the HTTP form and the JSON view edit one document, and a run shows only its own results", async ({
  app,
  api,
}) => {
  await app.apply(api, {});
  const page = await app.open();
  const getField = (label) => page.getByLabel(label, { exact: true });
  const selectOption = (name) => page.getByRole("radio", { name, exact: true }).first().click();
  const [runPanel, requestsPanel] = ["Run", "Requests"].map((name) => page.getByRole("tabpanel", { name }));
  const query = "{ shop { id } }";
  await app.goTo("Billing");
  await app.addTool("GraphQL tool");

  await test.step("a GraphQL document survives another method and the JSON view", async () => {
    await app.fill({ "GraphQL document": query });
    await getField("Method").selectOption("POST");
    await selectOption("JSON");
    await selectOption("Form");
    await getField("Method").selectOption("GRAPHQL");
    await expect(getField("GraphQL document")).toHaveValue(query);
  });

  await test.step("incomplete JSON is the same text in both views, and after a reload", async () => {
    const headers = '{ "X-Region": "e';
    await getField("Headers").pressSequentially(headers);
    await selectOption("JSON");
    await expect(app.editor).toContainText(headers);
    await selectOption("Form");
    await expect(getField("Headers")).toHaveValue(headers);
    await page.reload();
    await expect(getField("Headers")).toHaveValue(headers);
    await app.fill({ Headers: "" });
  });

  await test.step("Undo in one view reverts an edit in the other", async () => {
    await getField("Method").selectOption("POST");
    await app.fill({ Endpoint: "/first", "Input schema": "{}" });
    await selectOption("JSON");
    await app.typeAtEnd("!");
    await selectOption("Form");
    await page.keyboard.press("ControlOrMeta+z");
    await expect(getField("Input schema")).toHaveValue("{}");
    await getField("Name").press("ControlOrMeta+z");
    await expect(getField("Input schema")).toHaveValue(/variables/);
    await app.button("Redo").click();
    await expect(getField("Input schema")).toHaveValue("{}");
  });

  await test.step("the form shows the current text after Archive and Restore", async () => {
    await app.publish();
    await app.button("More actions for get_item").click();
    await page.getByRole("menuitem", { name: "Archive" }).click();
    await app.button("Archive").click();
    await app.button("Restore").click();
    await expect(getField("Endpoint")).toHaveValue("/first");
  });

  await test.step("Undo reverts the loading of a revision", async () => {
    await app.fill({ Endpoint: "/unsaved" });
    await page.getByRole("tab", { name: "History" }).click();
    await page.getByRole("button", { name: "Revision 1" }).click();
    await app.button("Load into the editor").click();
    await expect(getField("Endpoint")).toHaveValue("/first");
    await page.keyboard.press("ControlOrMeta+z");
    await expect(getField("Endpoint")).toHaveValue("/unsaved");

    writeFiles(app.toolsDir, { "billing/a.tool.json": httpTool({ endpoint: "/theirs" }, {}, { name: "get_item" }) });
    await app.command("apply", `${app.toolsDir}/billing`);
    await app.button("Compare").click();
    await app.button("Load revision 2").click();
    await expect(getField("Endpoint")).toHaveValue("/theirs");
    await app.button("Undo").click();
    await expect(getField("Endpoint")).toHaveValue("/unsaved");
  });

  await test.step("a fixed value is a string unless its type is changed", async () => {
    await page.getByText("Place, rename or fix values").click();
    await app.button("Add a value").click();
    await getField("Send").selectOption("Fixed value");
    await getField("In").selectOption("Body");
    await app.fill({ Value: "90210", Named: "zip" });
    await page.getByRole("tab", { name: "Run" }).click();
    await app.button("Dry run").click();
    await expect(runPanel).toContainText('"zip": "90210"');
    await getField("Type").selectOption("Number or JSON");
    await app.button("Dry run").click();
    await expect(runPanel).toContainText("Succeeded");
    await inspect(page, "The HTTP form");
  });

  await test.step("a typed response does not answer another path", async () => {
    await app.fill({ Endpoint: "/other" });
    await app.button("Dry run").click();
    await expect(runPanel).toContainText(/This was not sent:POST .*\/other.*"zip": 90210/s);
    await expect(getField("Status")).toHaveCount(1);
    await expect(requestsPanel).toContainText("POST /other");
  });

  await test.step("Stop leaves no request of the previous run", async () => {
    api.answer = () => undefined;
    await selectOption("Everything");
    await app.button("Run").click();
    await app.button("Stop").click();
    await expect(runPanel).toContainText("Stopped. Activity");
    await expect(requestsPanel).not.toContainText("POST /other");
  });

  await page.getByRole("tab", { name: "Definition" }).click();
  await page.getByText("As JSON", { exact: true }).click();
  await expect(page.getByRole("figure", { name: "Definition as JSON" })).toContainText('"readOnlyHint": false');
});

test("each tab keeps its own unsaved text", { tag: "@browser" }, async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const first = await app.open();
  await app.openTool("refund");
  await app.typeAtEnd("// first");

  // As with Duplicate tab, the new tab gets a copy of the session storage.
  const [second] = await Promise.all([
    first.context().waitForEvent("page"),
    first.evaluate(() => void window.open(location.href)),
  ]);
  app.watch(second);
  app.window.page = second;
  await expect(second.getByText("Another tab has unsaved text")).toBeVisible();
  await app.typeAtEnd("// second");
  await second.reload();
  await expect(app.editor).toContainText("// second");
  await second.close();

  app.window.page = first;
  await first.reload();
  await expect(app.editor).toContainText("// first");
  await expect(app.button("Switch to it")).toBeVisible();
  await inspect(first, "Unsaved text of two tabs");
  await app.button("Switch to it").click();
  await expect(app.editor).toContainText("// second");
  await app.button("Discard it").click();
  await app.button("Switch to it").click();
  await expect(app.editor).toContainText("// first");
});
