import type { Agent } from "./agent.ts";
import { verdictFor } from "./permission.ts";
import type { Connection } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import type { SecretMatcher, VaultSecrets } from "../connections/vault-secrets.ts";
import type { Store } from "../store/store.ts";
import { publishedName } from "../tools/names.ts";
import type { Publication, Tool } from "../tools/tool.ts";
import type { Tools } from "../tools/tools.ts";

/** A password that is an ordinary word must not rename the tools and arguments that use that word. */
const ALPHABETIC_IDENTIFIER = /^[a-z_-]+$/i;

/** A published tool under the name that agents call. */
export interface Listing {
  name: string;
  tool: Tool;
  published: Publication;
  connection: Connection;
}

/** The published tools, by name. It is worked out again only after a change. */
export class Catalogue {
  #listings = new Map<string, Listing>();
  #generation = -1;
  readonly #maskedPublications = new WeakMap<Publication, { matcher: SecretMatcher; masked: Publication }>();

  constructor(
    private readonly parts: { store: Store; tools: Tools; connections: Connections; vaultSecrets: VaultSecrets },
  ) {}

  find(name: string): Listing | undefined {
    return this.#current().get(name);
  }

  /** In order of name. A denied tool is not among them. */
  listedFor(agent: Agent): Listing[] {
    const matcher = this.parts.vaultSecrets.getMatcher();
    return [...this.#current().values()].flatMap((listing) => {
      if (verdictFor(agent, listing.tool, listing.connection).permission === "deny") return [];
      const published = this.#maskSecrets(listing.published, matcher);
      // A tool cannot be called by a masked name.
      return published.definition.name === listing.published.definition.name ? { ...listing, published } : [];
    });
  }

  /** Publishing refuses a secret of the vault, but one may be added to the vault afterwards. */
  #maskSecrets(published: Publication, matcher: SecretMatcher): Publication {
    const cached = this.#maskedPublications.get(published);
    if (cached?.matcher === matcher) return cached.masked;
    const masked = { ...published, definition: matcher.maskJson(published.definition, ALPHABETIC_IDENTIFIER) };
    this.#maskedPublications.set(published, { matcher, masked });
    return masked;
  }

  #current(): Map<string, Listing> {
    const { store, tools, connections } = this.parts;
    if (this.#generation === store.generation) return this.#listings;
    const listings = tools
      .all()
      .flatMap((tool): Listing[] => {
        const connection = connections.find(tool.connectionId);
        if (!tool.published || !connection || connection.unverified) return [];
        return [{ name: publishedName(tool, connection), tool, published: tool.published, connection }];
      })
      .toSorted((a, b) => (a.name < b.name ? -1 : 1));
    this.#listings = new Map(listings.map((listing) => [listing.name, listing]));
    this.#generation = store.generation;
    return this.#listings;
  }
}
