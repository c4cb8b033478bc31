import { expect, test } from "vitest";
import { json } from "../fakes/api.ts";
import { httpTool } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const CARD = "4111111111111111";
const RECORD = { status: "paid", card: CARD };
const app = await Toolbooth.shared();

const respondWith = (status, contentType, body) => (_, response) =>
  response
    .writeHead(status, { "content-type": contentType })
    .end(typeof body === "string" ? body : JSON.stringify(body));

test.each([
  [200, "text/plain", RECORD, '{"status":"paid"}'],
  [200, "text/html", RECORD, '{"status":"paid"}'],
  [200, "text/csv", `status,card\npaid,${CARD}`, "no fields could be picked"],
  [200, "text/plain", JSON.stringify(RECORD).slice(0, -1), "no fields could be picked"],
  [409, "application/json", { message: "Already paid", current: RECORD }, "HTTP 409 Conflict: Already paid"],
  [422, "application/json", { errors: [{ code: "bad", detail: "No total", value: CARD }] }, ": bad No total"],
  [409, "application/json", RECORD, "HTTP 409 Conflict"],
  [400, "text/xml", `<order><card>${CARD}</card></order>`, "HTTP 400 Bad Request"],
  [404, "text/plain", "No such order", "HTTP 404 Not Found: No such order"],
])("a tool that picks fields shows no other from HTTP %i with %s: %j", async (status, contentType, body, expected) => {
  const { call, api, agent } = await app.setUp(httpTool({ method: "GET", endpoint: "/a", result: "{status: status}" }));
  api.answer = respondWith(status, contentType, body);
  const result = await call();
  expect(result.text).toContain(expected);
  expect(JSON.stringify(result)).not.toContain(CARD);
  expect(app.callsOf(agent)[0].details.exchanges[0].replyBody).toBe(
    typeof body === "string" ? body : JSON.stringify(body),
  );
});

test.each([
  [
    { data: { order: RECORD }, errors: [{ message: "No total", extensions: RECORD }] },
    '{"errors":["No total"],"data":"paid"}',
  ],
  [RECORD, "not with a GraphQL result"],
])("a GraphQL tool that picks fields shows no other from %j", async (body, expected) => {
  const config = { method: "GRAPHQL", endpoint: "/", query: "{ order { status card } }", result: "data.order.status" };
  const { call, api } = await app.setUp(httpTool(config));
  api.answer = (_, response) => json(response, body);
  const result = await call();
  expect(result).toMatchObject({ isError: true, text: expect.stringContaining(expected) });
  expect(JSON.stringify(result)).not.toContain(CARD);
});
