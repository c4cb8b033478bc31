import { expect, test } from "vitest";
import { until } from "../support/clock.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();

test("the demo connection works after a restart, unless it was pointed elsewhere", async () => {
  const { id, version } = await app.service.demo.install();
  const agent = app.addAgent({ connectionIds: [id] });
  await app.restart();
  await until(() => app.core.connections.get(id).version > version);
  expect((await (await app.connect(agent)).call("list_tickets")).text).toContain("Charged twice");

  const { api } = await app.addConnection();
  app.core.connections.amend(id, version + 1, { base_url: api.url, token_input: { token: "my own" } });
  await app.restart();
  await (await app.connect(agent)).call("get_ticket", { ticket: "1" });
  expect(api.requests).toMatchObject([{ headers: { authorization: "Bearer my own" } }]);
});
