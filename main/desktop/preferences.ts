import ElectronStore from "electron-store";
import { z } from "zod";
import { themeSchema } from "../store/settings.ts";

const preferencesSchema = z.object({
  theme: themeSchema.catch("system"),
  windowSize: z.object({ width: z.int(), height: z.int() }).catch({ width: 1280, height: 820 }),
});
type Values = z.infer<typeof preferencesSchema>;

/** What only the desktop window cares about. A damaged file just gives the defaults. */
export class Preferences {
  readonly #store = new ElectronStore({ name: "preferences", clearInvalidConfig: true, configFileMode: 0o600 });

  read(): Values {
    return preferencesSchema.parse(this.#store.store);
  }

  set<Name extends keyof Values>(name: Name, value: Values[Name]): void {
    this.#store.set(name, value);
  }
}
