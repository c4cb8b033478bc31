import { join } from "node:path";
import type { Connection } from "../connections/connection.ts";
import type { Core } from "../core.ts";
import { logError } from "../platform/logger.ts";
import { installationRoot } from "../support/installation.ts";
import { Refusal } from "../support/refusal.ts";
import { applyFolders } from "../workspace/apply.ts";
import { checkFolders } from "../workspace/check-folders.ts";
import { readFolders } from "../workspace/folder.ts";
import { type HelpDesk, startHelpDesk } from "./help-desk.ts";

const PROVIDER = "toolbooth-demo";

/** The connection to the built-in help desk. The desk runs only while such a connection exists. */
export class DemoConnection {
  #helpDesk: Promise<HelpDesk> | undefined;

  constructor(private readonly core: Core) {
    const reconnectOnceOpen = (): void => {
      if (!core.vault.isOpen) return;
      stopListening();
      this.#reconnect().catch((error: unknown) => logError("Could not start the demo help desk.", error));
    };
    const stopListening = core.changes.listen(reconnectOnceOpen);
    reconnectOnceOpen();
  }

  /** Adds the connection with its tools, published. It is an ordinary folder, applied like any other. */
  async install(): Promise<Connection> {
    const { url, token } = await this.#started();
    const { checked } = await checkFolders(readFolders(join(installationRoot, "resources", "demo")), {
      validate: (kind, source) => this.core.authoring.validate(kind, source),
      secrets: () => token,
    });
    const [folder] = checked;
    if (!folder?.connection) throw new Error("The demo's files are damaged. Install Toolbooth again.");
    if (this.core.connections.findByKey(folder.key))
      throw new Refusal("invalid", "The demo connection already exists.");
    folder.connection.input.base_url = url;
    applyFolders(this.core, [folder], { publish: true });
    this.core.settings.set("demoUrl", url);
    return this.core.connections.getByKey(folder.key);
  }

  async close(): Promise<void> {
    await (await this.#helpDesk)?.close();
  }

  #started(): Promise<HelpDesk> {
    return (this.#helpDesk ??= startHelpDesk());
  }

  /** The desk has a new port and token at every start. A connection that was pointed elsewhere is left alone. */
  async #reconnect(): Promise<void> {
    const { connections, settings, store } = this.core;
    const { demoUrl } = settings.read();
    const demo = connections
      .all()
      .find(
        ({ settings: { provider, base_url }, unverified }) =>
          provider === PROVIDER && base_url === demoUrl && !unverified,
      );
    if (!demo) return;
    const { url, token } = await this.#started();
    store.write(() => {
      connections.amend(demo.id, demo.version, { base_url: url, token_input: { token } });
      settings.set("demoUrl", url);
    });
  }
}
