import { randomUUID } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { apiRouter } from "../../main/api/router.ts";
import { verdictFor } from "../../main/agents/permission.ts";
import { runTrial } from "../../main/cases/trial-run.ts";
import { CheckerThread } from "../../main/tools/checker-thread.ts";
import { statusOf } from "../../main/tools/tool.ts";
import { json, SECRET } from "../fakes/api.ts";
import { holdClock } from "../support/clock.ts";
import { filesContaining } from "../support/files.ts";
import { REFUND_TOOL, toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();
const { tools, authoring, agents, connections, revisions, unsavedTexts } = app.core;

const returning = (value, name = "t") => toolSource(name, `return ${value};`);
const current = ({ id }) => [id, tools.get(id).version];
const verdictOf = (agent, tool) =>
  verdictFor(agents.get(agent.id), tools.get(tool.id), connections.get(tool.connectionId));
const publishRevision = async (tool, revision, enable = true) =>
  tools.publish(...current(tool), await authoring.buildRevision(tool.id, revision), { enable });

describe("drafts and publishing", () => {
  test("agents keep the published revision while drafts, even broken ones, are saved", async () => {
    const { connection, tool, call } = await app.setUp(returning(1));
    await app.save(connection, returning(2), tool.id);
    await app.save(connection, "not a tool", tool.id);
    expect([(await call()).text, statusOf(tools.get(tool.id), revisions)]).toEqual(["1", "unpublished-changes"]);

    await expect(publishRevision(tool, 3)).rejects.toThrow("does not validate");
    await publishRevision(tool, 2);
    expect((await call()).text).toBe("2");
    expect(revisions.get(tool.id, 1).source).toBe(returning(1));
  });

  test("a first publication is Ask and enabled on request; later ones keep both settings", async () => {
    const connection = await app.addConnection();
    const tool = await app.save(connection, returning(1, "first"));
    expect(statusOf(tool, revisions)).toBe("draft");
    expect(() => app.configure(tool, { permission: "allow" })).toThrow("Publish the tool first");
    expect(statusOf(await publishRevision(tool, 1, false), revisions)).toBe("disabled");
    expect(tools.get(tool.id).permission).toBe("ask");

    app.configure(tool, { permission: "allow" });
    await app.save(connection, returning(2, "first"), tool.id);
    expect(await publishRevision(tool, 2, true)).toMatchObject({ enabled: false, permission: "allow" });
  });

  test("a stale save, publish or setting is refused and changes nothing", async () => {
    const { connection, tool } = await app.setUp(returning(1));
    const publication = await authoring.buildRevision(tool.id, 1);
    const newer = await app.save(connection, returning(2), tool.id);
    const stale = expect.objectContaining({ code: "stale" });

    for (const baseRevision of [0, 1]) {
      const draft = { toolId: tool.id, connectionId: connection.id, kind: "code", baseRevision, source: returning(3) };
      await expect(authoring.saveDraft(draft)).rejects.toEqual(stale);
    }
    expect(() => tools.publish(tool.id, tool.version, publication, { enable: true })).toThrow(stale);
    expect(() => tools.configure(tool.id, tool.version, { enabled: false })).toThrow(stale);
    expect(() => tools.delete(tool.id, tool.version)).toThrow(stale);
    expect(() => connections.amend(connection.id, connection.version - 1, { production: true })).toThrow(stale);
    expect(tools.get(tool.id)).toEqual(newer);
  });

  test("a source has 256 KiB and no more", async () => {
    const connection = await app.addConnection();
    const ofSize = (size) => `${returning(1)}//é`.padEnd(size - 1, "x");
    expect((await authoring.validate("code", ofSize(262_144))).problems).toEqual([]);
    expect((await app.save(connection, ofSize(262_144))).latestRevision).toBe(1);
    expect((await authoring.validate("code", ofSize(262_145))).problems[0].message).toContain("256 KiB");
    await expect(app.save(connection, ofSize(262_145))).rejects.toThrow("256 KiB");
  });

  test("validation has 20 s and no more, and the next one works", async () => {
    holdClock();
    const problemsAfter = async (elapsedMs) => {
      // A validation with a signal is never served from the cache of `shared-checkers.ts`.
      const validation = authoring.validate("code", returning(1), undefined, new AbortController().signal);
      while (vi.getTimerCount() === 0) await Promise.resolve();
      vi.advanceTimersByTime(elapsedMs);
      return (await validation).problems;
    };
    expect(await problemsAfter(20_000)).toMatchObject([{ message: expect.stringContaining("too much time") }]);
    expect(await problemsAfter(19_999)).toEqual([]);
  });

  test("a Publish or a Copy that is cancelled during its validation changes nothing", async () => {
    const [connection, other] = [await app.addConnection(), await app.addConnection()];
    const { id, version } = await app.save(connection, returning(1));
    const context = { core: app.core, service: app.service, shell: { kind: "desktop" } };
    const cancelled = apiRouter.createCaller(context, { signal: AbortSignal.abort() });
    await expect(cancelled.tools.publish({ id, version, revision: 1, enable: true })).rejects.toThrow("aborted");
    await expect(cancelled.tools.copy({ id, connectionId: other.id })).rejects.toThrow("aborted");
    expect([tools.get(id).published, tools.ofConnection(other.id)]).toEqual([null, []]);
  });

  test("closing does not wait for validations", async () => {
    const checker = new CheckerThread();
    const checks = Promise.allSettled([checker.check(returning(1)), checker.check(returning(2))]);
    await Promise.resolve();
    await checker.close();
    expect(await checks).toMatchObject(Array(2).fill({ reason: { message: "Toolbooth is closing." } }));
  });

  test("publishing, disabling and deleting do not interrupt a call that has written", async () => {
    const { connection, tool, call, api } = await app.setUp(
      toolSource("t", 'await http.request({ method: "POST", path: "/" }); return "old";'),
    );
    api.answer = async (_, response) => {
      await app.publish(connection, returning('"new"'), { toolId: tool.id });
      app.configure(tool, { enabled: false });
      tools.delete(...current(tool));
      json(response, {});
    };
    expect(await call()).toMatchObject({ isError: false, text: '"old"' });
  });

  test("Run executes unsaved text, on record, and saves nothing", async () => {
    const connection = await app.addConnection();
    const trial = {
      toolId: randomUUID(),
      connectionId: connection.id,
      kind: "code",
      source: REFUND_TOOL,
      mode: "real",
    };
    expect(await runTrial(app.core, { ...trial, arguments: { amount: 5 } })).toMatchObject({
      result: { text: '{"refundId":"1"}' },
      exchanges: [{ status: 200, request: { body: '{"amount":5}' } }],
    });
    await expect(runTrial(app.core, { ...trial, arguments: {} })).rejects.toThrow('"amount" is required');
    expect(app.core.log.list({ connectionId: connection.id, callsOnly: true, limit: 9 })).toMatchObject([
      { actor: "Administrator", status: "refused", summary: expect.stringContaining('"amount" is required') },
      { actor: "Administrator", status: "succeeded" },
    ]);
    expect(tools.ofConnection(connection.id)).toEqual([]);
  });
});

describe("names", () => {
  test("a rename carries permissions and grants along", async () => {
    const { connection, tool } = await app.setUp(returning(1, "old"), {
      permission: "ask",
      connection: { tool_prefix: "" },
    });
    const client = await app.connect(app.addAgent({ toolIds: [tool.id], exceptions: { [tool.id]: "allow" } }));
    await app.publish(connection, returning(2, "renamed"), { toolId: tool.id });
    expect([await client.toolNames(), (await client.call("renamed")).text]).toEqual([["renamed"], "2"]);
  });

  test("a clash offers a prefix, and renames nothing by itself", async () => {
    const [production, sandbox] = [
      await app.addConnection(),
      await app.addConnection({ account_alias: "Sandbox CRM" }),
    ];
    await app.publish(production, returning(1, "find"));
    const tool = await app.save(sandbox, returning(2, "find"));
    await expect(publishRevision(tool, 1)).rejects.toMatchObject({
      code: "name-clash",
      details: { suggestion: "sandbox_crm_" },
    });
    expect(tools.get(tool.id)).toEqual(tool);

    connections.amend(sandbox.id, sandbox.version, { tool_prefix: "sandbox_crm_" });
    await publishRevision(tool, 1);
    expect(["find", "sandbox_crm_find"].map((name) => app.core.catalogue.find(name).connection.id)).toEqual([
      production.id,
      sandbox.id,
    ]);
    expect(() => connections.amend(sandbox.id, sandbox.version + 1, { tool_prefix: "" })).toThrow("already published");
    await expect(app.publish(production, returning(3, "find"))).rejects.toThrow("already has a published tool");
  });

  test("with its prefix, a name has 64 characters and no more", async () => {
    const connection = await app.addConnection({ tool_prefix: "long_" });
    expect(statusOf(await app.publish(connection, returning(1, "n".repeat(59))), revisions)).toBe("published");
    await expect(app.publish(connection, returning(1, "n".repeat(60)))).rejects.toThrow("longer than 64");
    expect(() => connections.amend(connection.id, connection.version, { tool_prefix: "longer" })).toThrow(
      "longer than 64",
    );
  });
});

describe("permissions", () => {
  test("an agent's own policy governs it, a grant is needed, and Disabled stops everyone", async () => {
    const { connection, tool, agent: byDefault } = await app.setUp(returning(1), { permission: "ask" });
    const exceptions = { [tool.id]: "allow" };
    const everyone = [
      byDefault,
      app.addAgent({ connectionIds: [connection.id], exceptions }),
      app.addAgent({ toolIds: [tool.id] }),
      app.addAgent({ exceptions }),
    ];
    const permissions = () => everyone.map((agent) => verdictOf(agent, tool).permission);
    expect(permissions()).toEqual(["ask", "allow", "ask", "deny"]);
    app.configure(tool, { enabled: false });
    expect(permissions()).toEqual(["deny", "deny", "deny", "deny"]);
    app.configure(tool, { enabled: true });
    expect(permissions()).toEqual(["ask", "allow", "ask", "deny"]);
  });

  test("a single tool's grant does not reach its neighbours", async () => {
    const { connection, tool, name } = await app.setUp(returning(1));
    await app.publish(connection, returning(2, "neighbour"), { permission: "allow" });
    expect(await (await app.connect(app.addAgent({ toolIds: [tool.id] }))).toolNames()).toEqual([name]);
  });

  test("Deny on the connection clears the exceptions and names their agents, but keeps an agent's own Deny", async () => {
    const { tool } = await app.setUp(returning(1));
    const [allowed, shutOut] = ["allow", "deny"].map((own) =>
      app.addAgent({ toolIds: [tool.id], exceptions: { [tool.id]: own } }),
    );
    expect(app.configure(tool, { permission: "deny" })).toEqual([allowed.name]);
    expect(verdictOf(allowed, tool).permission).toBe("deny");
    app.configure(tool, { permission: "ask" });
    expect([allowed, shutOut].map((agent) => verdictOf(agent, tool).permission)).toEqual(["ask", "deny"]);
  });
});

describe("removing", () => {
  test("Archive takes permissions and grants, keeps history, and a restored tool starts at Ask", async () => {
    const { tool, client } = await app.setUp(returning(1));
    const single = app.addAgent({ toolIds: [tool.id], exceptions: { [tool.id]: "allow" } });
    tools.archive(...current(tool));
    expect([statusOf(tools.get(tool.id), revisions), await client.toolNames()]).toEqual(["archived", []]);
    await expect(publishRevision(tool, 1)).rejects.toThrow("Restore it first");

    tools.restore(...current(tool));
    expect((await publishRevision(tool, 1)).permission).toBe("ask");
    expect(agents.get(single.id)).toEqual(expect.objectContaining({ toolIds: [], exceptions: {} }));
  });

  test("deleting a connection destroys its secret, tools and unsaved text, and keeps the log", async () => {
    const { connection, tool, agent, call } = await app.setUp(returning('"marker-in-source".length'));
    await call();
    unsavedTexts.saveBackup(
      {},
      { kind: "code", toolId: randomUUID(), connectionId: connection.id, baseRevision: 0, text: "half typed" },
    );
    connections.delete(connection.id, connection.version);

    expect([tools.find(tool.id), unsavedTexts.listBackups({}), agents.get(agent.id).connectionIds]).toEqual([
      undefined,
      [],
      [],
    ]);
    expect([connection.secret, "marker-in-source"].flatMap((text) => filesContaining(app.dataDir, text))).toEqual([]);
    expect(app.callsOf(agent)).toMatchObject([
      { status: "succeeded", connectionName: connection.settings.account_alias },
    ]);
  });
});

describe("a connection's secrets", () => {
  test("can be rotated without touching a tool, and stay when left out", async () => {
    const { connection, call, api } = await app.setUp(REFUND_TOOL);
    connections.amend(connection.id, connection.version, { production: true });
    await call({ amount: 1 });
    connections.amend(connection.id, connection.version + 1, { token_input: { token: "rotated" } });
    await call({ amount: 2 });
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${SECRET}`, "Bearer rotated"]);
  });

  test("never follow a changed address, when saving or testing", async () => {
    const { id, version, settings } = await app.addConnection();
    const moved = { ...settings, auth_options: undefined, base_url: "https://elsewhere.example" };
    expect(() => connections.update(id, version, moved)).toThrow("Enter the credentials again");
    expect(() => connections.accountFrom(moved, connections.get(id))).toThrow("Enter the credentials again");
  });
});
