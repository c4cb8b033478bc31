import { AxeBuilder } from "@axe-core/playwright";
import { expect } from "@playwright/test";

export const SMALLEST_WINDOW = { width: 1024, height: 700 };

/** Holds what is on screen to axe, light and dark, and to the window's size. A failure lets the test go on. */
export async function inspect(page, name) {
  for (const colorScheme of ["dark", "light"]) {
    // Without motion, no toast is caught half faded.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
    // AxeBuilder evaluates the megabyte of axe's source twice in each analysis, unless it is given another source.
    const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
    // Electron cannot open the blank page that axe otherwise works in.
    const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ["violations"] });
    // The themes differ only in colour.
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect.soft(serious, `${name}, ${colorScheme}`).toEqual([]);
  }
  const overflow = await page.evaluate(() => {
    // The frame clips what spills out of a page, which would hide the fault from the window.
    const boxes = [document.documentElement, ...document.querySelectorAll("nav + main")];
    return Math.max(
      ...boxes.flatMap((box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]),
    );
  });
  expect.soft(overflow, `${name} spills out of the window`).toBeLessThanOrEqual(0);
}

/** Inspects the dialog that is opening, and closes it. */
export async function inspectDialog(page, name) {
  await expect(page.getByRole("dialog")).toBeVisible();
  await inspect(page, name);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
}
