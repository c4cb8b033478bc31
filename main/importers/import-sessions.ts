import { randomUUID } from "node:crypto";
import { EventEmitter, on } from "node:events";
import { Refusal } from "../support/refusal.ts";
import type { ImportJob, Listing } from "./import-job.ts";
import { ImportThread } from "./import-thread.ts";
import { IMPORT_LIMITS } from "./limits.ts";
import type { Progress } from "./save-drafts.ts";

interface ImportSession {
  thread: ImportThread;
  /** Emits `progress` while drafts are saved. */
  events: EventEmitter;
  /** Absent while the source is being read, so that no page resumes with an outdated one. */
  listing?: Listing;
  idleTimer?: NodeJS.Timeout;
}

export interface ImportUpdate {
  id: string;
  /** Only in the first update of a resumed import. */
  listing?: Listing;
  progress?: Progress;
}

/** The window's imports. Their sources can hold credentials, and stay in the memory of their threads. */
export class ImportSessions {
  readonly #sessions = new Map<string, ImportSession>();

  get(id: string): ImportSession {
    const session = this.#sessions.get(id);
    if (!session) throw new Refusal("missing", "This import has ended. Choose the source again.");
    return session;
  }

  /**
   * Resumes the import `resumeId` if it is still open, or else starts one. When its last subscriber leaves, an import
   * is closed: at once if it has no listing, which cancels any reading, and otherwise after `idleTimeoutMs`.
   */
  async *watch(resumeId: string | undefined, signal?: AbortSignal): AsyncGenerator<ImportUpdate> {
    const id = resumeId !== undefined && this.#sessions.has(resumeId) ? resumeId : this.#create();
    const session = this.get(id);
    clearTimeout(session.idleTimer);
    let reports: NodeJS.AsyncIterator<[Progress]> | undefined;
    try {
      reports = on(session.events, "progress", { signal }) as NodeJS.AsyncIterator<[Progress]>;
      yield { id, listing: session.listing };
      for await (const [progress] of reports) yield { id, progress };
    } finally {
      await reports?.return?.();
      if (this.#sessions.has(id) && session.events.listenerCount("progress") === 0) {
        clearTimeout(session.idleTimer);
        if (session.listing)
          session.idleTimer = setTimeout(() => void this.close(id), IMPORT_LIMITS.idleTimeoutMs).unref();
        else await this.close(id);
      }
    }
  }

  async read(id: string, ...args: Parameters<ImportJob["read"]>): Promise<Listing> {
    const session = this.get(id);
    let { listing } = session;
    session.listing = undefined;
    try {
      return (listing = await session.thread.call("read", ...args));
    } finally {
      session.listing = listing;
    }
  }

  async close(id: string): Promise<void> {
    const session = this.#sessions.get(id);
    if (!session) return;
    this.#sessions.delete(id);
    clearTimeout(session.idleTimer);
    await session.thread.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all(this.#sessions.keys().map((id) => this.close(id)));
  }

  #create(): string {
    const id = randomUUID();
    this.#sessions.set(id, { thread: new ImportThread(), events: new EventEmitter() });
    return id;
  }
}
