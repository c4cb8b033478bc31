import { expect, test } from "./support/fixtures.ts";

const POLICY = { paths: ["GET /tickets/*", "POST /tickets/*/notes"] };
// Its lines are short, since Monaco keeps the parts of a wrapped line in no particular order.
const toolWith = (body) => `const tool = defineConnectionTool({
name: "get_ticket", description: "é😀",
inputSchema: { type: "object", additionalProperties: false,
properties: { id: { type: "string" } } },
handler: async (input, { connection, soql }) => {
${body}
} });`;
const LOOSE_TOOL = toolWith("await connection.http.request({ path:\n`/tickets/${input.id}` });");

const suggestionsOf = (page) => page.locator(".suggest-widget.visible .monaco-list-row");
const problemsOf = (page) => page.getByRole("tabpanel", { name: "Problems" });

/** Points at the start of some text in the editor, however Monaco has cut it into elements. */
async function pointAt(app, text) {
  const { x, y } = await app.editor.evaluate((editor, wanted) => {
    const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT);
    while (!walker.nextNode().data.includes(wanted));
    const [range, start] = [new Range(), walker.currentNode.data.indexOf(wanted)];
    range.setStart(walker.currentNode, start);
    range.setEnd(walker.currentNode, start + 2);
    return range.getBoundingClientRect().toJSON();
  }, text);
  await app.page.keyboard.press("Escape");
  await app.page.mouse.move(0, 0);
  await app.page.mouse.move(x + 10, y + 8, { steps: 2 });
  return { x: x + 10, y: y + 8 };
}

/** A hover that is asked for while the line is being redrawn never comes, so the pointing is repeated. */
async function expectHover(app, text, words) {
  await expect(async () => {
    await pointAt(app, text);
    await expect(app.page.locator(".monaco-hover:visible")).toContainText(words, { timeout: 4000 });
  }).toPass();
}

test("a code tool is completed, explained and fixed in the editor", async ({ app, api }) => {
  await app.apply(api, { get_ticket: LOOSE_TOOL }, { policy: POLICY });
  const page = await app.open();
  await app.openTool("get_ticket");
  await expect(problemsOf(page)).toContainText(/no maxLength.*path unencoded/);
  await expectHover(app, "request", "adds its own credential");

  await problemsOf(page).getByText("path unencoded").click();
  await page.keyboard.press("ControlOrMeta+.");
  await expect(page.locator(".action-widget:visible")).toContainText("Wrap in encodeURIComponent");
  await page.keyboard.press("Enter");
  await expect(app.editor).toContainText("${encodeURIComponent(input.id)}");
  await expect(problemsOf(page)).not.toContainText("path unencoded");
  await expectHover(app, "/tickets/", "This connection allows GET here.");

  // The button is pressed in the same instant as the text moves, so the advice on show is out of date.
  await page.keyboard.press("ControlOrMeta+Home");
  await app.button("Fix: Add maxLength: 255").evaluate((button) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "// one\r\n// two\r\n");
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    button.click();
  });
  await expect(app.editor).toContainText('id: { type: "string", maxLength: 255 }');
  await expect(app.editor).toContainText("// two");
  await expect(problemsOf(page)).toContainText("No problems.");

  await app.setSource(toolWith("await connection.http.request({\n\n});"));
  await expectHover(app, "soql", "Builds SOQL");
  await page.keyboard.press("ControlOrMeta+End");
  for (const key of ["ArrowUp", "ArrowUp", "End"]) await page.keyboard.press(key);
  await page.keyboard.type("pa");
  await expect(suggestionsOf(page)).toHaveText([/^path/, /^params/]);
  await page.keyboard.type('th: "');
  await expect(suggestionsOf(page)).toHaveText([/\/tickets\/\*GET/, /\/tickets\/\*\/notesPOST/]);
  await page.keyboard.type("/not");
  await expect(suggestionsOf(page)).toHaveCount(1);
  await page.keyboard.press("Enter");
  await expect(app.editor).toContainText("path: `/tickets/${encodeURIComponent(input.id)}/notes`");
  await expect(problemsOf(page)).toContainText("always be refused: GET /tickets/*/notes is not allowed");
});

test("an HTTP tool is fixed from its form, and its endpoint is completed and explained", async ({ app, api }) => {
  await app.apply(api, {}, { policy: POLICY });
  const page = await app.open();
  await app.goTo("Billing");
  await app.addTool("HTTP tool");
  await app.fill({ Endpoint: "/other", "Input schema": '{ "properties": { "id": { "type": "string" } } }' });
  await app.button("Fix: Add maxLength: 255").click();
  await expect(page.getByLabel("Input schema")).toHaveValue(/"type": "string", "maxLength": 255/);

  await page.getByRole("radio", { name: "JSON" }).click();
  await expectHover(app, "/other", "does not list that path");
  const { x, y } = await pointAt(app, "other");
  await page.mouse.dblclick(x, y);
  await page.keyboard.type("tick");
  await expect(suggestionsOf(page)).toHaveCount(2);
  await page.keyboard.press("Enter");
  await expect(app.editor).toContainText('"/tickets/{id}"');
  await expect(problemsOf(page)).toContainText("No problems.");
});
