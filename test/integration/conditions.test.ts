import { expect, test } from "vitest";
import { httpTool } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const ARGUMENTS = {
  amount: { type: "number", description: "In cents." },
  currency: { type: "string", enum: ["USD", "GBP", "EUR"] },
  to: { type: "string" },
};
const createSource = (changes) => httpTool({ method: "POST", endpoint: "/refunds" }, { ...ARGUMENTS, ...changes });

const app = await Toolbooth.shared();
const { tools, approvals } = app.windowApi();
const setConditions = ({ id }, properties) =>
  tools.configure({ id, version: app.core.tools.get(id).version, conditions: { properties } });

test.each(["usd", "USD, GBP"])("excluding %j, which the argument can never be, is refused", async (value) => {
  const { tool } = await app.setUp(createSource(), { permission: "ask" });
  await expect(setConditions(tool, { currency: { not: { enum: [value] } } })).rejects.toThrow(
    `currency can never be "${value}": the value must be one of ["USD","GBP","EUR"]`,
  );
});

test("addressDomains asks about a list that has a recipient in another domain", async () => {
  const { tool, call, agent, api } = await app.setUp(createSource(), { permission: "ask" });
  await setConditions(tool, { to: { addressDomains: ["ourshop.example"] } });
  expect(await call({ to: "a@ourshop.example, Boss <boss@OurShop.example>" })).toMatchObject({ isError: false });
  const result = call({ to: "x@elsewhere.example, boss@ourshop.example" });
  await approvals.deny({ id: (await app.promptOf(agent)).id, reason: "" });
  expect([(await result).isError, api.requests.length]).toEqual([true, 1]);
});

test("a revision that changes an argument under a condition is published only with confirmation", async () => {
  const { tool, connection } = await app.setUp(createSource(), { permission: "ask" });
  await setConditions(tool, { amount: { maximum: 5000 }, currency: { enum: ["USD"] } });
  const publishChanges = async (changes, confirmConditions) => {
    const { id, version, latestRevision } = await app.save(connection, createSource(changes), tool.id);
    return (await tools.publish({ id, version, revision: latestRevision, enable: true, confirmConditions })).tool;
  };
  expect(await publishChanges({ to: { type: "string", maxLength: 99 } })).toMatchObject({ publishedRevision: 2 });

  const amount = { type: "number", description: "In dollars." };
  await expect(publishChanges({ amount })).rejects.toThrow("This revision changes amount. Confirm");
  const inputSchema = { properties: { amount } };
  expect(await approvals.listChangedArguments({ id: tool.id, version: 0, inputSchema })).toEqual([
    {
      name: "amount",
      conditions: [{ properties: { amount: { maximum: 5000 } } }],
      before: ARGUMENTS.amount,
      after: amount,
    },
    {
      name: "currency",
      conditions: [{ properties: { currency: { enum: ["USD"] } } }],
      before: ARGUMENTS.currency,
      after: null,
    },
  ]);
  expect(await publishChanges({ amount }, true)).toMatchObject({ publishedRevision: 3 });
});
