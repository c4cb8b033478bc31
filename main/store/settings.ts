import { z } from "zod";
import { DEFAULT_PORT } from "../support/ports.ts";
import type { Store } from "./store.ts";

export const portSchema = z
  .int("Enter a whole number.")
  .min(1, "The lowest port is 1.")
  .max(65535, "The highest port is 65535.");
const RETENTION_RULE = "Use a whole number of days from 1 to 3650.";
export const retentionSchema = z.int(RETENTION_RULE).min(1, RETENTION_RULE).max(3650, RETENTION_RULE).nullable();
export const themeSchema = z.enum(["system", "light", "dark"]);
export type Theme = z.infer<typeof themeSchema>;

const settingsSchema = z.object({
  port: portSchema.catch(DEFAULT_PORT),
  theme: themeSchema.catch("system"),
  /** Null keeps every entry of the log. */
  retentionDays: retentionSchema.catch(90),
  /** The time as retention last took it to be. */
  retentionClock: z.number().nullable().catch(null),
  /** Where the demo help desk last listened. */
  demoUrl: z.string().catch(""),
});
type SettingValues = z.infer<typeof settingsSchema>;

/** Settings that confer no power, and so can be read while the vault is locked. */
export class Settings {
  constructor(private readonly store: Store) {}

  read(): SettingValues {
    const rows = this.store.database.prepare<[], { name: string; value: string }>("SELECT * FROM settings").all();
    return settingsSchema.parse(Object.fromEntries(rows.map(({ name, value }) => [name, JSON.parse(value)])));
  }

  set<Name extends keyof SettingValues>(name: Name, value: SettingValues[Name]): void {
    this.store.write(() =>
      this.store.database.prepare("INSERT OR REPLACE INTO settings VALUES (?, ?)").run(name, JSON.stringify(value)),
    );
  }
}
