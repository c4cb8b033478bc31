import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freePort, json } from "../fakes/api.ts";
import { allowAtOidcProvider, startOidcProvider } from "../fakes/oidc.ts";
import { CLIENT, PRIVATE_KEY } from "../fakes/vendors/authorization-server.ts";
import { until } from "../support/clock.ts";
import { filesContaining } from "../support/files.ts";
import { ANY_REQUEST_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";
import { startVendor, visitSignInPage } from "../support/vendors.ts";

const app = await Toolbooth.shared();

const READS = {
  zendesk: "/api/v2/tickets/1",
  salesforce: "/services/data/v68.0/sobjects/Case/500000000000001",
  hubspot: "/crm/v3/objects/contacts/101",
  "oracle-fusion": "/fscmRestApi/resources/11.13.18.05/invoices",
};
const NOTE = { options: { method: "PUT", path: "/api/v2/tickets/1", data: { ticket: { comment: { body: "Hi" } } } } };

async function setUp(provider, options) {
  const parts = await app.setUpVendor(provider, ANY_REQUEST_TOOL, { signIn: "authorization_code", ...options });
  const read = () => parts.call({ options: { path: READS[provider] } });
  const status = () => app.core.oauth.statusOf(app.core.connections.get(parts.connection.id));
  return { ...parts, oauth: parts.vendor.oauth, read, status };
}

function skipAhead(milliseconds) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + milliseconds });
  onTestFinished(() => void vi.useRealTimers());
}

/** Keeps the fake's token endpoint from answering until `release` is called. */
function holdTokenEndpoint(oauth) {
  const { promise, resolve } = Promise.withResolvers();
  oauth.quirks.beforeToken = () => promise;
  return resolve;
}

describe("against oidc-provider", () => {
  const ME = toolSource("me", 'return (await http.request({ path: "/me" })).data.username;');
  const BY_KEY = { client_id: CLIENT.client_id, private_key: PRIVATE_KEY };

  async function connect(authMethod, token_input, options) {
    const callback_port = await freePort();
    const oidc = await startOidcProvider(callback_port, authMethod);
    onTestFinished(oidc.close);
    const inBrowser = {
      authorization_url: `${oidc.url}/auth`,
      scopes: "openid offline_access",
      params: { prompt: "consent" },
      callback_port,
    };
    const auth_options = {
      token_url: `${oidc.url}/token`,
      ...(options.grant === "authorization_code" && inBrowser),
      ...options,
    };
    return {
      oidc,
      ...(await app.setUp(ME, { connection: { base_url: `${oidc.url}/api`, token_input, auth_options } })),
    };
  }

  test.each([
    ["client_secret_basic", CLIENT, undefined],
    ["client_secret_post", CLIENT, "body"],
    ["private_key_jwt", BY_KEY, "private_key_jwt"],
    ["none", { client_id: CLIENT.client_id }, undefined],
  ])("the code grant with PKCE signs in and refreshes, as a %s client", async (authMethod, secrets, client_auth) => {
    const { oidc, connection, call } = await connect(authMethod, secrets, { grant: "authorization_code", client_auth });
    expect((await call()).text).toContain("Nobody has signed in");
    const { url, finished } = await app.core.oauth.begin(connection.id);
    expect(await allowAtOidcProvider(url)).toContain("Signed in");
    await finished;
    for (let round = 0; round < 3; round += 1) {
      expect((await call()).text).toBe('"ann"');
      await oidc.expireAccessTokens();
    }
    expect(oidc.grants).toEqual(["authorization_code", "refresh_token", "refresh_token"]);
  });

  test.each([
    ["client_credentials", "client_secret_basic", CLIENT, {}, CLIENT.client_id],
    ["client_credentials", "private_key_jwt", BY_KEY, { client_auth: "private_key_jwt" }, CLIENT.client_id],
    [
      "jwt_bearer",
      "client_secret_basic",
      { ...CLIENT, private_key: PRIVATE_KEY.replaceAll("\n", "\\n") },
      { subject: "bo" },
      "bo",
    ],
  ])("%s needs no person, as a %s client", async (grant, authMethod, secrets, options, user) => {
    const { oidc, call } = await connect(authMethod, secrets, { grant, ...options });
    expect([(await call()).text, (await call()).text]).toEqual([`"${user}"`, `"${user}"`]);
    await oidc.expireAccessTokens();
    expect((await call()).text).toBe(`"${user}"`);
    expect(oidc.grants).toHaveLength(2);
  });
});

