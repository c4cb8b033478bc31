import { Activity } from "./activity/activity.ts";
import { LogIndex } from "./activity/log-index.ts";
import { LogReader } from "./activity/log-reader.ts";
import { Agents } from "./agents/agents.ts";
import { Catalogue } from "./agents/catalogue.ts";
import { Presence } from "./agents/presence.ts";
import { Approvals } from "./approvals/approvals.ts";
import { Grants } from "./approvals/grants.ts";
import { ModelSettings } from "./assistant/model/settings.ts";
import { Cases } from "./cases/cases.ts";
import { Connections } from "./connections/connections.ts";
import { Destinations } from "./connections/destinations.ts";
import { NetworkDefaults } from "./connections/network-defaults.ts";
import { OAuthSignIns } from "./connections/oauth/sign-ins.ts";
import { VaultSecrets } from "./connections/vault-secrets.ts";
import { Transport } from "./egress/transport.ts";
import { AgentCalls } from "./execution/calls/agent-calls.ts";
import { CallRegistry } from "./execution/calls/call-registry.ts";
import { GlobalPause } from "./execution/calls/global-pause.ts";
import { RateLimiter } from "./execution/calls/rate-limiter.ts";
import { RejectionLog } from "./execution/calls/rejection-log.ts";
import { RetainedResults } from "./execution/calls/retained-results.ts";
import { UnacknowledgedWrites } from "./execution/calls/unacknowledged-writes.ts";
import type { PipelineServices } from "./execution/pipeline/context.ts";
import type { ToolRuntimes } from "./execution/runtimes/runtime.ts";
import { createRuntimes } from "./execution/runtimes/runtimes.ts";
import { Sandboxes } from "./isolation/sandboxes.ts";
import { logError } from "./platform/logger.ts";
import { Proposals } from "./proposals/proposals.ts";
import { Settings } from "./store/settings.ts";
import type { Changes } from "./support/changes.ts";
import { Authoring } from "./tools/authoring.ts";
import { Revisions } from "./tools/revisions.ts";
import { Tools } from "./tools/tools.ts";
import { syncToolsGradually } from "./tools/upstream/sync.ts";
import { UnsavedTexts } from "./tools/unsaved-texts.ts";
import { ToolValidators } from "./tools/validators.ts";
import { Upstreams } from "./upstream/upstreams.ts";
import { NamedSecrets } from "./vault/named-secrets.ts";
import { openStorage, type Storage } from "./vault/storage.ts";
import type { Keychain, Vault } from "./vault/vault.ts";
import { deleteNotes } from "./workspace/folder-notes.ts";

/** Everything that Toolbooth does, on one data folder. The desktop app, `serve`, the commands and the tests share it. */
export interface Core extends PipelineServices {
  authoring: Authoring;
  callRegistry: CallRegistry;
  calls: AgentCalls;
  cases: Cases;
  catalogue: Catalogue;
  changes: Changes;
  log: LogReader;
  logIndex: LogIndex;
  model: ModelSettings;
  networkDefaults: NetworkDefaults;
  oauth: OAuthSignIns;
  presence: Presence;
  proposals: Proposals;
  revisions: Revisions;
  runtimes: ToolRuntimes;
  sandboxes: Sandboxes;
  secrets: NamedSecrets;
  settings: Settings;
  unsavedTexts: UnsavedTexts;
  vault: Vault;
  vaultSecrets: VaultSecrets;
  close(): Promise<void>;
}

/** Builds the core with its vault still closed. It starts no process or thread until one is needed. */
export function createCore(dataDir: string, keychain: Keychain | null = null): Core {
  return buildCore(openStorage(dataDir, keychain));
}

