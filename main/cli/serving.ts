import type { Restoration } from "../backup/backup.ts";
import type { Core } from "../core.ts";
import { logUnhandledRejections } from "../platform/process-errors.ts";
import { Service } from "../service.ts";
import { onStopRequest } from "../support/lifetime.ts";
import { startUiServer, type UiServer } from "../web/ui-server.ts";

interface Plan {
  port: number;
  canRestore: boolean;
  /** Runs once the data folder is claimed, before any port opens. */
  prepare: () => Promise<unknown>;
  onReady: (service: Service, ui: UiServer) => void | Promise<void>;
}

/** Serves MCP and the browser UI until asked to stop, then closes everything. Gives a backup that is to be restored. */
export async function serveUntilStopped(
  core: Core,
  { port, canRestore, prepare, onReady }: Plan,
): Promise<Restoration | undefined> {
  await using opened = new AsyncDisposableStack();
  opened.defer(() => core.close());
  const service = opened.adopt(new Service(core), (started) => started.close());
  logUnhandledRejections();
  service.warmUp();
  await prepare();

  const ending = Promise.withResolvers<Restoration | undefined>();
  onStopRequest(() => ending.resolve(undefined));
  await service.listen(port);
  // Later, so that the window first hears that it was accepted.
  const restartWith = canRestore
    ? (restoration: Restoration): void => void setImmediate(ending.resolve, restoration)
    : undefined;
  // Next door to MCP, so that a bookmark keeps working.
  const ui = opened.adopt(await startUiServer(service, port === 0 ? 0 : port + 1, restartWith), (started) =>
    started.close(),
  );
  await onReady(service, ui);
  return await ending.promise;
}
