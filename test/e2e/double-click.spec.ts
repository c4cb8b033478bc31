import { SECRET } from "../fakes/api.ts";
import { expect, test } from "./support/fixtures.ts";

/** Two clicks in one task, before React can render anything between them. */
const clickTwiceAtOnce = (locator) => locator.evaluate((element) => [element.click(), element.click()]);

test("a double click acts once", async ({ app, api }) => {
  const page = await app.open();
  const pausedNotice = page.getByText("All calls are paused");

  await test.step("Resume ignores a click just after it appears", async () => {
    await app.button("Pause all").evaluate(async (button) => {
      button.click();
      await new Promise((resolve) => new MutationObserver(resolve).observe(button, { childList: true }));
      for (const each of document.querySelectorAll("button")) if (each.textContent.includes("Resume")) each.click();
    });
    // Main responds in order, so the log includes any Resume that was sent.
    await app.goTo("Activity");
    await expect(page.getByText("Paused all calls")).toBeVisible();
    await expect(page.getByText("Resumed calls")).toHaveCount(0);
    await expect(pausedNotice).toBeVisible();
  });

  await test.step("the second click on Resume does not pause again", async () => {
    await app.button("Resume calls").click();
    await expect(pausedNotice).toBeHidden();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  });

  await test.step("one connection is created", async () => {
    await app.goTo("Add connection");
    await app.fill({ Name: "Billing", "Base URL": api.url, Token: SECRET });
    await clickTwiceAtOnce(app.button("Add connection"));
    await expect(app.button("Add Custom Tool")).toBeVisible();
    await expect(page.getByRole("navigation").getByRole("link", { name: "Billing" })).toHaveCount(1);
  });

  await test.step("one revision is saved, with no conflict", async () => {
    await app.addTool("HTTP tool");
    await clickTwiceAtOnce(app.button("Save draft"));
    await expect(page.getByText("Saved revision 1.")).toBeVisible();
    await expect(page.getByRole("dialog")).toBeHidden();
  });

  await test.step("a new token stays on screen", async () => {
    await app.goTo("Agents");
    await page.getByRole("link", { name: "Add agent" }).first().click();
    await app.fill({ Name: "Helper" });
    await clickTwiceAtOnce(app.button("Create token"));
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Connect Helper");
  });

  await test.step("a click outside does not dismiss a replaced token just after it appears", async () => {
    await page.getByRole("link", { name: "Done" }).click();
    await app.button("Replace the token…").click();
    await app.button("Replace").evaluate(async (button) => {
      const sleep = (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));
      button.click();
      while (!document.querySelector("[role=dialog]")?.textContent.includes("New token")) await sleep(10);
      await sleep(100);
      const overlay = document.querySelector("[role=dialog]").previousElementSibling;
      for (const type of ["pointerdown", "pointerup", "click"])
        overlay.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true }));
    });
    await page.getByRole("dialog").getByRole("button", { name: "Close", exact: true }).click();
  });

  await app.goTo("Activity");
  await expect(page.getByText("Resumed calls")).toHaveCount(1);
  await expect(page.getByText("Paused all calls")).toHaveCount(1);
});
