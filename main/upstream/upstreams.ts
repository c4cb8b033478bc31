import { hash } from "node:crypto";
import type { Connection } from "../connections/connection.ts";
import type { Account, Connections } from "../connections/connections.ts";
import { accountNameOf, type Destinations } from "../connections/destinations.ts";
import type { Edited } from "../connections/oauth/sessions.ts";
import type { Tokens } from "../connections/oauth/token-request.ts";
import { recipientsOf } from "../connections/secrets.ts";
import { RequestError } from "../egress/request-error.ts";
import type { Transport } from "../egress/transport.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { Refusal } from "../support/refusal.ts";
import type { Listing } from "./listing.ts";
import { Upstream, type UpstreamStatus } from "./upstream.ts";

interface Parts {
  changes: Changes;
  connections: Connections;
  destinations: Destinations;
  store: Store;
  transport: Transport;
  onListing: (connectionId: string, listing: Listing, signal: AbortSignal) => Promise<void>;
}

interface Running {
  connection: Connection;
  /** Changes with whatever needs a new session. */
  identity: string;
  upstream: Upstream;
  noticedSignIn?: Tokens;
}

/** The upstream MCP servers of all connections. */
export class Upstreams {
  readonly #running = new Map<string, Running>();
  readonly #closing = new Set<Promise<void>>();
  #stopWatching: (() => void) | undefined;
  #isClosed = false;

  constructor(private readonly parts: Parts) {}

  /** Keeps every server connected from now on. Only the app that serves the folder does this. */
  watch(): void {
    this.#stopWatching = this.parts.changes.listen((topics) => {
      if (topics.has("connections")) this.#reconcile();
      if (topics.has("sign-ins")) this.#noticeSignIns();
    });
    this.#reconcile();
  }

  /** The server of the connection as it is now, so that a stale copy cannot start one with old secrets. */
  of({ id }: Pick<Connection, "id">): Upstream {
    const { connections, destinations, changes, store, transport, onListing } = this.parts;
    const connection = connections.get(id);
    const running = this.#running.get(id);
    if (running && this.#isCurrent(running)) return running.upstream;
    const account = connections.accountOf(connection);
    if (!account || this.#isClosed)
      throw new Refusal("locked", "This connection needs its settings checked and saved again.");

    this.#stop(id);
    const upstream: Upstream = new Upstream({
      account,
      dataDirectory: store.dataDir,
      transport,
      requireCurrent: () => {
        store.catchUp();
        if (!this.#isCurrent(entry)) throw new RequestError("refused", "The connection was changed or deleted.");
      },
      destination: () => destinations.of(connection),
      onListing: (listing, signal) => onListing(id, listing, signal),
      onStatus: () => changes.announce("upstreams"),
    });
    const entry: Running = { connection, identity: getIdentity(account), upstream };
    this.#running.set(id, entry);
    upstream.check().catch(() => undefined);
    return upstream;
  }

  statusOf({ id }: Connection): UpstreamStatus | null {
    return this.#running.get(id)?.upstream.status ?? null;
  }

  /** Connects once with values that may not be saved, and reads the list. Rejects with a `RequestError`. */
  async probe(account: Account, edited?: Edited): Promise<Listing & { serverName: string; accountName?: string }> {
    const { Link } = await import("./link.ts");
    const { destinations, store, transport } = this.parts;
    const destination = destinations.ofUnsaved(account, edited);
    const ignore = (): void => undefined;
    const link = new Link({
      account,
      dataDirectory: store.dataDir,
      transport,
      requireCurrent: ignore,
      destination: () => destination,
      onToolsChanged: ignore,
      onClosed: ignore,
    });
    try {
      await link.open();
      return { ...(await link.list()), serverName: link.serverName, accountName: await accountNameOf(destination) };
    } finally {
      await link.close();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#stopWatching?.();
    for (const id of this.#running.keys()) this.#stop(id);
    await Promise.all(this.#closing);
  }

  /** Whether the server's session still fits its connection. */
  #isCurrent(running: Running): boolean {
    const { connections } = this.parts;
    const connection = connections.find(running.connection.id);
    if (connection === running.connection) return true;
    const account = connection && connections.accountOf(connection);
    if (!account || getIdentity(account) !== running.identity) return false;
    running.connection = connection;
    return true;
  }

  #reconcile(): void {
    const { connections } = this.parts;
    const wanted = connections
      .all()
      .filter((connection) => connection.settings.provider === "mcp" && connections.accountOf(connection));
    for (const id of this.#running.keys()) if (!wanted.some((connection) => connection.id === id)) this.#stop(id);
    for (const connection of wanted) this.of(connection);
  }

  /** Only a person's sign-in cuts a back-off short. A renewal is part of an attempt, and may be of one that failed. */
  #noticeSignIns(): void {
    for (const running of this.#running.values()) {
      const lastSignIn = this.parts.destinations.sessionOf(running.connection)?.lastSignIn;
      if (!lastSignIn || lastSignIn === running.noticedSignIn) continue;
      running.noticedSignIn = lastSignIn;
      running.upstream.doubt();
    }
  }

  #stop(id: string): void {
    const closing = this.#running.get(id)?.upstream.close();
    this.#running.delete(id);
    if (closing) this.#closing.add(closing);
    void closing?.finally(() => this.#closing.delete(closing));
  }
}

function getIdentity({ settings, secrets }: Account): string {
  return hash("sha256", JSON.stringify([recipientsOf(settings), secrets]));
}
