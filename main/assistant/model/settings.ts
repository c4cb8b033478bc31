import { z } from "zod";
import type { Activity } from "../../activity/activity.ts";
import { tidyBaseUrl } from "../../connections/base-url.ts";
import type { NetworkDefaults } from "../../connections/network-defaults.ts";
import { pastedToken } from "../../connections/token-input.ts";
import { type Fetch, modelFetch } from "../../egress/fetch.ts";
import type { Transport } from "../../egress/transport.ts";
import { registerSecrets } from "../../platform/log/secret-registry.ts";
import type { Store } from "../../store/store.ts";
import type { Changes } from "../../support/changes.ts";
import { Refusal, refuseField } from "../../support/refusal.ts";
import type { NamedSecrets } from "../../vault/named-secrets.ts";

const SETTINGS = "model";
const KEY = "model key";

const choiceSchema = z.object({
  provider: z.enum(["anthropic", "openai", "compatible"]),
  name: z
    .string()
    .trim()
    .min(1, "Enter the model's name.")
    .regex(/^[!-~]{0,200}$/, "Write the name as the provider's API has it, with no spaces."),
  base_url: z.string().max(2000, "Use at most 2000 characters."),
});
type Choice = z.infer<typeof choiceSchema>;

/** A `key` that is left out keeps the saved one, if that is for the same address. */
export const modelInputSchema = choiceSchema.extend({ key: pastedToken("API key").optional() });
type ModelInput = z.infer<typeof modelInputSchema>;

const storedSchema = choiceSchema.extend({ usesKey: z.boolean() });

export interface ModelView extends Choice {
  host: string;
  /** `outdated` once the proxy or CA that it was entered for has changed. */
  key: "none" | "saved" | "outdated";
}

/** All that is needed to reach a model. */
export interface Model extends Choice {
  host: string;
  key: string | null;
  fetch: Fetch;
}

interface Parts {
  store: Store;
  changes: Changes;
  activity: Activity;
  networkDefaults: NetworkDefaults;
  secrets: NamedSecrets;
  transport: Transport;
}

/** The one model that the Schema Assistant and the Playground use. */
export class ModelSettings {
  constructor(private readonly parts: Parts) {}

  view(): ModelView | null {
    const stored = this.parts.secrets.get(SETTINGS, storedSchema);
    if (!stored) return null;
    const { usesKey, ...choice } = stored;
    const key = usesKey ? (this.#keyFor(choice.base_url) ? "saved" : "outdated") : "none";
    return { ...choice, host: new URL(choice.base_url).host, key };
  }

  /** Null if there is none, or if it must be entered again. */
  getSavedKey(): string | null {
    const stored = this.parts.secrets.get(SETTINGS, storedSchema);
    return stored && this.#keyFor(stored.base_url);
  }

  /** `shownHost` is the host that the screen named, so that nothing goes to one that was set since. */
  require(shownHost: string): Model {
    const view = this.view();
    if (!view) throw new Refusal("missing", "No model is set up. Choose one in Settings.");
    if (view.host !== shownHost)
      throw new Refusal("stale", `The model is now at ${view.host}. Nothing was sent to it.`);
    if (view.key === "outdated") {
      throw new Refusal("locked", "The default proxy or CA has changed, so enter the model's key again in Settings.");
    }
    return this.modelFrom({ provider: view.provider, name: view.name, base_url: view.base_url });
  }

  /** The model that saving `input` would give. */
  modelFrom({ provider, name, ...input }: ModelInput): Model {
    const base_url = tidyModelUrl(input.base_url);
    const { host } = new URL(base_url);
    registerSecrets(KEY, [input.key]);
    const key = input.key ?? this.#keyFor(base_url);
    if (key === null && provider !== "compatible") refuseField("key", `Enter the API key for ${host}.`);
    const fetch = modelFetch(this.parts.transport, base_url, this.parts.networkDefaults.route());
    return { provider, name, base_url, host, key, fetch };
  }

  save(input: ModelInput): void {
    const { provider, name, base_url, key } = this.modelFrom(input);
    this.#change(`Set the model to ${name} at ${base_url}${input.key ? ", with a new key" : ""}`, (secrets) => {
      secrets.put(SETTINGS, { provider, name, base_url, usesKey: key !== null });
      if (key === null) secrets.delete(KEY);
      else secrets.put(KEY, key, this.#bindingFor(base_url));
    });
  }

  remove(): void {
    this.#change("Removed the model and its key", (secrets) => {
      secrets.delete(SETTINGS);
      secrets.delete(KEY);
    });
  }

  #keyFor(baseUrl: string): string | null {
    const key = this.parts.secrets.get(KEY, z.string(), this.#bindingFor(baseUrl));
    registerSecrets(KEY, [key]);
    return key;
  }

  /** A proxy and a CA together can read the key, so it is bound to those as well. Plain HTTP takes neither. */
  #bindingFor(baseUrl: string): string {
    const { origin, protocol } = new URL(baseUrl);
    const { proxy_url, ca_file } = this.parts.networkDefaults.read();
    return protocol === "https:" ? `${origin} ${proxy_url} ${ca_file}` : origin;
  }

  #change(summary: string, write: (secrets: NamedSecrets) => void): void {
    const { store, secrets, activity, changes } = this.parts;
    store.write(() => {
      write(secrets);
      activity.recordChange(summary);
    });
    changes.announce("model");
  }
}

/** People also paste a bare host, or the whole address of the endpoint. */
function tidyModelUrl(typed: string): string {
  const isBareLoopback = /^\s*(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|\s*$)/i.test(typed);
  const url = new URL(tidyBaseUrl(isBareLoopback ? `http://${typed.trim()}` : typed));
  if (url.pathname === "/") return `${url.origin}/v1`;
  return url.origin + url.pathname.replace(/\/(?:chat\/completions|responses|messages)$/, "");
}