describe("refreshing", () => {
  test.each(Object.keys(READS))(
    "eight calls at once with an expired %s token share one refresh, twice over",
    async (provider) => {
      const { oauth, read, connection } = await setUp(provider);
      for (const expire of [() => oauth.expireAccessTokens(), () => skipAhead(3 * 3_600_000)]) {
        const before = oauth.refreshCount;
        expire();
        const results = await Promise.all(Array.from({ length: 8 }, read));
        expect(results.filter(({ isError }) => isError)).toEqual([]);
        expect(oauth.refreshCount - before).toBe(1);
      }
      expect(app.core.connections.get(connection.id).version).toBe(connection.version);
    },
  );

  test("with no expires_in and no new refresh token, a 401 gets one refresh and one retry, and the old token is kept", async () => {
    const { oauth, read, network } = await setUp("salesforce");
    for (const round of [1, 2]) {
      oauth.expireAccessTokens();
      network.requests.length = 0;
      expect((await read()).isError).toBe(false);
      expect(network.requests.map(({ method }) => method)).toEqual(["GET", "POST", "GET"]);
      expect(oauth.tokenRequests[round].refresh_token).toBe(oauth.issued[1]);
    }
  });

  test("a token whose end is known is replaced before it, with no 401", async () => {
    const { read, network } = await setUp("hubspot");
    skipAhead(1790_000);
    network.requests.length = 0;
    await read();
    expect(network.requests.map(({ method }) => method)).toEqual(["POST", "GET"]);
  });

  test("a write that met a 401 is sent once more under its one approval, and never a third time", async () => {
    const { oauth, call, vendor, network, agent, tool } = await setUp("zendesk");
    app.configure(tool, { permission: "ask" });
    const result = call(NOTE);
    const prompt = await app.promptOf(agent);
    oauth.expireAccessTokens();
    app.core.approvals.approve(prompt.id);
    expect((await result).isError).toBe(false);
    expect(vendor.tickets[0].comments).toHaveLength(1);

    app.configure(tool, { permission: "allow" });
    oauth.accepts = () => false;
    network.requests.length = 0;
    expect((await call(NOTE)).text).toMatch(/^HTTP 401/);
    expect(network.requests.map(({ method }) => method)).toEqual(["PUT", "POST", "PUT"]);
  });

  test("a caller that leaves does not cost the single-use token, and nor does a restart", async () => {
    const { oauth, call, agent, name } = await setUp("zendesk");
    oauth.expireAccessTokens();
    const release = holdTokenEndpoint(oauth);
    const leave = new AbortController();
    const abandoned = call({ options: { path: READS.zendesk } }, { signal: leave.signal }).catch(() => "left");
    await until(() => oauth.refreshCount === 1);
    leave.abort();
    await abandoned;
    await until(() => app.callsOf(agent)[0].status === "cancelled");
    setTimeout(() => release(), 200);
    await app.restart();

    oauth.expireAccessTokens();
    expect((await (await app.connect(agent)).call(name, NOTE)).isError).toBe(false);
    expect(oauth.refreshCount).toBe(2);
  });

  test("a token that cannot be stored is not used, and not lost", async () => {
    const { oauth, read, network } = await setUp("zendesk");
    const { database } = app.core.store;
    database.exec("CREATE TRIGGER full BEFORE INSERT ON named_secrets BEGIN SELECT RAISE(FAIL, 'disk is full'); END");
    oauth.expireAccessTokens();
    expect((await read()).text).toContain("disk is full");
    expect(network.requests.at(-1).path).toBe("/oauth/tokens");
    database.exec("DROP TRIGGER full");
    expect((await read()).isError).toBe(false);
    expect(oauth.refreshCount).toBe(1);
  });

  test("a sign-in that no call uses is kept alive once a day", async () => {
    const { oauth } = await setUp("oracle-fusion");
    await app.core.oauth.keepAlive();
    expect(oauth.refreshCount).toBe(0);
    skipAhead(25 * 3_600_000);
    await app.core.oauth.keepAlive();
    await app.core.oauth.keepAlive();
    expect(oauth.refreshCount).toBe(1);
  });

  test("a token of 5,000 characters is intact after a restart, and no token or secret is in any file or result", async () => {
    const prepare = ({ oauth }) => (oauth.quirks.newToken = () => crypto.randomUUID().repeat(139).slice(0, 5000));
    const { oauth, agent, name, network, vendor } = await setUp("zendesk", { prepare });
    await app.restart();
    network.hosts[vendor.host] = (_, response) => json(response, { echo: [...oauth.issued, CLIENT.client_secret] });
    const { text } = await (await app.connect(agent)).call(name, { options: { path: READS.zendesk } });
    expect(network.requests.at(-1).headers.authorization).toBe(`Bearer ${oauth.issued[0]}`);
    expect(JSON.parse(text).data.echo).toEqual(["[redacted]", "[redacted]", "[redacted]"]);
    for (const secret of [...oauth.issued, CLIENT.client_secret])
      expect(filesContaining(app.dataDir, secret)).toEqual([]);
  });
});

