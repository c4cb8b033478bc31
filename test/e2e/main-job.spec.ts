import { json, SECRET } from "../fakes/api.ts";
import { filesContaining } from "../support/files.ts";
import { expect, test } from "./support/fixtures.ts";

const SOURCE = `const tool = defineConnectionTool({
  name: "add_invoice_note",
  description: "",
  inputSchema: {
    type: "object",
    properties: { invoice: { type: "string", pattern: "^INV-[0-9]+$" }, note: { type: "string", maxLength: 500 } },
    required: ["invoice", "note"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "POST",
      path: \`/invoices/\${encodeURIComponent(input.invoice)}/notes\`,
      data: { text: input.note, internal: true },
    });
    return { noteId: data.id };
  },
});
`;

test("a tool is written, published, called by an agent with approval, and still there after a restart @both", async ({
  app,
  api,
}) => {
  api.answer = (request, response) =>
    json(response, request.method === "GET" ? { email: "ops@example.com" } : { id: "note-7" });
  const writes = () => api.requests.filter(({ method }) => method !== "GET");
  let page = await app.open();
  let token;

  await test.step("add a connection", async () => {
    await page.getByRole("link", { name: "Connect an API" }).click();
    await page.getByLabel("Name").fill("Billing");
    await page.getByLabel("Base URL").fill(`${api.url}/v1`);
    await page.getByLabel("Token").fill(SECRET);
    await app.button("Test connection").click();
    await expect(page.getByText("Connected as ops@example.com")).toBeVisible();
    await app.button("Add connection").click();
  });

  await test.step("type a tool, and watch its preview follow", async () => {
    await app.addTool("Code tool");
    const preview = page.getByRole("tabpanel", { name: "Definition" });
    await expect(preview).toContainText("get_item");
    await app.setSource(SOURCE);

    await page.getByRole("button", { name: /Say what the tool does/ }).click();
    for (let step = 0; step < 'description: "'.length; step += 1) await page.keyboard.press("ArrowRight");
    await page.keyboard.type("Add an internal note to an invoice.");
    await expect(preview).toContainText("add_invoice_note");
    await expect(preview).toContainText("Add an internal note to an invoice.");
    await expect(preview).toContainText("maxLength: 500");
  });

  await test.step("validate, save and publish", async () => {
    await app.button("Validate").click();
    await expect(page.getByText("The source is valid")).toBeVisible();
    await app.button("Save draft").click();
    await expect(page.getByRole("heading", { level: 1 })).toContainText("Draft");
    await app.publish();
    await expect(page.getByRole("heading", { level: 1 })).toContainText("Published");
    await expect(page.getByRole("radio", { name: "Ask" })).toBeChecked();
  });

  await test.step("add an agent", async () => {
    await app.goTo("Agents");
    await page.getByRole("link", { name: "Add agent" }).click();
    await page.getByLabel("Name").fill("Support agent");
    await page.getByRole("checkbox", { name: "Billing" }).check();
    await app.button("Create token").click();
    token = await page.getByRole("figure", { name: "Token" }).innerText();
    await page.getByRole("link", { name: "Done" }).click();
    await expect(page.getByRole("listitem", { name: "add_invoice_note" })).toContainText("Set on the connection");
  });

  const agent = await app.connect(token);
  expect(await agent.toolNames()).toEqual(["add_invoice_note"]);

  await test.step("Approve sends exactly one request, and returns the result", async () => {
    const call = agent.call("add_invoice_note", { invoice: "INV-42", note: "Paid by cheque" });
    await app.goTo("Approvals 1");
    const prompt = page.getByRole("article", { name: "Support agent asks to call add_invoice_note" });
    for (const shown of ["Billing", "Revision 1", "INV-42", "Paid by cheque"])
      await expect(prompt).toContainText(shown);
    expect(writes()).toEqual([]);

    await app.button("Approve once").click();
    expect(await call).toMatchObject({ isError: false, text: '{"noteId":"note-7"}' });
    expect(writes()).toMatchObject([
      {
        method: "POST",
        url: "/v1/invoices/INV-42/notes",
        headers: { authorization: `Bearer ${SECRET}` },
        body: '{"text":"Paid by cheque","internal":true}',
      },
    ]);
  });

  await test.step("Deny sends none", async () => {
    const call = agent.call("add_invoice_note", { invoice: "INV-43", note: "Write it off" });
    await app.button("Show the next call").click();
    await page.getByLabel("Reason for denying").fill("Ask finance first");
    await app.button("Deny").click();
    expect(await call).toMatchObject({ isError: true, text: expect.stringContaining("Ask finance first") });
    expect(writes()).toHaveLength(1);
  });

  await test.step("after a restart, all is still there", async () => {
    expect([SECRET, token].flatMap((secret) => filesContaining(app.dataDir, secret))).toEqual([]);
    await app.stop();
    page = await app.open();

    await app.openTool("add_invoice_note");
    await expect(app.editor).toContainText("Add an internal note to an invoice.");
    await app.goTo("Activity");
    await expect(page.getByRole("link", { name: /Succeeded Support agent add_invoice_note/ })).toBeVisible();
    await expect(page.getByRole("link", { name: /Denied Support agent add_invoice_note/ })).toBeVisible();

    const call = (await app.connect(token, "v1")).call("add_invoice_note", { invoice: "INV-44", note: "Again" });
    await app.goTo("Approvals 1");
    await app.button("Approve once").click();
    expect(await call).toMatchObject({ isError: false });
    expect(writes().map(({ headers }) => headers.authorization)).toEqual([`Bearer ${SECRET}`, `Bearer ${SECRET}`]);
  });

  await app.stop();
  expect(filesContaining(app.dataDir, "add_invoice_note")).not.toEqual([]);
  expect([SECRET, token].flatMap((secret) => filesContaining(app.dataDir, secret))).toEqual([]);
});
