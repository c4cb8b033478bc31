import { expect, test, vi } from "vitest";
import { apiRouter } from "../../main/api/router.ts";
import { SignIns } from "../../main/api/sign-ins.ts";
import { IMPORT_LIMITS } from "../../main/importers/limits.ts";
import { WindowStateStore } from "../../main/platform/window-state-store.ts";
import { LIMITS } from "../../main/support/limits.ts";
import { SECRET } from "../fakes/api.ts";
import { holdClock } from "../support/clock.ts";
import { filesContaining } from "../support/files.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const toolbooth = await Toolbooth.shared();
const { importers } = toolbooth.windowApi();
const CURL_COMMAND = `curl https://api.example/me -H 'Authorization: Bearer ${SECRET}'`;

test("each browser tab has its own state, which needs a sign-in and is not written to disk", async () => {
  const { core, service } = toolbooth;
  const shell = { kind: "browser", signIns: new SignIns() };
  const openTab = (token) => apiRouter.createCaller({ core, service, shell, session: { token } }).windowState;
  const [firstToken, secondToken] = [shell.signIns.issueToken(), shell.signIns.issueToken()];
  const json = JSON.stringify(CURL_COMMAND);
  await openTab(firstToken).set({ key: "source", json });
  await openTab(secondToken).set({ key: "source", json: '"other"' });
  await openTab(secondToken).set({ key: "source", json: null });

  expect(await openTab(firstToken).get()).toEqual([["source", json]]);
  expect(await openTab(secondToken).get()).toEqual([]);
  await expect(openTab(null).get()).rejects.toThrow("Sign in first.");
  expect(filesContaining(toolbooth.dataDir, SECRET)).toEqual([]);
});

test("a value over the size limit is refused, and its outdated value is deleted", () => {
  const store = new WindowStateStore();
  store.set("tab", "small", "1");
  store.set("tab", "large", "2");
  expect(() => store.set("tab", "large", "3".repeat(LIMITS.windowStateBytes))).toThrow("exceeds 16 MiB");
  expect(store.get("tab")).toEqual([["small", "1"]]);
});

test("the least recently changed tab is evicted", () => {
  const store = new WindowStateStore();
  for (let index = 0; index < LIMITS.windowStates; index += 1) store.set(`tab ${index}`, "key", "1");
  store.set("tab 0", "key", "2");
  store.set("new tab", "key", "3");
  expect(["tab 0", "tab 1", "tab 2"].map((id) => store.get(id).length)).toEqual([1, 0, 1]);
});

/** Subscribes, runs `callback` with the import's id, and unsubscribes. Returns the first update. */
async function visitImport(id, callback) {
  for await (const update of await importers.open({ id })) {
    await callback?.(update.id);
    return update;
  }
}

async function readSource(id) {
  await importers.append({ id, base64: btoa(CURL_COMMAND) });
  await importers.read({ id });
}

test("an import whose source was read is resumed until it is closed", async () => {
  const { id } = await visitImport(undefined, readSource);
  const resumed = await visitImport(id);
  expect(resumed).toMatchObject({ id, listing: { operations: [{ name: "get_me" }] } });
  expect(JSON.stringify(resumed)).not.toContain(SECRET);
  const target = { base_url: "https://api.example" };
  expect(await importers.plan({ id, target })).toMatchObject({ hasCredential: true });

  await importers.close({ id });
  await expect(importers.plan({ id, target })).rejects.toThrow("This import has ended");
  expect((await visitImport(id)).id).not.toBe(id);
});

test("an import with no subscriber is closed: at once without a listing, else after the idle timeout", async () => {
  const unread = await visitImport();
  expect(() => toolbooth.service.imports.get(unread.id)).toThrow("This import has ended");

  const { id } = await visitImport(undefined, async (importId) => {
    await readSource(importId);
    holdClock();
  });
  vi.advanceTimersByTime(IMPORT_LIMITS.idleTimeoutMs - 1);
  expect(toolbooth.service.imports.get(id).listing).toBeDefined();
  vi.advanceTimersByTime(1);
  expect(() => toolbooth.service.imports.get(id)).toThrow("This import has ended");
});