describe("when the provider says no", () => {
  test.each(["zendesk", "hubspot"])(
    "a dead %s grant shows as Reconnect, is not tried again, and a sign-in mends it",
    async (provider) => {
      const { oauth, read, status, connection, network } = await setUp(provider);
      oauth.revokeAll();
      for (const { text } of [await read(), await read()]) expect(text).toContain("must reconnect it");
      expect([oauth.refreshCount, status().state]).toEqual([1, "reconnect"]);
      await app.signIn(connection, network);
      expect([(await read()).isError, status().state]).toEqual([false, "ready"]);
    },
  );

  test("a token endpoint that is down costs nothing but the call, whose write was not sent", async () => {
    const { oauth, call, status, vendor } = await setUp("zendesk");
    oauth.expireAccessTokens();
    oauth.quirks.beforeToken = (_, response) => response.writeHead(503).end("<html>");
    expect((await call(NOTE)).text).toMatch(/nothing was sent.*could not issue a token just now/);
    expect([status().state, vendor.tickets[0].comments]).toEqual(["ready", []]);
    oauth.quirks.beforeToken = undefined;
    expect((await call(NOTE)).isError).toBe(false);
  });

  test("a token that is only due to be replaced is still used while the token endpoint is down", async () => {
    const { oauth, read } = await setUp("hubspot");
    skipAhead(1790_000);
    oauth.quirks.beforeToken = (_, response) => response.writeHead(503).end();
    expect([(await read()).isError, oauth.refreshCount]).toEqual([false, 1]);
  });

  test("with no refresh token, a 401 shows as Reconnect only until the token works again", async () => {
    const prepare = ({ oauth }) => (oauth.quirks.offlineScope = "not asked for");
    const { oauth, read, status } = await setUp("zendesk", { prepare });
    const accepts = vi.spyOn(oauth, "accepts").mockReturnValue(false);
    expect([(await read()).isError, status().state]).toEqual([true, "reconnect"]);
    accepts.mockRestore();
    expect([(await read()).isError, status().state]).toEqual([false, "ready"]);
  });

  test("a wrong client secret is not repeated in the error, and the right one brings the sign-in back", async () => {
    const { oauth, read, status, connection } = await setUp("zendesk");
    app.amend(connection, { token_input: { ...CLIENT, client_secret: "mistyped-secret" } });
    oauth.expireAccessTokens();
    expect((await read()).text).toContain("invalid_client: Unknown secret [redacted]");
    expect(status().state).toBe("reconnect");
    app.amend(connection, { token_input: CLIENT });
    expect([status().state, (await read()).isError]).toEqual(["ready", false]);
  });

  test("a token endpoint's redirect is not followed", async () => {
    const prepare = ({ oauth }) =>
      (oauth.quirks.beforeToken = (_, response) =>
        response.writeHead(307, { location: "https://other.example.com/" }).end());
    const { read, network } = await setUp("zendesk", { signIn: "client_credentials", prepare });
    expect((await read()).text).toContain("gave no token (HTTP 307)");
    expect(network.requests).toHaveLength(1);
  });

  test("a Salesforce token for another org is never used", async () => {
    const prepare = ({ oauth }) => (oauth.quirks.reply.instance_url = "https://other.my.salesforce.com");
    const { read, network } = await setUp("salesforce", { signIn: "client_credentials", prepare });
    expect((await read()).text).toContain("The sign-in is for https://other.my.salesforce.com");
    expect(network.requests).toHaveLength(1);
  });
});

