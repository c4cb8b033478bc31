import { fenced, MODEL_KEY, startFakeModel } from "../fakes/models.ts";
import { httpTool, REFUND_TOOL } from "../support/sources.ts";
import { test as base, expect } from "./support/fixtures.ts";

const test = base.extend({
  model: async ({}, provide) => {
    const model = await startFakeModel("OK");
    await provide(model);
    await model.close();
  },
});

const ticketTool = (properties, config) =>
  fenced("json", httpTool({ method: "GET", endpoint: "/tickets/{id}", ...config }, properties, { name: "get_ticket" }));

test("from no model to a repaired, revised and saved draft", async ({ app, api, model }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const page = await app.open();
  await app.goTo("Billing");
  await app.addTool("Schema Assistant");
  await expect(page.getByRole("link", { name: "Import instead" })).toBeVisible();
  await app.button("Set up a model…").click();
  await app.fill({ "Model name": "scripted", "Base URL": model.url });
  await app.button("Test model").click();
  await expect(app.alert).toHaveText(`Enter the API key for ${model.host}.`);
  await app.fill({ "API key": MODEL_KEY });
  await app.button("Test model").click();
  await expect(page.getByText(`scripted at ${model.host} answered`)).toBeVisible();
  await app.button("Save model").click();

  api.answer = (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<h1>GET /tickets/{id}</h1>");
  await app.fill({ "Documentation URL": `${api.url}/docs`, "What should the tool do?": "Look up a ticket" });
  await expect(
    page.getByText(`Sent to ${model.host} for scripted: what you write here and the page's text`),
  ).toBeVisible();
  model.script = [
    { text: "Let me think", ending: "never" },
    ticketTool({}),
    ticketTool({ id: "string" }),
    ticketTool({ id: "string" }, { result: "subject" }),
  ];
  await app.button("Draft the tool").click();
  await expect(page.getByText("Let me think")).toBeVisible();
  await app.button("Cancel").click();
  await expect.poll(() => model.openStreams).toBe(0);
  await app.button("Draft the tool").click();
  await expect(page.getByText("It passes Validate.")).toBeVisible();
  await expect(page.getByText("Validate found 1 problem. Repair 1 of at most 3")).toBeVisible();
  expect(model.requests.at(-1).text).toContain("# GET /tickets/{id}");
  await app.button("Save draft and open").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText(/get_ticket.*Draft/);

  const editorUrl = page.url();
  await page.evaluate(() => (location.hash = location.hash.replace("/tools/", "/assistant?toolId=")));
  await app.fill({ "What should change?": "Return only the subject" });
  await app.button("Revise").click();
  await expect(page.getByRole("figure", { name: "Changes" })).toContainText(/Revision 1.*\+ +"result": "subject"/);
  await app.button("Save draft and open").click();
  await expect(page).toHaveURL(editorUrl);
  await expect
    .poll(() => page.locator("input").evaluateAll((inputs) => inputs.map(({ value }) => value)))
    .toContain("subject");
});

test("a Playground chat asks in place, outlives its screen, and shows the model's words as text", async ({
  app,
  api,
  model,
}) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const page = await app.open();
  await app.goTo("Settings");
  await page.getByLabel("Model provider").selectOption("compatible");
  await app.fill({ "Model name": "scripted", "Base URL": model.url });
  await app.button("Save model").click();
  await expect(app.button("Remove…")).toBeVisible();

  const [refund, markup] = [
    { text: "I will refund that.", calls: [["refund", { amount: 5 }]] },
    `Refunded. <img src="${api.url}"> ![](${api.url})`,
  ];
  model.script = [refund, markup, refund];
  await app.goTo("Playground");
  await expect(page.getByText(`their results go to ${model.host}`)).toBeVisible();
  await app.fill({ Message: "Refund 5" });
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article", { name: "Playground asks to call refund" })).toBeVisible();
  await app.goTo("Approvals");
  await expect(page.getByRole("list", { name: "Waiting calls" })).toContainText("Playground");
  await app.goTo("Playground");
  await app.button("Approve once").click();
  const chat = page.getByRole("log");
  await expect(chat).toContainText(markup);
  await expect(chat.getByRole("group", { name: "Call of refund" })).toContainText('{"refundId":"1"}');

  await app.fill({ Message: "Again" });
  await app.button("Send").click();
  await expect(app.button("Approve once")).toBeVisible();
  await app.button("Stop").click();
  await expect(chat).toContainText("Stopped.");
  expect(api.requests.map(({ url }) => url)).toEqual(["/refunds"]);
  await app.button("New chat").click();
  await expect(chat).toBeHidden();
});
