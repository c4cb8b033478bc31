import { logError } from "../platform/logger.ts";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { clip } from "../support/text.ts";

/** An agent that keeps no stream open counts as connected for this long after its last request. */
const CONNECTED_FOR_MS = 30 * 60_000;
const STORE_EVERY_MS = 60_000;

/** These clients read the tool list once, and ignore notices that it has changed. */
const IGNORES_NOTICES = /codex|claude-ai|claude.?desktop/i;

/** What is stored, for the commands and for the app's next start. */
interface Sighting {
  at: number;
  missesNotices: boolean;
}

interface Contact {
  lastSeenAt: number;
  openStreams: number;
  clientName: string;
  stored?: Sighting;
}

/** When agents were last in touch. It informs people, and never decides a permission. */
export class Presence {
  readonly #contacts = new Map<string, Contact>();

  constructor(
    private readonly store: Store,
    private readonly changes: Changes,
  ) {}

  noteRequest(agentId: string, clientName?: string): void {
    this.#update(agentId, (contact) => {
      contact.lastSeenAt = Date.now();
      if (clientName !== undefined) contact.clientName = clip(clientName, 100);
    });
  }

  /** Notes a stream on which the agent hears of changes. Returns the function that notes its end. */
  noteStream(agentId: string): () => void {
    this.#update(agentId, (contact) => (contact.openStreams += 1));
    return () => this.#update(agentId, (contact) => (contact.openStreams -= 1));
  }

  /** Null if it has never been seen. From before the app started, it is right to a minute. */
  lastSeenAt(agentId: string): number | null {
    return this.#sightingOf(agentId)?.at ?? null;
  }

  isConnected(agentId: string): boolean {
    const contact = this.#contacts.get(agentId);
    return contact !== undefined && (contact.openStreams > 0 || isRecent(contact.lastSeenAt));
  }

  needsRestartToSeeChanges(agentId: string): boolean {
    const { at = 0, missesNotices = false } = this.#sightingOf(agentId) ?? {};
    return missesNotices && (this.isConnected(agentId) || isRecent(at));
  }

  #sightingOf(agentId: string): Sighting | undefined {
    const contact = this.#contacts.get(agentId);
    if (contact) return sightingFrom(contact);
    const row = this.store.database
      .prepare<[string], { at: number; misses_notices: number }>("SELECT * FROM sightings WHERE agent_id = ?")
      .get(agentId);
    return row && { at: row.at, missesNotices: row.misses_notices === 1 };
  }

  #update(agentId: string, change: (contact: Contact) => void): void {
    const contact = this.#contacts.get(agentId) ?? { lastSeenAt: Date.now(), openStreams: 0, clientName: "" };
    this.#contacts.set(agentId, contact);
    change(contact);
    const [{ stored }, sighting] = [contact, sightingFrom(contact)];
    if (stored?.missesNotices === sighting.missesNotices && Math.abs(sighting.at - stored.at) < STORE_EVERY_MS) return;
    contact.stored = sighting;
    this.changes.announce("status");
    try {
      this.store.database
        .prepare("INSERT OR REPLACE INTO sightings VALUES (?, ?, ?)")
        .run(agentId, sighting.at, Number(sighting.missesNotices));
    } catch (error) {
      // Listing tools must work on a full disk too.
      logError("Could not save when an agent was last seen.", error, { agentId });
    }
  }
}

function sightingFrom({ lastSeenAt, openStreams, clientName }: Contact): Sighting {
  return { at: lastSeenAt, missesNotices: openStreams === 0 || IGNORES_NOTICES.test(clientName) };
}

function isRecent(time: number): boolean {
  return Date.now() - time < CONNECTED_FOR_MS;
}
