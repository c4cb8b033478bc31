import { randomUUID } from "node:crypto";
import { afterAll, expect, onTestFinished } from "vitest";
import { agentPolicySchema } from "../../main/agents/agent.ts";
import { apiRouter } from "../../main/api/router.ts";
import { connectionInputSchema } from "../../main/connections/connection.ts";
import { testConnection } from "../../main/connections/test-connection.ts";
import { createCore } from "../../main/core.ts";
import { providerOf } from "../../main/providers/providers.ts";
import { Service } from "../../main/service.ts";
import { SECRET, startFakeApi } from "../fakes/api.ts";
import { until } from "./clock.ts";
import { PASSPHRASE } from "./command.ts";
import { prepareDataDirectory } from "./data-directory.ts";
import { removeDir } from "./files.ts";
import { connectClient } from "./mcp-client.ts";
import { startVendor, visitSignInPage } from "./vendors.ts";

/** The real core and MCP server, in this process, on a data folder of their own. */
export class Toolbooth {
  dataDir;
  core;
  service;
  isClosed = false;
  #closers = [];
  #count = 0;

  static async start(dataDir = prepareDataDirectory()) {
    const toolbooth = Object.assign(new Toolbooth(), { dataDir });
    await toolbooth.#open();
    return toolbooth;
  }

  /** One app for all the tests of a file. Each test makes connections and agents of its own. */
  static async shared() {
    const toolbooth = await Toolbooth.start();
    afterAll(() => toolbooth.dispose());
    return toolbooth;
  }

  get mcpUrl() {
    return this.service.mcp.address.url;
  }

  /** The API as the desktop window calls it. */
  windowApi(shell = {}) {
    const { core, service } = this;
    return apiRouter.createCaller({ core, service, shell: { kind: "desktop", ...shell }, session: {} });
  }

  async restart({ samePort = false } = {}) {
    const port = samePort ? this.service.mcp.address.port : 0;
    await this.stop();
    await this.#open(port);
    this.isClosed = false;
  }

