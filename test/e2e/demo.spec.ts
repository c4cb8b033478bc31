import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, startCommand } from "../support/command.ts";
import { descendantsOf, survivorsAmong } from "../support/processes.ts";
import { expect, test } from "./support/fixtures.ts";
import { openBrowserPage } from "./support/windows.ts";

async function approveTheRefund(page) {
  await page.getByRole("link", { name: "Review" }).click();
  await expect(page.getByRole("article")).toContainText("Demo agent asks to call refund_order");
  await page.getByRole("button", { name: "Approve once" }).click();
  await page.getByRole("link", { name: "Open Activity" }).click();
  await expect(page.getByRole("link", { name: /Succeeded Demo agent refund_order/ })).toBeVisible();
}

test("with no display, the demo's link signs in, and its agent gets the approved result @browser", async ({ app }) => {
  const [demo, page] = [startCommand(["demo"]), await openBrowserPage()];
  app.window = {
    page,
    stop: () =>
      page
        .context()
        .close()
        .then(() => demo.stop()),
  };
  app.watch(app.page);
  await app.page.goto((await demo.printed(/http:\S+#code=\S+/))[0]);
  await approveTheRefund(app.page);
  await demo.printed(/"refundId":"RF-1"/);
});

test("the demo's window needs no passphrase, even with no keychain @electron", async ({ app }) => {
  await approveTheRefund(await app.launch({ args: ["--demo", "--password-store=basic"] }));
});

test("the command opens the window, and takes it along when killed @electron", async ({ app }) => {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  const demo = startCommand(["demo"], { DISPLAY, WAYLAND_DISPLAY, TMPDIR: app.toolsDir });
  app.window = demo;
  await demo.printed(/waiting for you/);
  expect(demo.output.stdout).not.toContain("instead");
  const processes = descendantsOf(demo.child.pid);
  expect(processes.map(({ command }) => command)).toContainEqual(expect.stringMatching(/electron.* --demo$/i));
  await demo.stop("SIGKILL");
  await expect.poll(() => survivorsAmong(processes)).toEqual([]);
});

test("with a display but no Electron, the command says so and serves @browser", async ({ app }) => {
  const demo = startCommand(["demo"], { DISPLAY: ":0", ELECTRON_OVERRIDE_DIST_PATH: app.toolsDir });
  app.window = demo;
  await demo.printed(/#code=/);
  expect(demo.output.stdout).toMatch(/^Electron is not installed.*browser instead\.\n/);
});

test("the manual's first tool gives the result that the manual promises", async ({ app }) => {
  const [, source] = /```ts\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs", "first-tool.md"), "utf8"));
  const page = await app.open();
  await app.button("Use the demo connection").click();
  await app.goTo("Demo help desk");
  await app.addTool("Code tool");
  await app.setSource(source);
  await page.getByRole("tab", { name: "Run" }).click();
  await app.fill({ ticket: "4812" });
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByRole("figure", { name: "Result" })).toContainText(/"ORD-1042",\s+"dollars": 98\b/);
});