/** The same on storage whose vault may be open already. */
export function buildCore({ changes, store, vault }: Storage): Core {
  const logIndex = new LogIndex(store);
  const activity = new Activity(store, changes, logIndex);
  // After the transaction that is reading the record.
  const reportUnverified = (subject: string): void =>
    void Promise.resolve()
      .then(() => activity.recordAlert(`${subject} could not be verified, and counts as Deny.`))
      .catch((error: unknown) => logError("Could not record an unverified record.", error));
  const records = { store, vault, changes, activity, reportUnverified };

  const agents: Agents = new Agents({
    ...records,
    targets: { findTool: (id) => tools.find(id), findConnection: (id) => connections.find(id) },
  });
  const secrets = new NamedSecrets(store, vault);
  const networkDefaults = new NetworkDefaults({ ...records, secrets });
  const connections: Connections = new Connections({
    ...records,
    networkDefaults,
    dependents: {
      checkPrefix: (connection) => tools.requireFreeNames(connection),
      removeAllOf: (connectionId) => {
        tools.deleteAllOf(connectionId);
        agents.forgetConnection(connectionId);
        deleteNotes(secrets, connectionId);
      },
      dropOutdatedTokens: (before) => destinations.dropOutdatedTokens(before),
    },
  });
  const transport = new Transport();
  const model = new ModelSettings({ ...records, networkDefaults, secrets, transport });
  const getModelKey = (): string | null => model.getSavedKey();
  const vaultSecrets = new VaultSecrets({ connections, networkDefaults, secrets, getModelKey });
  const revisions = new Revisions(store, vault);
  const unsavedTexts = new UnsavedTexts(store, vault, changes);
  const cases = new Cases({ store, changes, secrets });
  const tools = new Tools({
    ...records,
    cases,
    connections,
    revisions,
    unsavedTexts,
    vaultSecrets,
    agentPolicies: agents,
  });

  const destinations = new Destinations({ ...records, connections, networkDefaults, secrets, transport });
  const oauth = new OAuthSignIns({ activity, connections, destinations, transport });
  const sandboxes = new Sandboxes();
  const upstreams = new Upstreams({
    changes,
    connections,
    destinations,
    store,
    transport,
    onListing: (...args) => syncToolsGradually({ store, tools, revisions, vaultSecrets }, ...args),
  });
  const validators = new ToolValidators();
  const authoring = new Authoring({ validators, connections, tools, revisions, vaultSecrets });
  const proposals = new Proposals({ authoring, connections, revisions, tools, vault, vaultSecrets });
  const catalogue = new Catalogue({ store, tools, connections, vaultSecrets });
  const log = new LogReader(store, logIndex);

  const unacknowledgedWrites = new UnacknowledgedWrites({ store, log });
  const retainedResults = new RetainedResults((entryId) => unacknowledgedWrites.acknowledge(entryId));
  const services: PipelineServices = {
    activity,
    agents,
    approvals: new Approvals(changes),
    connections,
    destinations,
    grants: new Grants(records),
    pause: new GlobalPause({ ...records, secrets }),
    rateLimiter: new RateLimiter(retainedResults),
    rejections: new RejectionLog(activity),
    store,
    tools,
    transport,
    unacknowledgedWrites,
    upstreams,
  };
  const runtimes = createRuntimes(sandboxes);
  const callRegistry = new CallRegistry(services, retainedResults, changes);
  const calls = new AgentCalls({
    builtInTools: proposals,
    catalogue,
    registry: callRegistry,
    retainedResults,
    runtimes,
  });
  if (vault.isOpen) store.reload();

  return {
    ...services,
    authoring,
    callRegistry,
    calls,
    cases,
    catalogue,
    changes,
    log,
    logIndex,
    model,
    networkDefaults,
    oauth,
    presence: new Presence(store, changes),
    proposals,
    revisions,
    runtimes,
    sandboxes,
    secrets,
    settings: new Settings(store),
    unsavedTexts,
    vault,
    vaultSecrets,
    async close() {
      await callRegistry.close();
      sandboxes.close();
      await upstreams.close();
      await oauth.cancel();
      await destinations.close();
      transport.close();
      await validators.close();
      store.close();
    },
  };
}
