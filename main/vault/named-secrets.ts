import type { z } from "zod";
import type { Store } from "../store/store.ts";
import type { Vault } from "./vault.ts";

/** Encrypted JSON values that are not part of a record. A value opens only under the `boundTo` that it was put with. */
export class NamedSecrets {
  constructor(
    private readonly store: Store,
    private readonly vault: Vault,
  ) {}

  get<T>(name: string, schema: z.ZodType<T>, boundTo = ""): T | null {
    const select = this.store.database.prepare<[string], Buffer>("SELECT encrypted FROM named_secrets WHERE name = ?");
    const encrypted = select.pluck().get(name);
    const json = encrypted && this.vault.decrypt(encrypted, contextOf(name, boundTo));
    return json ? schema.parse(JSON.parse(json)) : null;
  }

  put(name: string, value: unknown, boundTo = ""): void {
    const encrypted = this.vault.encrypt(JSON.stringify(value), contextOf(name, boundTo));
    this.store.write(() =>
      this.store.database.prepare("INSERT OR REPLACE INTO named_secrets VALUES (?, ?)").run(name, encrypted),
    );
  }

  delete(name: string): void {
    this.store.write(() => this.store.database.prepare("DELETE FROM named_secrets WHERE name = ?").run(name));
  }
}

function contextOf(name: string, boundTo: string): string {
  return `named_secrets/${name} ${boundTo}`;
}
