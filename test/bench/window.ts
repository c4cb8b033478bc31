import { setTimeout as sleep } from "node:timers/promises";
import { plainClient } from "../support/plain-client.ts";
import { medianOf } from "./measure.ts";

const ROUNDS = 15;

/** Resolves, in the page, to the time of the first frame after `selector` holds `text`. */
function shownAt(page, selector, text) {
  return page.evaluate(
    ([within, wanted]) =>
      new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`${wanted} never showed in ${within}`)), 10_000);
        const observer = new MutationObserver(() => {
          if (![...document.querySelectorAll(within)].some((element) => element.textContent.includes(wanted))) return;
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
        });
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      }),
    [selector, text],
  );
}

/** From the moment of `act`, which gives that moment, to the frame that shows its effect. */
async function timeUntil(page, selector, text, act) {
  const shown = shownAt(page, selector, text);
  await sleep(50);
  const startedAt = await act();
  return (await shown) - startedAt;
}

const click = (locator) => () =>
  locator.evaluate((element) => {
    const at = Date.now();
    element.click();
    return at;
  });

async function report(name, measure) {
  const times = [];
  for (let round = 0; round < ROUNDS; round += 1) times.push(await measure(round));
  console.log(`  ${name.padEnd(28)}median ${medianOf(times)} ms, slowest ${Math.max(...times)} ms`);
}

export async function benchWindow({ page, mcpUrl, token }) {
  console.log("\nIn the window, to the frame that shows it. Target: under 100 ms.");
  const link = (name) => page.getByRole("navigation").getByRole("link", { name }).first();
  const screens = ["Activity", "Agents", "Settings", "Approvals", "bench"];
  await report("Moving between screens", (round) =>
    timeUntil(page, "h1", screens[round % 5], click(link(screens[round % 5]))),
  );

  await sleep(3000);
  await report("Opening the editor", async () => {
    await link("bench").click();
    const tool = page.getByRole("region", { name: "Tools", exact: true }).getByRole("link", { name: "get_one" });
    return timeUntil(page, ".view-lines", "defineConnectionTool", click(tool));
  });

  await page.locator(".view-lines").first().click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("// ");
  const type = async (key) => {
    const at = Date.now();
    await page.keyboard.press(key);
    return at;
  };
  await report("Typing", (round) => timeUntil(page, ".view-lines", "q".repeat(round + 2).slice(1), () => type("q")));
  await report("A warm Validate", async (round) => {
    const isBroken = round % 2 === 0;
    const validate = click(page.getByRole("button", { name: "Validate" }));
    const edit = () => (isBroken ? page.keyboard.insertText(`${round}\n@`) : page.keyboard.press("Backspace"));
    return timeUntil(page, "[data-sonner-toast]", isBroken ? "to fix first" : "is valid", () => edit().then(validate));
  });

  const client = plainClient(mcpUrl, token);
  await report("A prompt appearing", async (round) => {
    await link("Agents").click();
    await link("Approvals").click();
    let call;
    const ms = await timeUntil(page, "main", `INV-${round}-`, () => {
      call = client.call("ask_first", { id: `INV-${round}-` });
      return Date.now();
    });
    await page.getByRole("button", { name: /^Deny/ }).click();
    await call;
    return ms;
  });
  client.close();
}
