import type { Store } from "../store/store.ts";
import { Refusal } from "../support/refusal.ts";
import type { Vault } from "../vault/vault.ts";

export interface Revision {
  number: number;
  savedAt: number;
  source: string;
  /** The text does not match its seal. It can be read, but not published until it is saved again. */
  unverified: boolean;
}

/** Every saved text of every tool. A revision never changes. */
export class Revisions {
  constructor(
    private readonly store: Store,
    private readonly vault: Vault,
  ) {}

  /** Returns the new revision's number. */
  add(toolId: string, source: string): number {
    const newest = this.store.database.prepare<[string], number>("SELECT max(number) FROM revisions WHERE tool_id = ?");
    const number = (newest.pluck().get(toolId) ?? 0) + 1;
    this.store.database
      .prepare("INSERT INTO revisions VALUES (?, ?, ?, ?, ?)")
      .run(toolId, number, Date.now(), this.vault.seal(source, sealContext(toolId, number)), source);
    return number;
  }

  find(toolId: string, number: number): Revision | undefined {
    const row = this.store.database
      .prepare<[string, number], { savedAt: number; seal: Buffer; source: string }>(
        "SELECT saved_at AS savedAt, seal, source FROM revisions WHERE tool_id = ? AND number = ?",
      )
      .get(toolId, number);
    if (!row) return undefined;
    const { savedAt, seal, source } = row;
    return { number, savedAt, source, unverified: !this.vault.isSealed(source, sealContext(toolId, number), seal) };
  }

  get(toolId: string, number: number): Revision {
    const revision = this.find(toolId, number);
    if (!revision) throw new Refusal("missing", `Revision ${number} of this tool no longer exists.`);
    return revision;
  }

  /** Refuses a text that was changed outside Toolbooth. */
  verifiedSource(toolId: string, number: number): string {
    const { source, unverified } = this.get(toolId, number);
    if (!unverified) return source;
    throw new Refusal("invalid", `Revision ${number} could not be verified. Read it, and save it again first.`);
  }

  hasSameSource(toolId: string, firstNumber: number, secondNumber: number): boolean {
    if (firstNumber === secondNumber) return true;
    const comparison = this.store.database.prepare<[string, number, number], number>(
      "SELECT a.source = b.source FROM revisions a JOIN revisions b USING (tool_id) WHERE tool_id = ? AND a.number = ? AND b.number = ?",
    );
    return comparison.pluck().get(toolId, firstNumber, secondNumber) === 1;
  }

  /** Newest first. */
  list(toolId: string): Pick<Revision, "number" | "savedAt">[] {
    return this.store.database
      .prepare<[string], Pick<Revision, "number" | "savedAt">>(
        "SELECT number, saved_at AS savedAt FROM revisions WHERE tool_id = ? ORDER BY number DESC",
      )
      .all(toolId);
  }

  deleteAll(toolId: string): void {
    this.store.database.prepare("DELETE FROM revisions WHERE tool_id = ?").run(toolId);
  }
}

function sealContext(toolId: string, number: number): string {
  return `revisions/${toolId}/${number}`;
}
