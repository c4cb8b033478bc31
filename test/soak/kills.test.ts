import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { freePort, json, startFakeApi } from "../fakes/api.ts";
import { until } from "../support/clock.ts";
import { PASSPHRASE, ROOT, startServe } from "../support/command.ts";
import { plainClient } from "../support/plain-client.ts";
import { descendantsOf, survivorsAmong } from "../support/processes.ts";
import { httpTool, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";
import { signInAt } from "../support/window-api.ts";
import { IS_FULL, seededRandom, TIME_LIMIT_MS } from "./scale.ts";

const KILLS = IS_FULL ? 200 : 6;

const writing = (name) =>
  toolSource(name, 'return (await http.request({ method: "POST", path: "/writes", data: input })).data;', {
    properties: { id: { type: "string" } },
  });
const revision = (mark) => httpTool({ endpoint: `/${mark}` }, {}, { name: "edited" });

/** An API whose access tokens last for three requests, with refresh tokens that change each time. */
async function startProvider() {
  const provider = { writes: new Map(), issued: 0, newestUsed: 0, usesLeft: 0, forgottenTokens: [] };
  const api = await startFakeApi(({ url, body, headers }, response) => {
    if (url === "/token") {
      const presented = Number(new URLSearchParams(body).get("refresh_token")?.split("-").at(-1) ?? 0);
      if (presented < provider.newestUsed) provider.forgottenTokens.push(presented);
      [provider.issued, provider.usesLeft] = [provider.issued + 1, 3];
      const tokens = {
        access_token: `access-token-${provider.issued}`,
        refresh_token: `refresh-token-${provider.issued}`,
      };
      return json(response, { token_type: "Bearer", ...tokens });
    }
    if (url === "/signed-in") {
      const number = Number(headers.authorization.split("-").at(-1));
      provider.newestUsed = Math.max(provider.newestUsed, number);
      return json(response, {}, number === provider.issued && (provider.usesLeft -= 1) >= 0 ? 200 : 401);
    }
    const { id } = JSON.parse(body);
    provider.writes.set(id, (provider.writes.get(id) ?? 0) + 1);
    return setTimeout(() => json(response, { id }), 5);
  });
  onTestFinished(api.close);
  return Object.assign(provider, { url: api.url });
}

async function prepareDataFolder({ url }) {
  const app = await Toolbooth.start();
  const connection = await app.addConnection({ base_url: url });
  const auth_options = {
    authorization_url: `${url}/authorize`,
    token_url: `${url}/token`,
    callback_port: await freePort(),
  };
  const oauth = await app.addConnection({ base_url: url, auth_options, token_input: { client_id: "client" } });
  const signIn = await app.core.oauth.begin(oauth.id);
  const { redirect_uri, state } = Object.fromEntries(new URL(signIn.url).searchParams);
  await fetch(`${redirect_uri}?${new URLSearchParams({ code: "code", state })}`);
  await signIn.finished;
  await app.addConnection({
    provider: "mcp",
    base_url: "",
    token_input: undefined,
    command: process.execPath,
    args: [join(ROOT, "test/fakes/upstream-command.ts"), "stubborn"],
  });

  await app.publish(connection, writing("allowed"), { permission: "allow" });
  await app.publish(connection, writing("asked"));
  await app.publish(oauth, httpTool({ method: "GET", endpoint: "/signed-in" }, {}, { name: "signed_in" }), {
    permission: "allow",
  });
  const edited = await app.publish(connection, revision("first"));
  const { token } = app.addAgent({ connectionIds: [connection.id, oauth.id] });
  await app.stop();
  onTestFinished(() => app.dispose());
  return { dataDir: app.dataDir, token, edited };
}

test(
  `${KILLS} hard kills while saving, publishing, approving, refreshing a token and writing lose and repeat nothing`,
  async () => {
    const provider = await startProvider();
    const { dataDir, token, edited } = await prepareDataFolder(provider);
    const random = seededRandom();
    const shown = { sources: new Map(), published: 1, approved: new Set(), results: 0 };
    /** The calls that a kill cut off, which their agent repeats. */
    const cutOff = new Map();
    let count = 0;

    for (let round = 0; round < KILLS; round += 1) {
      const app = await startServe({ TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_PASSPHRASE: PASSPHRASE });
      const [ui, client] = [await signInAt(app.uiUrl), plainClient(app.mcpUrl, token)];
      let tool = (await ui.query("tools.list")).find(({ id }) => id === edited.id);
      expect(tool).toMatchObject({ unverified: false });
      expect(tool.publishedRevision).toBeGreaterThanOrEqual(shown.published);
      for (const [number, source] of [...shown.sources].slice(-5)) {
        expect(await ui.query("tools.revision", { id: edited.id, number })).toMatchObject({
          source,
          unverified: false,
        });
      }

      const write = (name, worker) => async () => {
        const id = cutOff.get(worker) ?? `${name}-${(count += 1)}`;
        cutOff.set(worker, id);
        await client.call(name, { id });
        cutOff.delete(worker);
        shown.results += 1;
      };
      const chores = [
        async () => {
          const draft = {
            toolId: tool.id,
            connectionId: tool.connectionId,
            kind: "http",
            source: revision((count += 1)),
          };
          tool = await ui.mutate("tools.saveDraft", { ...draft, baseRevision: tool.latestRevision });
          shown.sources.set(tool.latestRevision, draft.source);
          ({ tool } = await ui.mutate("tools.publish", { ...tool, revision: tool.latestRevision, enable: true }));
          shown.published = tool.publishedRevision;
        },
        async () => {
          for (const { id } of await ui.query("approvals.list")) {
            shown.approved.add((await ui.query("approvals.detailsOf", { id })).arguments.id);
            await ui.mutate("approvals.approve", { id });
          }
          await sleep(2);
        },
        () => client.call("signed_in", {}),
        ...["allowed", "allowed", "allowed", "asked", "asked"].map(write),
      ];
      const failures = [];
      let isKilled = false;
      for (const chore of chores) {
        void (async () => {
          for (;;) await chore();
        })().catch((error) => isKilled || failures.push(error));
      }

      const resultsBefore = shown.results;
      await until(() => shown.results > resultsBefore + 5 || failures.length > 0);
      const children = descendantsOf(app.child.pid);
      await sleep(random() * 400);
      isKilled = true;
      await app.stop("SIGKILL");
      client.close();
      expect([failures, children.length > 0]).toEqual([[], true]);
      await expect.poll(() => survivorsAmong(children)).toEqual([]);
    }

    const written = [...provider.writes.keys()];
    expect(written.filter((id) => provider.writes.get(id) > 1)).toEqual([]);
    expect(written.filter((id) => id.startsWith("asked") && !shown.approved.has(id))).toEqual([]);
    expect([provider.forgottenTokens, provider.issued > KILLS]).toEqual([[], true]);
    const database = new Sqlite(join(dataDir, "toolbooth.db"));
    const sent = "SELECT arguments ->> 'id' FROM activity WHERE details ->> '$.exchanges[0].request.effect' = 'write'";
    expect(new Set(written).difference(new Set(database.prepare(sent).pluck().all()))).toEqual(new Set());
    const sources = new Map(
      database.prepare("SELECT number, source FROM revisions WHERE tool_id = ?").raw().all(edited.id),
    );
    expect([...shown.sources].filter(([number, source]) => sources.get(number) !== source)).toEqual([]);
    expect(database.pragma("integrity_check", { simple: true })).toBe("ok");
    database.close();
    if (IS_FULL)
      console.log(
        `${written.length} writes, ${shown.approved.size} approvals, ${shown.sources.size} revisions, ${provider.issued} tokens`,
      );
  },
  TIME_LIMIT_MS,
);