  async dispose() {
    await this.stop();
    await Promise.all(this.#closers.map((close) => close()));
    removeDir(this.dataDir);
  }

  /** A connection to a fake API of its own, which is `api` on the result. */
  async addConnection(fields = {}) {
    const api = await startFakeApi();
    this.#closers.push(api.close);
    const input = { account_alias: `Billing ${(this.#count += 1)}`, base_url: api.url, token_input: { token: SECRET } };
    return { ...this.core.connections.create(connectionInputSchema.parse({ ...input, ...fields })), api };
  }

  save(connection, source, toolId = randomUUID()) {
    const kind = source.startsWith("{") ? "http" : "code";
    const baseRevision = this.core.tools.find(toolId)?.latestRevision ?? 0;
    return this.core.authoring.saveDraft({ toolId, connectionId: connection.id, kind, baseRevision, source });
  }

  /** Saves and publishes a new tool, or with `toolId` a new revision. */
  async publish(connection, source, { permission, toolId } = {}) {
    return this.publishSaved(await this.save(connection, source, toolId), permission);
  }

  async publishSaved({ id, kind, version, latestRevision: revision }, permission) {
    const { tools, authoring, revisions } = this.core;
    // A code tool's build does not depend on its connection, and without one the validation at its save is reused.
    const build = await (kind === "code"
      ? authoring.build(kind, revisions.verifiedSource(id, revision))
      : authoring.buildRevision(id, revision));
    tools.publish(id, version, { ...build, revision }, { enable: true });
    this.configure({ id }, { permission });
    return tools.get(id);
  }

  configure({ id }, settings) {
    return this.core.tools.configure(id, this.core.tools.get(id).version, settings);
  }

  addAgent(policy) {
    const { agent, token } = this.core.agents.create(
      agentPolicySchema.parse({ name: `Agent ${(this.#count += 1)}`, ...policy }),
    );
    return { ...agent, token };
  }

  updateAgent({ id }, changes) {
    const agent = this.core.agents.get(id);
    this.core.agents.update(id, agent.version, agentPolicySchema.parse({ ...agent, ...changes }));
  }

  async connect(agent, kind, options) {
    const client = await connectClient(this.mcpUrl, agent.token, kind, options);
    this.#closers.push(client.close);
    return client;
  }

  /** A connection with one published tool, and a connected agent that is granted it. */
  async setUp(source, { permission = "allow", kind, connection: fields, agent: policy } = {}) {
    const connection = await this.addConnection({ tool_prefix: `c${(this.#count += 1)}_`, ...fields });
    const tool = await this.publish(connection, source, { permission });
    const agent = this.addAgent({ connectionIds: [connection.id], ...policy });
    const client = await this.connect(agent, kind);
    const name = connection.settings.tool_prefix + tool.draftName;
    const call = (input, options) => client.call(name, input, options);
    return { connection, api: connection.api, tool, agent, client, name, call };
  }

  /** As `setUp`, on a fake vendor that lasts for the test. If the grant needs a person, one signs in. */
  async setUpVendor(provider, source, { signIn, connection: changes, prepare } = {}) {
    const { network, vendor, fields } = await startVendor(provider, signIn);
    onTestFinished(network.close);
    prepare?.(vendor, network);
    const setUp = await this.setUp(source, { connection: { ...fields, ...changes } });
    if (signIn === "authorization_code") await this.signIn(setUp.connection, network);
    return { ...setUp, network, vendor };
  }

  /** A connection to an MCP server with all its usable tools published and allowed, and a connected agent. */
  async setUpServer(fields, { kind, prefix = `s${(this.#count += 1)}_`, connect = true } = {}) {
    const { connections, upstreams } = this.core;
    const input = { provider: "mcp", account_alias: `Server ${(this.#count += 1)}`, tool_prefix: prefix, ...fields };
    const connection = connections.create(connectionInputSchema.parse(input));
    onTestFinished(() => {
      const current = connections.find(connection.id);
      if (current) connections.delete(current.id, current.version);
    });
    const check = () => upstreams.of(connections.get(connection.id)).check();
    const toolNamed = (name) => this.core.tools.ofConnection(connection.id).find((tool) => tool.upstreamName === name);
    const publishAll = async () => {
      await check();
      for (const tool of this.core.tools.ofConnection(connection.id))
        if (!tool.heldBack) await this.publishSaved(tool, "allow");
    };
    if (connect) await publishAll();
    const agent = this.addAgent({ connectionIds: [connection.id] });
    const client = await this.connect(agent, kind);
    const call = (name, ...rest) => client.call(prefix + name, ...rest);
    const listed = async () => (await client.toolNames()).map((name) => name.slice(prefix.length));
    return {
      connection,
      agent,
      client,
      call,
      listed,
      check,
      publishAll,
      toolNamed,
      status: () => upstreams.statusOf(connection),
    };
  }

  async signIn({ id }, network) {
    const { url, finished } = await this.core.oauth.begin(id);
    await fetch(await visitSignInPage(network, url));
    await finished;
  }

  amend({ id }, changes) {
    return this.core.connections.amend(id, this.core.connections.get(id).version, changes);
  }

  testConnection({ id }, path) {
    const connection = this.core.connections.get(id);
    return testConnection(
      this.core.transport,
      providerOf(connection.settings),
      this.core.destinations.of(connection),
      path,
    );
  }

  promptsOf(agent) {
    return this.core.approvals.list().filter(({ agentId }) => agentId === agent.id);
  }

  /** Waits for the agent's one prompt to look like `expected`. */
  async promptOf(agent, expected = {}) {
    await until(() =>
      this.promptsOf(agent).some((prompt) => expect.objectContaining(expected).asymmetricMatch(prompt)),
    );
    expect(this.promptsOf(agent)).toHaveLength(1);
    return this.promptsOf(agent)[0];
  }

  /** The agent's calls in the log, oldest first. */
  callsOf(agent) {
    const { log } = this.core;
    const entries = log.list({ callsOnly: true, limit: 1000 }).filter(({ agentId }) => agentId === agent.id);
    return entries.map(({ id }) => log.get(id)).toReversed();
  }

  async #open(port = 0) {
    this.core = createCore(this.dataDir);
    const { vault } = this.core;
    await (vault.status().state === "new" ? vault.setPassphrase(PASSPHRASE) : vault.unlock(PASSPHRASE));
    this.service = new Service(this.core);
    this.service.warmUp();
    await this.service.listen(port);
  }

  /** Closes the app, and leaves its data folder. */
  async stop() {
    if (this.isClosed) return;
    await this.service.close();
    await this.core.close();
    this.isClosed = true;
  }
}
