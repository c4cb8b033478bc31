import { toolSource } from "../support/sources.ts";
import { expect, test } from "./support/fixtures.ts";

const createSource = (description) =>
  toolSource("refund", 'await http.request({ method: "POST", path: "/refunds", data: input });', {
    properties: {
      amount: { type: "number", description },
      currency: { type: "string", enum: ["USD", "GBP", "EUR"] },
      to: { type: "string" },
    },
  });
const REFUND = { amount: 5, currency: "EUR", to: "boss@ourshop.example" };

test("the forms for conditions and grants pass only what they show", async ({ app, api }) => {
  await app.apply(api, { refund: createSource("In cents.") });
  const token = await app.addAgent();
  const page = await app.open();
  const agent = await app.connect(token);
  const dialog = page.getByRole("dialog");
  const waitingCalls = page.getByRole("list", { name: "Waiting calls" }).getByRole("button");
  const callRefund = (changes) => agent.call("refund", { ...REFUND, ...changes }).catch(() => undefined);
  const addCondition = async (argument) => {
    await app.button("Add a condition").click();
    const row = dialog.getByRole("group").last();
    await row.getByLabel("Argument").selectOption({ label: argument });
    return row;
  };

  await test.step("enter conditions", async () => {
    await app.goTo("Billing");
    await app.button("Ask options for refund").click();
    await (await addCondition("amount")).getByLabel("Value").fill("50");
    await (await addCondition("to")).getByLabel("Values").fill("@ourshop.example");
    const currency = await addCondition("currency");
    await currency.getByLabel("Test").selectOption("is none of");
    await currency.getByLabel("Values").pressSequentially("usd, GBP\n");
    await app.button("Save").click();
    await expect(dialog.getByRole("alert")).toContainText('currency can never be "usd"');
    await app.button("Remove usd").click();
    await currency.getByLabel("Values").fill("USD");
    await app.button("Save").click();
    await expect(dialog).toBeHidden();
    expect(await callRefund()).toMatchObject({ isError: false });
  });

  await test.step("make a grant, which releases the waiting call within its range", async () => {
    await app.goTo("Approvals");
    const changes = [
      { amount: 61 },
      { amount: 70 },
      { amount: -5000 },
      { currency: "USD" },
      { to: "x@elsewhere.example, boss@ourshop.example" },
    ];
    const results = [];
    for (const change of changes) await expect(waitingCalls).toHaveCount(results.push(callRefund(change)));
    await app.button("For a time…").click();
    await expect(dialog).toContainText("widen at least one argument");
    await dialog.getByLabel("amount", { exact: true }).selectOption("is at most");
    await expect(dialog.getByLabel("Value")).toHaveValue("61");
    await dialog.getByLabel("Value").fill("100");
    await app.button("Approve for 15 minutes").click();
    await Promise.all(results.slice(0, 2));
    await expect(waitingCalls).toHaveCount(3);
    await expect(page.getByRole("region", { name: "Timed grants" })).toContainText("2 of 10 calls used");
    void callRefund({ amount: 70 });
    await waitingCalls.nth(3).click();
    await expect(page.getByRole("article")).toContainText("may be a duplicate");
    expect(api.requests).toHaveLength(3);
  });

  await test.step("confirm a condition whose argument changes", async () => {
    await app.openTool("refund");
    await app.setSource(createSource("In dollars."));
    await app.button("Publish").click();
    await expect(dialog.getByRole("region", { name: "Conditions to confirm" })).toContainText(
      "changes amount, which is under a condition: amount is at most 50 and at least 0",
    );
    const publish = dialog.getByRole("button", { name: "Publish" });
    await expect(publish).toBeDisabled();
    await dialog.getByLabel("These conditions are still right").check();
    await publish.click();
    await expect(dialog).toBeHidden();
  });
});
