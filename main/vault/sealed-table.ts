import { z } from "zod";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { Refusal } from "../support/refusal.ts";
import type { Vault } from "./vault.ts";

export const sealedRecordSchema = z.object({
  id: z.string(),
  /** Rises with every save. A change names the version that it started from. */
  version: z.int(),
  /** The stored row did not match its seal, so this is its disarmed form. */
  unverified: z.boolean(),
});
type SealedRecord = z.infer<typeof sealedRecordSchema>;

export interface SealedTableParts {
  store: Store;
  vault: Vault;
  changes: Changes;
  reportUnverified: (description: string) => void;
}

interface TableShape<T> {
  table: "connections" | "tools" | "agents";
  noun: string;
  schema: z.ZodType<T>;
  nameOf: (record: T) => string;
  /** Strips a record of all power, so that saving it again cannot bless what someone else wrote into it. */
  disarm: (record: T) => T;
}

interface Row {
  id: string;
  record: string;
  seal: Buffer;
}

/** Records that confer power: kept in memory, and stored with a seal that only the vault's key can make. */
export class SealedTable<T extends SealedRecord> {
  #records = new Map<string, T>();
  readonly #reported = new Set<string>();

  constructor(
    private readonly parts: SealedTableParts,
    private readonly shape: TableShape<T>,
  ) {
    parts.store.onReload(() => this.#load());
  }

  all(): T[] {
    return [...this.#records.values()];
  }

  find(id: string): T | undefined {
    return this.#records.get(id);
  }

  /** Gets a record, refusing if it is gone or has moved on from the `version` that a change started from. */
  get(id: string, version?: number): T {
    const record = this.#records.get(id);
    if (!record) throw new Refusal("missing", `This ${this.shape.noun} no longer exists.`);
    if (version !== undefined && version !== record.version) {
      throw new Refusal("stale", `This ${this.shape.noun} was changed elsewhere. Look at the change, then try again.`);
    }
    return record;
  }

  /** Stores the next version of a record. A new one starts at version 0. */
  save(changed: T): T {
    const record = { ...changed, version: changed.version + 1 };
    const json = JSON.stringify(record);
    this.#change(
      `INSERT INTO ${this.shape.table} VALUES (?, ?, ?)
       ON CONFLICT DO UPDATE SET record = excluded.record, seal = excluded.seal`,
      [record.id, json, this.parts.vault.seal(json, this.#contextOf(record.id))],
    );
    this.#records.set(record.id, record);
    return record;
  }

  delete(id: string): void {
    this.#change(`DELETE FROM ${this.shape.table} WHERE id = ?`, [id]);
    this.#records.delete(id);
  }

  #change(sql: string, values: unknown[]): void {
    const { store, changes } = this.parts;
    store.write(() => store.database.prepare(sql).run(values));
    store.noteChangeInMemory();
    changes.announce(this.shape.table);
  }

  #load(): void {
    const { store, vault, changes } = this.parts;
    if (!vault.isOpen) return;
    const rows = store.database.prepare<[], Row>(`SELECT * FROM ${this.shape.table} ORDER BY rowid`).all();
    const records = rows.map((row) => this.#read(row)).filter((record) => record !== null);
    this.#records = new Map(records.map((record) => [record.id, record]));
    changes.announce(this.shape.table);
  }

  #read({ id, record, seal }: Row): T | null {
    const { schema, noun, nameOf, disarm } = this.shape;
    if (this.parts.vault.isSealed(record, this.#contextOf(id), seal)) return schema.parse(JSON.parse(record));

    const claimed = this.#readUntrusted(record);
    if (!this.#reported.has(record)) {
      this.#reported.add(record);
      this.parts.reportUnverified(claimed ? `The ${noun} "${nameOf(claimed)}"` : `An unreadable ${noun}`);
    }
    return claimed && { ...disarm(claimed), id, unverified: true };
  }

  #readUntrusted(json: string): T | null {
    try {
      return this.shape.schema.parse(JSON.parse(json));
    } catch {
      return null;
    }
  }

  #contextOf(id: string): string {
    return `${this.shape.table}/${id}`;
  }
}
