import { createTRPCClient } from "@trpc/client";
import { expect, test } from "vitest";
import { deduplicationLink } from "../../renderer/api/deduplication-link.ts";
import { channelLink } from "../../renderer/api/link.ts";

/** The window's client, over a channel that responds only when `respond` is called. */
function createClient() {
  const requests = [];
  let receive;
  const channel = { send: (json) => requests.push(JSON.parse(json)), onReceive: (listener) => (receive = listener) };
  const client = createTRPCClient({ links: [deduplicationLink, channelLink(channel)] });
  const respond = (index, response) => receive(JSON.stringify({ id: requests[index].id, ...response }));
  return { client, requests, respond };
}

test("a duplicate of the mutation in flight is not sent, and gets the same response", async () => {
  const { client, requests, respond } = createClient();
  const results = [client.agents.create.mutate({ name: "A" }), client.agents.create.mutate({ name: "A" })];
  expect(requests).toHaveLength(1);
  respond(0, { data: "token" });
  expect(await Promise.all(results)).toEqual(["token", "token"]);
});

test.each([
  ["success", { data: null }, "fulfilled"],
  ["failure", { failure: { code: "invalid", message: "No." } }, "rejected"],
])("a mutation is sent again after its %s", async (_, response, status) => {
  const { client, requests, respond } = createClient();
  const results = Promise.allSettled([client.playground.stop.mutate(), client.playground.stop.mutate()]);
  respond(0, response);
  expect(await results).toMatchObject([{ status }, { status }]);
  void client.playground.stop.mutate();
  expect(requests).toHaveLength(2);
});

test("the sequence A, B, A is sent in full", () => {
  const { client, requests } = createClient();
  for (const isPaused of [true, false, true]) void client.settings.setPaused.mutate(isPaused);
  expect(requests.map(({ input }) => input)).toEqual([true, false, true]);
});

test("the duplicate's signal stops the shared request, and a retry is then sent", async () => {
  const { client, requests } = createClient();
  const controllers = [new AbortController(), new AbortController()];
  const results = Promise.allSettled(controllers.map(({ signal }) => client.tools.run.mutate({}, { signal })));
  controllers[1].abort();
  expect(await results).toMatchObject([{ status: "rejected" }, { status: "rejected" }]);
  void client.tools.run.mutate({});
  expect(requests.map(({ type }) => type)).toEqual(["mutation", "stop", "mutation"]);
});
