import { randomUUID } from "node:crypto";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import type { Vault } from "../vault/vault.ts";
import type { ToolKindName } from "./tool.ts";

export interface UnsavedText {
  /** The tool's id, which the editor chooses before the first save. */
  toolId: string;
  connectionId: string;
  kind: ToolKindName;
  /** The revision that the edits started from, or 0 for a new tool. */
  baseRevision: number;
  text: string;
}

/** The API session of one window or tab. Only its identity is used. */
type Session = object;

type BackupKey = Omit<UnsavedText, "text"> & { backupId: string };

const KEY_COLUMNS =
  "id AS backupId, tool_id AS toolId, connection_id AS connectionId, kind, base_revision AS baseRevision";

/**
 * Backups of the editor's unsaved text, encrypted since people paste anything into an editor. A session owns at most
 * one backup of each tool, and no other session can change it. A backup whose session has closed can be recovered.
 */
export class UnsavedTexts {
  readonly #ownersByBackupId = new Map<string, Session>();

  constructor(
    private readonly store: Store,
    private readonly vault: Vault,
    private readonly changes: Changes,
  ) {}

  /** Creates or replaces the session's backup of the tool, and returns its id. */
  saveBackup(session: Session, { toolId, connectionId, kind, baseRevision, text }: UnsavedText): string {
    const ownedId = this.#findOwnedId(session, toolId);
    const backupId = ownedId ?? randomUUID();
    this.store.database
      .prepare("INSERT OR REPLACE INTO unsaved_texts VALUES (?, ?, ?, ?, ?, ?)")
      .run(backupId, connectionId, baseRevision, this.vault.encrypt(text, `unsaved ${toolId}`), kind, toolId);
    this.#ownersByBackupId.set(backupId, session);
    if (!ownedId) this.changes.announce("tools");
    return backupId;
  }

  /**
   * Gives the session one backup of the tool: `preferredId` unless another session owns it, else the session's own,
   * else the newest that has no owner.
   */
  claimBackup(session: Session, toolId: string, preferredId?: string): (UnsavedText & BackupKey) | null {
    const ownedId = this.#findOwnedId(session, toolId);
    const available = this.#readBackups(toolId).filter(
      ({ backupId }) => backupId === ownedId || !this.#ownersByBackupId.has(backupId),
    );
    const backup =
      available.find(({ backupId }) => backupId === preferredId) ??
      available.find(({ backupId }) => backupId === ownedId) ??
      available[0];
    if (backup && backup.backupId !== ownedId) {
      if (ownedId) this.#ownersByBackupId.delete(ownedId);
      this.#ownersByBackupId.set(backup.backupId, session);
      this.changes.announce("tools");
    }
    return backup ?? null;
  }

  /** Makes the backups of a closed session available to others. */
  releaseBackups(session: Session): void {
    for (const [backupId, owner] of this.#ownersByBackupId) {
      if (owner !== session) continue;
      this.#ownersByBackupId.delete(backupId);
      this.changes.announce("tools");
    }
  }

  /** Newest first. `owner` is relative to `session`. */
  listBackups(session: Session): (BackupKey & { owner: "self" | "other" | "none" })[] {
    return this.store.database
      .prepare<[], BackupKey>(`SELECT ${KEY_COLUMNS} FROM unsaved_texts ORDER BY rowid DESC`)
      .all()
      .map((key) => {
        const owner = this.#ownersByBackupId.get(key.backupId);
        return { ...key, owner: owner ? (owner === session ? "self" : "other") : "none" };
      });
  }

  discardBackup(session: Session, toolId: string): void {
    const ownedId = this.#findOwnedId(session, toolId);
    if (ownedId) this.#deleteWhere("id", ownedId);
  }

  /** Discards the backups, of any session, whose text has just been saved as `source`. */
  discardSaved(toolId: string, source: string): void {
    for (const { backupId, text } of this.#readBackups(toolId)) if (text === source) this.#deleteWhere("id", backupId);
  }

  deleteByTool(toolId: string): void {
    this.#deleteWhere("tool_id", toolId);
  }

  deleteByConnection(connectionId: string): void {
    this.#deleteWhere("connection_id", connectionId);
  }

  #findOwnedId(session: Session, toolId: string): string | undefined {
    return this.listBackups(session).find((key) => key.toolId === toolId && key.owner === "self")?.backupId;
  }

  /** Newest first, without those that cannot be decrypted. */
  #readBackups(toolId: string): (UnsavedText & BackupKey)[] {
    return this.store.database
      .prepare<[string], BackupKey & { encrypted: Buffer }>(
        `SELECT ${KEY_COLUMNS}, encrypted_text AS encrypted FROM unsaved_texts WHERE tool_id = ? ORDER BY rowid DESC`,
      )
      .all(toolId)
      .flatMap(({ encrypted, ...key }) => {
        const text = this.vault.decrypt(encrypted, `unsaved ${toolId}`);
        return text === null ? [] : [{ ...key, text }];
      });
  }

  /** Ownership stays until the session closes, since the enclosing transaction may roll back. */
  #deleteWhere(column: "id" | "tool_id" | "connection_id", value: string): void {
    const { changes } = this.store.database.prepare(`DELETE FROM unsaved_texts WHERE ${column} = ?`).run(value);
    if (changes > 0) this.changes.announce("tools");
  }
}
