import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../support/command.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { findElectron } from "./support/choose-windows.ts";
import { expect, test } from "./support/fixtures.ts";
import { evaluateInMain } from "./support/windows.ts";

/** The desktop's tray and notifications are outside the app, so this notes what the app hands to them. */
async function watchDesktop(electron) {
  await evaluateInMain(electron, ({ Tray, Notification }) => {
    const seen = (globalThis.desktopState = {});
    const { setToolTip, setContextMenu } = Tray.prototype;
    Object.assign(Tray.prototype, {
      setToolTip(text) {
        setToolTip.call(this, (seen.toolTip = text));
      },
      setContextMenu(menu) {
        setContextMenu.call(this, (seen.menu = menu));
      },
    });
    Notification.prototype.show = function show() {
      seen.notification = this;
    };
  });
  return { evaluate: (callback) => evaluateInMain(electron, `() => (${callback})(globalThis.desktopState)`) };
}

const closeWindow = (electron) => Promise.all(electron.windows().map((page) => page.close()));

test("with the window closed, calls are served and a notification leads to the inbox @electron", async ({
  app,
  api,
}) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const token = await app.addAgent();
  await app.open();
  const { electron } = app.window;
  const desktop = await watchDesktop(electron);
  await closeWindow(electron);

  const agent = await app.connect(token);
  const result = agent.call("refund", { amount: 49, note: "private" });
  await expect.poll(() => desktop.evaluate(({ toolTip }) => toolTip)).toBe("Toolbooth: 1 call waiting");
  expect(await desktop.evaluate(({ notification: { title, body } }) => [title, body])).toEqual([
    "Helper asks to call refund",
    "1 call waiting. Click to review.",
  ]);

  const opened = electron.waitForEvent("window");
  await desktop.evaluate(({ notification }) => notification.emit("click"));
  await (await opened).getByRole("button", { name: "Approve once" }).click();
  expect(await result).toMatchObject({ isError: false });
  await expect.poll(() => desktop.evaluate(({ toolTip }) => toolTip)).toBe("Toolbooth: Nothing is waiting");

  // The inbox is open on another prompt, behind other windows.
  await evaluateInMain(electron, ({ BrowserWindow }) => (BrowserWindow.getAllWindows()[0].isFocused = () => false));
  agent.call("refund", { amount: 777 }).catch(() => undefined);
  await expect.poll(() => desktop.evaluate(({ toolTip }) => toolTip)).toBe("Toolbooth: 1 call waiting");
  await desktop.evaluate(({ notification }) => notification.emit("click"));
  await expect((await opened).getByRole("article")).toContainText("777");

  await desktop.evaluate(async (state) => {
    const clickItem = (name) => state.menu.items.find(({ label }) => label === name).click();
    clickItem("Pause all");
    await new Promise(setImmediate);
    clickItem("Resume calls");
  });
  expect((await agent.call("refund", { amount: 1 })).text).toContain("paused all calls");
  await expect
    .poll(() =>
      desktop.evaluate(({ menu }) => {
        menu.items.find(({ label }) => label === "Resume calls")?.click();
        return menu.items.map(({ label }) => label);
      }),
    )
    .toContain("Pause all");
});

test("a second launch shows the first one's window @electron", async ({ app }) => {
  await app.open();
  const { electron } = app.window;
  await closeWindow(electron);
  const opened = electron.waitForEvent("window");
  await promisify(execFile)(findElectron(), [ROOT], { env: { ...process.env, TOOLBOOTH_DATA_DIR: app.dataDir } });
  await expect((await opened).getByRole("navigation")).toBeVisible();
});

test("Start at login adds and removes an entry that starts it hidden @electron", async ({ app }) => {
  test.skip(process.platform !== "linux", "Elsewhere it would change the real login items.");
  const page = await app.open();
  const folder = join(app.clientsDir, "autostart");
  await app.goTo("Settings");
  await page.getByLabel("Start at login").click();
  await expect(page.getByLabel("Start at login")).toBeChecked();
  expect(readFileSync(join(folder, readdirSync(folder)[0]), "utf8")).toMatch(
    /^Exec=.*TOOLBOOTH_DATA_DIR=.*"--hidden"$/m,
  );
  await page.getByLabel("Start at login").click();
  await expect(page.getByLabel("Start at login")).not.toBeChecked();
  expect(readdirSync(folder)).toEqual([]);
});
