import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "safe-stable-stringify";
import { RequestError } from "../egress/request-error.ts";
import { logUnexpectedError } from "../platform/logger.ts";
import { messageOf } from "../support/refusal.ts";
import { Backoff } from "./backoff.ts";
import type { Link, LinkTerms } from "./link.ts";
import type { ListedTool, Listing } from "./listing.ts";

/** A call waits this long for the next attempt, and otherwise fails at once. */
const WORTH_WAITING_MS = 2000;
/** Not every server says when its tools change, so no call relies on an older list than this. */
const LIST_FRESH_MS = 30_000;
/** Gathers a burst of notices into one listing. */
const DOUBT_DELAY_MS = 100;
const RELIST_IDLE_EVERY_MS = 5 * 60_000;
const STOPPED = "The server has stopped";

export interface UpstreamStatus {
  state: "starting" | "ready" | "down";
  /** The server's name when ready, and the cause when down. */
  detail: string;
  warnings: string[];
}

interface Terms extends Omit<LinkTerms, "onToolsChanged" | "onClosed"> {
  /** The signal is aborted when the server is no longer wanted. */
  onListing: (listing: Listing, signal: AbortSignal) => Promise<void>;
  onStatus: () => void;
}

/** Keeps one server connected and its list current, and starts it again with back-off when it fails. */
export class Upstream {
  status: UpstreamStatus = { state: "starting", detail: "", warnings: [] };
  #link: Link | undefined;
  /** Links that take no more calls, and are left to finish those that they have. */
  readonly #retiring = new Set<Link>();
  #checking: Promise<Link> | undefined;
  /** For each definition that was asked about, whether the last list had it. */
  #verdicts = new WeakMap<ListedTool, boolean>();
  #listed: ListedTool[] = [];
  #changeCount = 0;
  #listedAt = -Infinity;
  readonly #backoff = new Backoff();
  #retryAt = 0;
  #timer: NodeJS.Timeout | undefined;
  readonly #closed = new AbortController();

  constructor(private readonly terms: Terms) {}

  /** A link whose list has just been read. Rejects with a `RequestError`. */
  async ready(): Promise<Link> {
    if (!this.#checking && this.#link && performance.now() - this.#listedAt < LIST_FRESH_MS) return this.#link;
    const waitMs = this.#checking || this.#link ? 0 : this.#retryAt - performance.now();
    if (waitMs > WORTH_WAITING_MS) throw this.#unavailable();
    if (waitMs > 0) await sleep(waitMs);
    return this.check();
  }

  /** Connects if need be, and reads the list, now. */
  check(): Promise<Link> {
    return (this.#checking ??= this.#checkNow().finally(() => (this.#checking = undefined)));
  }

  /** Whether the server still describes a tool in exactly this way. */
  lists(tool: ListedTool): boolean {
    const verdict =
      this.#verdicts.get(tool) ?? stringify(this.#listed.find(({ name }) => name === tool.name)) === stringify(tool);
    this.#verdicts.set(tool, verdict);
    return verdict;
  }

  /** When the list may have changed, or the session may be gone. */
  doubt(): void {
    this.#changeCount += 1;
    this.#checkSoon(DOUBT_DELAY_MS);
    this.#listedAt = -Infinity;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    clearTimeout(this.#timer);
    await Promise.all([this.#link, ...this.#retiring].map(async (link) => link?.close()));
  }

  async #checkNow(): Promise<Link> {
    clearTimeout(this.#timer);
    try {
      // A session that a restarted server has forgotten is no reason to wait.
      const kept = this.#link && (await this.#list(this.#link).catch(logListingError));
      const link = kept ?? (await this.#list(await this.#open()));
      this.#checkSoon(RELIST_IDLE_EVERY_MS);
      return link;
    } catch (error) {
      if (!this.#closed.signal.aborted) logListingError(error);
      this.#fail(messageOf(error));
      throw this.#unavailable();
    }
  }

  async #open(): Promise<Link> {
    const { Link } = await import("./link.ts");
    this.#drop();
    if (this.#closed.signal.aborted) throw new Error("The connection was changed, or Toolbooth is closing.");
    const link: Link = new Link({
      ...this.terms,
      onToolsChanged: () => {
        if (this.#link === link) this.doubt();
      },
      onClosed: () => {
        if (this.#link === link && !this.#checking) this.#fail(link.explain(new Error(STOPPED)).message);
      },
    });
    this.#link = link;
    await link.open();
    return link;
  }

  async #list(link: Link): Promise<Link> {
    // A change that is announced while the list is being read may not be in it. A server that never stops is not waited for.
    for (let attempt = 1; ; attempt += 1) {
      const changeCount = this.#changeCount;
      const isOutdated = (): boolean => changeCount !== this.#changeCount && attempt < 3;
      const listing = await link.list();
      if (!isOutdated()) await this.terms.onListing(listing, this.#closed.signal);
      if (isOutdated()) continue;
      if (!link.isOpen) throw link.explain(new Error(STOPPED));
      this.#backoff.noteUp();
      [this.#listed, this.#verdicts, this.#listedAt] = [listing.tools, new WeakMap(), performance.now()];
      this.#setStatus({ state: "ready", detail: link.serverName, warnings: listing.warnings });
      return link;
    }
  }

  #fail(cause: string): void {
    const backoffMs = this.#backoff.noteDown();
    this.#retryAt = performance.now() + backoffMs;
    this.#drop();
    this.#checkSoon(backoffMs);
    this.#setStatus({ state: "down", detail: cause, warnings: [] });
  }

  #drop(): void {
    const link = this.#link;
    this.#link = undefined;
    if (!link) return;
    this.#retiring.add(link);
    void link.retire().finally(() => this.#retiring.delete(link));
  }

  #checkSoon(delayMs: number): void {
    clearTimeout(this.#timer);
    if (!this.#closed.signal.aborted)
      this.#timer = setTimeout(() => void this.check().catch(() => undefined), delayMs).unref();
  }

  #setStatus(status: UpstreamStatus): void {
    const isNews = JSON.stringify(status) !== JSON.stringify(this.status);
    this.status = status;
    if (isNews && !this.#closed.signal.aborted) this.terms.onStatus();
  }

  #unavailable(): RequestError {
    return new RequestError("network", `The MCP server is not available. ${this.status.detail}`);
  }
}

function logListingError(error: unknown): undefined {
  logUnexpectedError("Could not update the tools of an MCP server.", error);
}
