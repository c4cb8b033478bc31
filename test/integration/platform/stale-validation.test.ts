import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveApi } from "../../../main/api/serve-api.ts";
import { until } from "../../support/clock.ts";
import { toolSource } from "../../support/sources.ts";
import { Toolbooth } from "../../support/toolbooth.ts";
import { captureLog } from "./helpers.ts";

const app = await Toolbooth.shared();

test("validations that the window stops are not run, answered or logged, and the checker is not restarted", async () => {
  const readLog = captureLog();
  const postMessage = vi.spyOn(Worker.prototype, "postMessage");
  onTestFinished(() => postMessage.mockRestore());
  const replies = [];
  const api = serveApi(app.service, { kind: "desktop" }, (json) => replies.push(JSON.parse(json)));
  const getSource = (id) => toolSource(`tool_${id}`, "return 1;");
  const validate = (id) =>
    api.receive(
      JSON.stringify({ type: "query", id, path: "tools.validate", input: { kind: "code", source: getSource(id) } }),
    );

  for (const id of [1, 2, 3, 4]) validate(id);
  await until(() => postMessage.mock.calls.length > 0);
  for (const id of [1, 2, 3]) api.receive(JSON.stringify({ type: "stop", id }));
  await until(() => replies.length > 0);

  expect(replies).toMatchObject([{ id: 4, data: { problems: [], definition: { name: "tool_4" } } }]);
  expect(postMessage.mock.calls.map(([{ a: args }]) => args[0])).toEqual([getSource(1), getSource(4)]);
  expect([new Set(postMessage.mock.contexts).size, readLog()]).toEqual([1, []]);
});
