import type Sqlite from "better-sqlite3";
import { logError } from "../platform/logger.ts";
import { type Database, openDatabase, removeMigrationCopies } from "./database.ts";

interface TransactionState {
  /** Set once SQLite has rolled back the whole transaction from inside a savepoint. */
  abort?: { error: unknown };
}

/** The database, and the rules that keep the copies in memory true to it. */
export class Store {
  readonly database: Database;
  readonly #dataVersion: Sqlite.Statement<[], number>;
  readonly #reloaders: (() => void)[] = [];
  #seenDataVersion: number | undefined;
  #generation = 0;
  #transactionState: TransactionState | undefined;

  constructor(readonly dataDir: string) {
    this.database = openDatabase(dataDir);
    this.#dataVersion = this.database.prepare<[], number>("PRAGMA data_version").pluck();
    this.#seenDataVersion = this.#dataVersion.get();
  }

  /** Rises whenever a copy in memory changes, so that whatever is derived from one knows when it is out of date. */
  get generation(): number {
    return this.#generation;
  }

  noteChangeInMemory(): void {
    this.#generation += 1;
  }

  onReload(reload: () => void): void {
    this.#reloaders.push(reload);
  }

  /** Runs every reloader even if one throws, so that no table stays stale, and then throws the first error. */
  reload(): void {
    this.noteChangeInMemory();
    const errors: unknown[] = [];
    this.database.transaction(() => {
      for (const reload of this.#reloaders) {
        try {
          reload();
        } catch (error) {
          errors.push(error);
        }
      }
    })();
    for (const error of errors.slice(1)) logError("Could not reload records.", error);
    if (errors.length > 0) throw errors[0];
  }

  /** Picks up what other processes have written. It is cheap enough to run before every call. */
  catchUp(): void {
    const dataVersion = this.#dataVersion.get();
    if (dataVersion === this.#seenDataVersion) return;
    this.reload();
    this.#seenDataVersion = dataVersion;
  }

  /**
   * Runs `work` all or nothing, on up-to-date records, and returns once the result would survive a power cut.
   * A nested call uses a savepoint: if it throws, only its own changes are rolled back, in memory too.
   */
  write<T>(work: () => T): T {
    const generationBefore = this.#generation;
    try {
      return this.database.inTransaction ? this.#runInSavepoint(work) : this.#runInTransaction(work);
    } catch (error) {
      if (this.#generation !== generationBefore) this.#reloadAfterRollback();
      throw error;
    }
  }

  /** Deleted rows are zeroed in the database, but their old pages stay in the journal and in copies. */
  eraseDeletedRows(): void {
    this.database.pragma("wal_checkpoint(TRUNCATE)");
    removeMigrationCopies(this.dataDir);
  }

  close(): void {
    this.database.close();
  }

  #runInTransaction<T>(work: () => T): T {
    const state: TransactionState = {};
    this.database.pragma("synchronous = FULL");
    this.#transactionState = state;
    try {
      return this.database
        .transaction(() => {
          this.catchUp();
          const result = work();
          if (state.abort) throw state.abort.error;
          return result;
        })
        .immediate();
    } finally {
      this.#transactionState = undefined;
      this.database.pragma("synchronous = NORMAL");
    }
  }

  #runInSavepoint<T>(work: () => T): T {
    try {
      return this.database.transaction(work)();
    } catch (error) {
      const state = this.#transactionState;
      // After some errors, such as SQLITE_FULL, SQLite rolls back the whole transaction. If the caller catches the
      // error, its later statements would autocommit, so they get a transaction that is always rolled back.
      if (state && !this.database.inTransaction) {
        state.abort ??= { error };
        this.database.exec("BEGIN");
      }
      throw state?.abort ? state.abort.error : error;
    }
  }

  #reloadAfterRollback(): void {
    // If the reload fails, the next `catchUp` retries it.
    this.#seenDataVersion = undefined;
    try {
      this.catchUp();
    } catch (error) {
      logError("Could not reload records after a rollback.", error);
    }
  }
}