describe("a changed connection", () => {
  test("keeps its sign-in through a rename, and loses it with its scopes or its life", async () => {
    const { read, status, connection } = await setUp("zendesk");
    const storedCount = () =>
      app.core.store.database
        .prepare("SELECT count(*) FROM named_secrets WHERE name LIKE ?")
        .pluck()
        .get(`%${connection.id}`);
    app.amend(connection, { account_alias: "Renamed", policy: { methods: ["GET"] } });
    expect([(await read()).isError, storedCount()]).toEqual([false, 1]);
    app.amend(connection, { auth_options: { ...connection.settings.auth_options, scopes: "read" } });
    expect([status().state, storedCount()]).toEqual(["signed-out", 0]);

    const other = await setUp("zendesk");
    app.core.connections.delete(other.connection.id, other.connection.version);
    expect(JSON.stringify(app.core.store.database.prepare("SELECT name FROM named_secrets").all())).not.toContain(
      other.connection.id,
    );
  });

  test("asks for its secrets again with a new token endpoint, proxy or CA", async () => {
    const { connection } = await setUp("salesforce");
    const auth_options = { ...connection.settings.auth_options, token_url: "login.salesforce.com" };
    for (const change of [{ auth_options }, { proxy_url: "" }, { ca_file: "" }, { base_url: "other" }]) {
      expect(() => app.amend(connection, change)).toThrow("Enter the credentials again");
    }
  });
});

describe("the browser's way back", () => {
  async function begin(provider = "salesforce") {
    const { network, vendor, fields } = await startVendor(provider, "authorization_code");
    onTestFinished(network.close);
    const connection = await app.addConnection(fields);
    const cancel = new AbortController();
    onTestFinished(() => cancel.abort());
    const pending = await app.core.oauth.begin(connection.id, cancel.signal);
    return { ...pending, back: new URL(await visitSignInPage(network, pending.url)), cancel, connection, vendor };
  }

  test("ignores a stranger's state, takes the right one once, and then frees its port", async () => {
    const { back, finished, vendor } = await begin();
    expect(back.href).toMatch(/^http:\/\/localhost:\d+\/oauth\/salesforce\?/);
    for (const query of ["?code=theirs&state=guess", "?code=theirs", "?error=<script>"]) {
      const reply = await fetch(new URL(query, back));
      expect([reply.status, await reply.text()]).toEqual([400, expect.not.stringContaining("script")]);
    }
    expect((await fetch(back)).status).toBe(200);
    await finished;
    expect(vendor.oauth.tokenRequests).toHaveLength(1);
    await expect(fetch(back)).rejects.toThrow("fetch failed");
  });

  test("reports a person's refusal", async () => {
    const { back, finished } = await begin();
    await fetch(new URL(`?error=access_denied&state=${back.searchParams.get("state")}`, back));
    await expect(finished).rejects.toThrow("did not sign you in (access_denied)");
  });

  test("stores nothing for a connection that was changed meanwhile", async () => {
    const { back, finished, connection } = await begin();
    const changed = app.amend(connection, { base_url: "other", token_input: CLIENT });
    await fetch(back);
    await expect(finished).rejects.toThrow("changed during the sign-in");
    expect(app.core.oauth.statusOf(changed).state).toBe("signed-out");
  });

  test("closes when cancelled, and names a port that is taken", async () => {
    const { back, finished, cancel, connection } = await begin("zendesk");
    cancel.abort(new Error("Cancelled"));
    await expect(finished).rejects.toThrow("Cancelled");
    const squatter = createServer().listen(back.port, "127.0.0.1");
    onTestFinished(() => void squatter.close());
    await once(squatter, "listening");
    await expect(app.core.oauth.begin(connection.id)).rejects.toThrow(`Port ${back.port} is in use`);
  });
});
