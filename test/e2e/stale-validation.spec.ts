import { REFUND_TOOL } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";

test(
  "typing stops the validation of the previous text, but not one that Validate waits for",
  { tag: "@browser" },
  async ({ app, api }) => {
    await app.apply(api, { refund: REFUND_TOOL });
    const page = await app.open();
    // Requests to validate a text that ends in "slow" are delayed until the test sends them.
    const [delayedRequests, stoppedIds] = [[], []];
    await page.routeWebSocket(/\/api$/, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((json) => {
        const { type, id, path, input } = JSON.parse(json);
        if (type === "stop") stoppedIds.push(id);
        if (path === "tools.validate" && input.source.endsWith("slow"))
          delayedRequests.push({ id, send: () => server.send(json) });
        else server.send(json);
      });
    });
    await page.reload();
    await app.openTool("refund");

    await app.typeAtEnd("// slow");
    await expect.poll(() => delayedRequests.length).toBe(1);
    await app.typeAtEnd(" slow");
    await expect.poll(() => delayedRequests.length).toBe(2);
    expect(stoppedIds).toContain(delayedRequests[0].id);

    await app.button("Validate").click();
    await app.typeAtEnd(" slow");
    await expect.poll(() => delayedRequests.length).toBe(3);
    expect(stoppedIds).not.toContain(delayedRequests[1].id);
    delayedRequests[1].send();
    await expect(page.getByText("The source is valid")).toBeVisible();
  },
);
