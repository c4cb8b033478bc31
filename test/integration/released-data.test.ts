import { expect, onTestFinished, test } from "vitest";
import { openReleasedData } from "../support/released-data.ts";

test.each([
  ["format-1.sql", "tb_wxOJau_Pqb2bXitrVcVSFmKGb0cmMlVUHOpY1wvM2Vk"],
  ["format-2.sql", "tb_7XULhHHLu8DaF8m2rIPK6jdh4U8ix-oeM7VTElyBP4Q"],
  ["format-3.sql", "tb_7XULhHHLu8DaF8m2rIPK6jdh4U8ix-oeM7VTElyBP4Q"],
])("%s opens whole, with every power and secret", async (dump, token) => {
  const app = await openReleasedData(dump);
  onTestFinished(() => app.dispose());
  const { connections, destinations, agents, catalogue, log } = app.core;

  expect(
    connections
      .all()
      .map((connection) => [connection.key, connection.unverified, destinations.of(connection).credential]),
  ).toMatchObject([
    ["billing", false, { headers: { authorization: "Bearer released-token" } }],
    ["crm", false, { params: { key: "released-key" } }],
  ]);
  for (const connection of connections.all()) expect(app.amend(connection, {}).version).toBe(connection.version);
  const [agent] = agents.all();
  expect(catalogue.listedFor(agent).map(({ name, tool }) => [name, tool.permission])).toEqual([["ping", "allow"]]);
  expect((await (await app.connect({ token })).call("ping")).text).toBe('"pong"');
  expect(log.list({ limit: 100 }).filter(({ status }) => status === "change").length).toBeGreaterThan(4);
});

test.each(["format-2.sql", "format-3.sql"])(
  "%s keeps its conditions, unsaved text, proxy password, sighting and log",
  async (dump) => {
    const app = await openReleasedData(dump);
    onTestFinished(() => app.dispose());
    const { tools, unsavedTexts, networkDefaults, log, agents, presence } = app.core;
    expect(presence.lastSeenAt(agents.all()[0].id)).toBe(1_798_896_866_436);
    const tool = tools.all().find(({ kind }) => kind === "http");
    expect(tool.conditions.properties.amount.maximum).toBe(50);
    expect(unsavedTexts.claimBackup({}, tool.id).text).toBe("{ half");
    expect(networkDefaults.loginFor("http://proxy.example.com:8080").proxy_password).toBe("released-password");
    expect(log.list({ limit: 10, text: "pong" }).map(({ toolName }) => toolName)).toEqual(["ping"]);
  },
);

test("format-3.sql keeps its test cases, and its model with the key", async () => {
  const app = await openReleasedData("format-3.sql");
  onTestFinished(() => app.dispose());
  const { catalogue, cases, model } = app.core;
  expect(cases.of(catalogue.find("ping").tool.id).cases).toMatchObject([{ name: "answers", result: "pong" }]);
  expect(model.require("models.example.com")).toMatchObject({ name: "released-model", key: "released-model-key" });
});
