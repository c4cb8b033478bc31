import { CLOSE_TICKET_TOOL, REFUND_TOOL, toolSource } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";

const POST_TOOL = toolSource("post", 'await http.request({ method: "POST", path: "/", data: input });', {
  properties: { text: {}, public: {} },
});

async function openInbox(app, api, tools = { post: POST_TOOL }) {
  await app.apply(api, tools);
  const token = await app.addAgent();
  const page = await app.open();
  await app.goTo("Approvals");
  return { page, agent: await app.connect(token), prompt: page.getByRole("article") };
}

test("every argument can be read in full, as inert text, before the Approve button", async ({ app, api }) => {
  const { page, agent, prompt } = await openInbox(app, api);
  const long = "word ".repeat(1200);
  agent
    .call("post", { text: `<img src=x onerror=alert(1)>\u202Egnp\u200B\u{E0041}${long}`, public: true })
    .catch(() => undefined);

  await expect(prompt.getByRole("definition").nth(3)).toHaveText(
    `"<img src=x onerror=alert(1)>⟨U+202E⟩gnp⟨U+200B⟩⟨U+E0041⟩${long}"`,
  );
  await expect(prompt.locator("img")).toHaveCount(0);
  const [lastField, approve] = [
    await page.getByText("true", { exact: true }).boundingBox(),
    await app.button("Approve once").boundingBox(),
  ];
  expect(lastField.y).toBeLessThan(approve.y);
});

test("a deeply nested value is not squeezed out of sight", async ({ app, api }) => {
  const { agent, prompt } = await openInbox(app, api);
  const text = Array(20)
    .fill("a_rather_long_field_name")
    .reduce((inner, key) => ({ [key]: inner }), "payload");
  agent.call("post", { text }).catch(() => undefined);
  const [value, frame] = [await prompt.getByText("payload").boundingBox(), await prompt.boundingBox()];
  expect(value.width).toBeGreaterThan(100);
  expect(value.x + value.width).toBeLessThanOrEqual(frame.x + frame.width);
});

test("no stray key or click approves, and a new prompt does not take another's place", async ({ app, api }) => {
  const { page, agent, prompt } = await openInbox(app, api);
  const wasDisabledAtFirst = page.evaluate(
    () =>
      new Promise((resolve) => {
        const find = () =>
          [...document.querySelectorAll("button")].find((button) => button.textContent === "Approve once");
        new MutationObserver(() => find() && resolve(find().disabled)).observe(document.body, {
          childList: true,
          subtree: true,
        });
      }),
  );
  const first = agent.call("post", { text: "first" });
  expect(await wasDisabledAtFirst).toBe(true);
  agent.call("post", { text: "second" }).catch(() => undefined);
  await expect(page.getByRole("list", { name: "Waiting calls" }).getByRole("button")).toHaveCount(2);
  await expect(app.button("Approve once")).toBeEnabled();
  for (const key of ["Enter", "Space", "y", "a"]) await page.keyboard.press(key);
  await expect(prompt).toContainText("first");
  expect(api.requests).toEqual([]);

  await app.button("Approve once").click({ clickCount: 3, delay: 80 });
  await first;
  await expect(app.button("Show the next call")).toBeVisible();
  expect(api.requests.map(({ body }) => body)).toEqual(['{"text":"first"}']);
});

test("a call that is approved late runs when the agent repeats it", async ({ app, api }) => {
  const { page, agent, prompt } = await openInbox(app, api);
  await app.goTo("Agents");
  await page.getByRole("link", { name: "Helper" }).click();
  await page.getByLabel("Wait limit").fill("1");
  await app.button("Save details").click();
  await expect(app.button("Save details")).toBeDisabled();
  expect((await agent.call("post", { text: "late" })).text).toContain("repeat the same call");

  await app.goTo("Approvals");
  await app.button("Approve once").click();
  await expect(prompt).toContainText("Nothing has run yet");
  expect(api.requests).toEqual([]);
  expect(await agent.call("post", { text: "late" })).toMatchObject({ isError: false });
  expect(api.requests).toHaveLength(1);
});

test("asked at each write, the prompt shows the request, and what the call has already sent", async ({ app, api }) => {
  const { page, agent, prompt } = await openInbox(app, api, { close_ticket: CLOSE_TICKET_TOOL });
  await app.goTo("Billing");
  await app.button("Ask options for close_ticket").click();
  await page.getByRole("radio", { name: "At each write" }).click();
  await app.button("Save").click();
  await expect(page.getByText("Asks at each write")).toBeVisible();

  const result = agent.call("close_ticket", { id: 7 });
  await app.goTo("Approvals");
  const request = prompt.getByRole("region", { name: "Request" });
  await expect(request).toContainText(`POST ${api.url}/notes?notify=false`);
  await expect(request).toContainText('"ticket": 7');
  await app.button("Approve once").click();
  await app.button("Show the next call").click();
  await expect(prompt).toContainText("already sent POST /notes");
  await app.button("Deny").click();
  expect((await result).text).toContain("POST /notes");
  expect(api.requests.map(({ method }) => method)).toEqual(["GET", "POST"]);
});

test("conditions made with the form, and a timed grant until it is revoked, let calls pass", async ({ app, api }) => {
  const { page, agent, prompt } = await openInbox(app, api, { refund: REFUND_TOOL });
  await app.goTo("Billing");
  await app.button("Ask options for refund").click();
  await app.button("Add a condition").click();
  await app.fill({ Value: "fifty" });
  await app.button("Save").click();
  await expect(app.alert).toContainText("amount is at most: enter a number");
  await app.fill({ Value: "50" });
  await app.button("Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await agent.call("refund", { amount: 50 })).toMatchObject({ isError: false });

  const large = agent.call("refund", { amount: 51 });
  await app.goTo("Approvals");
  await app.button("For a time…").click();
  await page.getByLabel("amount", { exact: true }).selectOption("has any value");
  await app.button("Approve for 15 minutes").click();
  await large;
  expect(await agent.call("refund", { amount: 52 })).toMatchObject({ isError: false });

  await app.button("Revoke the grant of refund to Helper").click();
  await expect(page.getByText("Timed grants")).toBeHidden();
  agent.call("refund", { amount: 53 }).catch(() => undefined);
  await app.button("Show the next call").click();
  await expect(prompt).toContainText("53");
  expect(api.requests).toHaveLength(3);
});

test("Pause all stops calls until they are resumed", async ({ app, api }) => {
  const { page, agent, prompt } = await openInbox(app, api);
  await app.button("Pause all").click();
  await expect(page.getByText("All calls are paused")).toBeVisible();
  expect((await agent.call("post")).text).toContain("paused all calls");
  await app.button("Resume").click();
  await expect(page.getByText("All calls are paused")).toBeHidden();
  agent.call("post").catch(() => undefined);
  await expect(prompt).toBeVisible();
});
