import { SECRET } from "../fakes/api.ts";
import { expect, test } from "./support/fixtures.ts";

const MAX_TAB_STOPS = 40;
const hasFocus = (element) => element === document.activeElement;

test("the main job is done by keyboard alone", async ({ app, api }) => {
  const page = await app.open();
  const { keyboard } = page;
  const tabTo = async (target) => {
    await expect(target).toBeEnabled();
    for (let stop = 0; stop < MAX_TAB_STOPS && !(await target.evaluate(hasFocus)); stop += 1)
      await keyboard.press("Tab");
    await expect(target).toBeFocused();
  };
  const press = (target, key = "Enter") => tabTo(target).then(() => keyboard.press(key));
  const type = (label, text) => tabTo(page.getByLabel(label, { exact: true })).then(() => keyboard.type(text));
  const command = async (words) => {
    await keyboard.press("ControlOrMeta+k");
    await expect(page.getByRole("combobox", { name: "Command palette" })).toBeFocused();
    await keyboard.type(words);
    await keyboard.press("Enter");
  };

  await press(app.button("Skip to the page"));
  await keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Connect an API" })).toBeFocused();
  await keyboard.press("Enter");
  await type("Name", "Billing");
  await type("Base URL", api.url);
  await type("Token", SECRET);
  await keyboard.press("Enter");

  await press(app.button("Add Custom Tool"));
  await expect(page.getByRole("menuitem", { name: "Code tool" })).toBeFocused();
  await keyboard.press("Enter");
  const source = page.getByRole("textbox", { name: "Tool source" });
  await tabTo(source);
  await keyboard.press("ControlOrMeta+End");
  await keyboard.press("Tab");
  await keyboard.type("// typed");
  await expect(app.editor).toContainText("// typed");
  await keyboard.press("Escape");
  await keyboard.press("Tab");
  await expect(page.getByRole("tab", { name: "Definition" })).toBeFocused();
  await keyboard.press("Shift+Tab");
  await expect(source).toBeFocused();
  await keyboard.press("Escape");
  await keyboard.press("Shift+Tab");
  await expect(app.button("Publish")).toBeFocused();

  await keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeVisible();
  await keyboard.press("Escape");
  await expect(app.button("Publish")).toBeFocused();
  await keyboard.press("Enter");
  await press(page.getByRole("dialog").getByRole("button", { name: "Publish" }));
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Published");

  await command("add agent");
  await type("Name", "Helper");
  await press(page.getByRole("checkbox", { name: "Billing" }), "Space");
  await press(app.button("Create token"));
  await tabTo(app.button("Copy: Token"));
  const agent = await app.connect(await page.getByRole("figure", { name: "Token" }).innerText());

  const call = agent.call("get_item", { id: "7" });
  await command("approvals");
  await press(app.button("Approve once"));
  expect(await call).toMatchObject({ isError: false });
  expect(api.requests).toMatchObject([{ url: "/items/7" }]);
});
