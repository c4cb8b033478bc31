import { once } from "node:events";
import { join } from "node:path";
import { PASSPHRASE } from "../support/command.ts";
import { REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";
import { inspect, SMALLEST_WINDOW } from "./support/inspect.ts";
import { evaluateInMain } from "./support/windows.ts";

test("a backup brings back a deleted tool, with calls paused @both", async ({ app, api }) => {
  await app.apply(api, { refund: REFUND_TOOL });
  const token = await app.addAgent();
  let page = await app.open();
  await page.setViewportSize(SMALLEST_WINDOW);
  const { electron } = app.window;
  const path = join(app.toolsDir, "backup.db");
  if (electron)
    await evaluateInMain(
      electron,
      ({ app: desktop, dialog }, filePath) => {
        dialog.showSaveDialog = async () => ({ filePath });
        dialog.showOpenDialog = async () => ({ filePaths: [filePath] });
        // The test could neither drive nor stop an app that had started itself.
        desktop.relaunch = () => {};
      },
      path,
    );

  await app.goTo("Settings");
  await app.button("Back up…").click();
  await app.fill({ File: path });
  await inspect(page, "Back up");
  await app.button("Back up").click();
  await expect(page.getByText(`Backed up to ${path}`)).toBeVisible();

  await app.goTo("Billing");
  await app.button("More actions for refund").click();
  await page.getByRole("menuitem", { name: "Delete…" }).click();
  await app.button("Delete").click();
  await expect(page.getByText("No tools yet")).toBeVisible();

  await app.goTo("Settings");
  await app.button("Restore…").click();
  await app.fill({ File: `${path}.missing`, "Its passphrase": PASSPHRASE });
  await app.button("Restore and restart").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
  await inspect(page, "Restore");
  await app.fill({ File: path });
  const stopped = electron ? once(electron.process(), "exit") : page.getByText("Toolbooth has stopped").waitFor();
  await app.button("Restore and restart").click();
  await stopped;
  if (electron) {
    page = await app.open();
  } else {
    await inspect(page, "Stopped");
    await expect
      .poll(() =>
        fetch(app.window.uiUrl).then(
          ({ ok }) => ok,
          () => false,
        ),
      )
      .toBe(true);
    await app.button("Reload").click();
    await app.unlock(PASSPHRASE);
  }

  await expect(page.getByText("All calls are paused")).toBeVisible();
  await app.button("Resume").click();
  expect(await (await app.connect(token)).toolNames()).toEqual(["refund"]);
});
