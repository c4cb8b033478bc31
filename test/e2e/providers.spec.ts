import { freePort, json, SECRET } from "../fakes/api.ts";
import { allowAtOidcProvider, startOidcProvider } from "../fakes/oidc.ts";
import { CLIENT } from "../fakes/vendors/authorization-server.ts";
import { startVendor, visitSignInPage } from "../support/vendors.ts";
import { expect, test } from "./support/fixtures.ts";
import { inspect } from "./support/inspect.ts";
import { evaluateInMain } from "./support/windows.ts";

/** Stands in for the system's browser on the desktop. Returns a function that gives the last page it was sent to. */
async function watchBrowser({ window: { electron }, page }) {
  if (!electron) return () => page.getByRole("link", { name: "Open the sign-in page" }).getAttribute("href");
  await evaluateInMain(
    electron,
    ({ shell }) => void (shell.openExternal = async (url) => void (globalThis.opened = url)),
  );
  return async () => {
    await expect(page.getByText("Waiting for your browser")).toBeVisible();
    return evaluateInMain(electron, () => globalThis.opened);
  };
}

test("an administrator picks Zendesk, signs in, adds a starter tool and has a first result", async ({ app }) => {
  const { network, vendor } = await startVendor("zendesk");
  try {
    const page = await app.open();
    const signInPage = await watchBrowser(app);
    await app.goTo("Settings");
    await app.fill({ "Proxy (optional)": network.settings.proxy_url });
    await page
      .locator("[type=file]")
      .setInputFiles({ name: "ca.pem", mimeType: "text/plain", buffer: Buffer.from(network.ca) });
    await expect(page.getByText("Also trusts Test CA")).toBeVisible();
    await app.button("Save defaults").click();
    await expect(app.button("Save defaults")).toBeDisabled();

    await app.goTo("Add connection");
    await page.getByRole("radio", { name: "Zendesk" }).click();
    await expect(page.getByRole("region", { name: "Steps at the provider" })).toContainText("Admin Center");
    await expect(page.getByRole("figure", { name: "Callback URL" })).toHaveText("http://127.0.0.1:7825/oauth/zendesk");
    await page.getByText("More OAuth options").click();
    const port = await freePort();
    await app.fill({
      Name: "Support",
      Subdomain: "https://acme.zendesk.com/agent/tickets/1",
      Identifier: CLIENT.client_id,
      "Secret (optional)": CLIENT.client_secret,
      "Callback port": port,
    });
    await expect(page.getByRole("figure", { name: "Callback URL" })).toContainText(`:${port}/`);
    await app.button("Add and sign in").click();
    await fetch(await visitSignInPage(network, await signInPage()));
    await expect(page.getByRole("dialog")).toContainText("Connected as ops@acme.example");
    await inspect(page, "Signed in");
    await app.button("Done").click();
    await expect(page.getByRole("region", { name: "What its tools may do" })).toContainText(
      "/api/v2/{tickets, uploads,",
    );

    await app.button("Add get_ticket").click();
    await page.getByRole("tab", { name: "Policy" }).click();
    await expect(page.getByRole("complementary")).toContainText("*.zdusercontent.com");
    await page.getByRole("tab", { name: "Run" }).click();
    await app.fill({ ticketId: "1" });
    await app.button("Run").click();
    await expect(page.getByRole("figure", { name: "Result" })).toContainText('"subject": "Ticket 1"');
    await app.publish();

    vendor.oauth.revokeAll();
    await app.button("Run").click();
    await expect(page.getByRole("figure", { name: "Result" })).toContainText("must reconnect it");
    await app.goTo("Support");
    await expect(app.button("Add get_ticket")).toBeHidden();
    await page.getByRole("link", { name: "Reconnect", exact: true }).click();
    await fetch(await visitSignInPage(network, await signInPage()));
    await app.button("Done").click();
    await expect(page.getByRole("link", { name: "Reconnect", exact: true })).toBeHidden();
    expect(await page.content()).not.toContain(vendor.oauth.issued.at(-1));
  } finally {
    await network.close();
  }
});

