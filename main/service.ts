import { setImmediate as nextTurn } from "node:timers/promises";
import { LogUpkeep } from "./activity/upkeep.ts";
import type { Core } from "./core.ts";
import { DemoConnection } from "./demo/demo-connection.ts";
import { ImportSessions } from "./importers/import-sessions.ts";
import { McpServer } from "./mcp/mcp-server.ts";
import { logError } from "./platform/logger.ts";
import { WindowStateStore } from "./platform/window-state-store.ts";
import { Playground } from "./playground/playground.ts";
import { claimDataFolder } from "./store/serving-lock.ts";
import { messageOf } from "./support/refusal.ts";

/** Calls catch up for themselves. This is for the window, and for agents that wait to be told. */
const CATCH_UP_EVERY_MS = 500;

const KEEP_ALIVE_EVERY_MS = 10 * 60_000;

/** The running app: the one process that serves a data folder to agents, with a window or without. */
export class Service {
  readonly mcp: McpServer;
  readonly demo: DemoConnection;
  readonly logUpkeep: LogUpkeep;
  readonly playground: Playground;
  readonly imports = new ImportSessions();
  readonly windowStates = new WindowStateStore();
  readonly #releaseDataFolder: () => void;
  readonly #catchUpTimer: NodeJS.Timeout;
  readonly #keepAliveTimer: NodeJS.Timeout;
  #portProblem: string | null = null;

  /** Refuses if another app serves the folder. */
  constructor(readonly core: Core) {
    this.#releaseDataFolder = claimDataFolder(core.store.dataDir);
    core.activity.markInterrupted();
    core.upstreams.watch();
    this.mcp = new McpServer(core);
    this.demo = new DemoConnection(core);
    this.logUpkeep = new LogUpkeep(core);
    this.playground = new Playground(core);
    this.#catchUpTimer = setInterval(() => {
      try {
        core.store.catchUp();
        core.agents.announceExpiries();
      } catch (error) {
        logError("Could not read the database.", error);
      }
    }, CATCH_UP_EVERY_MS);
    this.#keepAliveTimer = setInterval(
      () =>
        void core.oauth.keepAlive().catch((error: unknown) => logError("Could not refresh idle OAuth tokens.", error)),
      KEEP_ALIVE_EVERY_MS,
    );
  }

  /** Why agents cannot connect, if they cannot. */
  get portProblem(): string | null {
    return this.mcp.address ? null : this.#portProblem;
  }

  /** Readies what the first call would otherwise wait for. */
  warmUp(): void {
    this.core.sandboxes.warmUp();
    this.mcp.warmUp().catch((error: unknown) => logError("Could not preload the MCP server.", error));
  }

  async listen(port: number): Promise<void> {
    try {
      await this.mcp.listen(port);
    } catch (error) {
      this.#portProblem = messageOf(error);
      throw error;
    } finally {
      this.core.changes.announce("status");
    }
  }

  /** Stops serving. The core stays open, for whoever made it to close. */
  async close(): Promise<void> {
    clearInterval(this.#catchUpTimer);
    clearInterval(this.#keepAliveTimer);
    this.logUpkeep.close();
    const callsEnded = this.core.callRegistry.close();
    this.playground.stop();
    await callsEnded;
    // Lets the callers of those calls hear how they ended.
    await nextTurn();
    await Promise.all([this.mcp.close(), this.demo.close(), this.imports.closeAll()]);
    this.core.activity.markInterrupted();
    this.#releaseDataFolder();
  }
}
