import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Store } from "../../../main/store/store.ts";
import { Changes } from "../../../main/support/changes.ts";
import { Toolbooth } from "../../support/toolbooth.ts";
import { captureLog, createTempDirectory } from "./helpers.ts";

const app = await Toolbooth.shared();

function createStore() {
  const store = new Store(createTempDirectory());
  onTestFinished(() => store.close());
  store.database.exec("CREATE TABLE items (name TEXT PRIMARY KEY)");
  return {
    store,
    insert: (name) => store.database.prepare("INSERT OR ROLLBACK INTO items VALUES (?)").run(name),
    getNames: () => store.database.prepare("SELECT name FROM items ORDER BY rowid").pluck().all(),
  };
}

function throwError(message) {
  throw new Error(message);
}

test("a caught failure of a nested write rolls back only that write, in the database and in memory", () => {
  const { store, agents } = app.core;
  const getNames = () => agents.all().map(({ name }) => name);
  store.write(() => {
    const outer = app.addAgent({ name: "Outer" });
    const writeInner = () =>
      store.write(() => {
        app.addAgent({ name: "Inner" });
        app.updateAgent(outer, { name: "Renamed" });
        throwError("Inner failure");
      });
    expect(writeInner).toThrow("Inner failure");
    expect(getNames()).toEqual(["Outer"]);
    app.addAgent({ name: "After" });
  });
  expect(getNames()).toEqual(["Outer", "After"]);
  store.reload();
  expect(getNames()).toEqual(["Outer", "After"]);
});

test("a failure of the outer write also rolls back a nested write that succeeded", () => {
  const { store, insert, getNames } = createStore();
  expect(() => store.write(() => store.write(() => insert("inner")) && throwError("Outer"))).toThrow("Outer");
  expect(getNames()).toEqual([]);
});

test("when SQLite rolls back the whole transaction, nothing is committed after the error is caught", () => {
  const { store, insert, getNames } = createStore();
  const writeOuter = () =>
    store.write(() => {
      insert("before");
      expect(() => store.write(() => store.write(() => insert("before")))).toThrow("UNIQUE");
      insert("direct");
      store.write(() => insert("nested"));
    });
  expect(writeOuter).toThrow("UNIQUE");
  store.write(() => insert("next"));
  expect(getNames()).toEqual(["next"]);
});

test("a reloader that throws after a rollback does not skip the others or hide the cause, and is retried", () => {
  const readLog = captureLog();
  const { store } = createStore();
  const reloads = [];
  store.onReload(() => reloads.push("first") === 1 && throwError("Reload failure"));
  store.onReload(() => reloads.push("second"));
  expect(() => store.write(() => store.noteChangeInMemory() ?? throwError("Cause"))).toThrow("Cause");
  expect([reloads, readLog()]).toMatchObject([["first", "second"], [{ error: { message: "Reload failure" } }]]);
  store.catchUp();
  expect(reloads).toEqual(["first", "second", "first", "second"]);
});

test("a change listener that throws is logged, and the other listeners still run", async () => {
  const readLog = captureLog();
  const [changes, received] = [new Changes(), []];
  changes.listen(() => throwError("Listener failure"));
  changes.listen((topics) => received.push(...topics));
  changes.announce("tools");
  await setImmediate();
  expect([received, readLog()]).toMatchObject([
    ["tools"],
    [{ topics: ["tools"], error: { message: "Listener failure" } }],
  ]);
});