test("a custom API signs in at oidc-provider, after a first attempt was cancelled @both", async ({ app }) => {
  const port = await freePort();
  const oidc = await startOidcProvider(port);
  try {
    const page = await app.open();
    const signInPage = await watchBrowser(app);
    await app.goTo("Add connection");
    await page.getByLabel("Sign-in").selectOption("OAuth: sign in with a browser");
    await page.getByText("More OAuth options").click();
    await app.fill({
      Name: "Billing",
      "Base URL": `${oidc.url}/api`,
      "Client ID": CLIENT.client_id,
      "Client secret (optional)": CLIENT.client_secret,
      "Authorization URL": `${oidc.url}/auth`,
      "Token URL": `${oidc.url}/token`,
      Scopes: "openid offline_access",
      "Callback port": port,
      "Further parameters": "prompt=consent",
    });
    await app.button("Add and sign in").click();
    await signInPage();
    await app.button("Cancel").click();
    await page.getByRole("link", { name: "Sign in", exact: true }).click();

    if (app.kind === "electron") await allowAtOidcProvider(await signInPage());
    else {
      const opened = page.context().waitForEvent("page");
      await page.getByRole("link", { name: "Open the sign-in page" }).click();
      await (await opened).getByRole("button", { name: "Allow" }).click();
      await expect((await opened).getByText("Signed in. You can close this tab")).toBeVisible();
    }
    await app.button("Done").click();

    // The stored sign-in serves the form's test, and saving the form unchanged keeps it.
    await page.getByRole("link", { name: "Edit connection" }).click();
    await app.fill({ "Path to test (optional)": "/me" });
    await app.button("Test connection").click();
    await expect(page.getByText("Connected as ann")).toBeVisible();
    await app.button("Save changes").click();
    await expect(page.getByRole("link", { name: "Sign in again" })).toBeVisible();
  } finally {
    await oidc.close();
  }
});

test("a custom sign-in draws its form from the schema, and a policy is checked and shown", async ({ app, api }) => {
  api.answer = ({ headers }, response) =>
    json(response, { login: headers["x-tenant"] }, headers["x-key"] === SECRET ? 200 : 401);
  const page = await app.open();
  await app.goTo("Add connection");
  await page.getByLabel("Sign-in").selectOption("Custom headers or parameters");
  await app.fill({
    Name: "Billing",
    "Base URL": api.url,
    "Headers and parameters": '{ "headers": { "X-Tenant": "{tenant}", "X-Key": "{key}", } }',
    "Schema of the credentials (optional)": JSON.stringify({
      required: ["tenant", "key"],
      properties: { tenant: { title: "Region", enum: ["eu", "us"] }, key: { title: "Access key", minLength: 8 } },
    }),
  });
  await page.getByLabel("Region").selectOption("eu");
  await app.fill({ "Access key": "short" });
  await expect(page.getByLabel("Access key")).toHaveAttribute("type", "password");
  await app.button("Test connection").click();
  await expect(app.alert).toContainText("fewer than 8 characters");
  await app.fill({ "Access key": SECRET });
  await app.button("Test connection").click();
  await expect(page.getByText("Connected as eu")).toBeVisible();

  await page.getByText("Policy", { exact: true }).click();
  await app.fill({ "Only these requests": "GET /invoices/**\n\ninvoices" });
  await page.getByText("Policy", { exact: true }).click();
  await app.button("Add connection").click();
  await expect(page.getByLabel("Only these requests")).toBeVisible();
  await expect(app.alert).toContainText("Start with /");
  await app.fill({ "Only these requests": "GET /invoices/**" });
  await app.button("Add connection").click();
  await expect(page.getByRole("region", { name: "What its tools may do" })).toContainText("/invoices/**");
});
