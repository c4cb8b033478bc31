import type { ConnectionSettings } from "../connections/connection.ts";
import type { Route } from "../egress/policy.ts";
import { Refusal } from "../support/refusal.ts";
import { clip } from "../support/text.ts";
import { type Converted, getValueKey, type Import, type Listed, type Picked } from "./import.ts";
import { download, loaderFor } from "./load.ts";
import { decodeSource, requireImportableSize } from "./parse-data.ts";
import { readSource } from "./read-source.ts";
import { SecretSet } from "./secret-set.ts";
import type { SuggestedConnection } from "./suggest-connection.ts";

const MAX_LISTED = 20;

/** What the window shows of a source. It holds none of the source's credentials. */
export interface Listing {
  format: string;
  title: string;
  /** Those that the source gives in full, the usual one first. */
  addresses: string[];
  operations: Listed[];
  notes: string[];
  /** The hosts and files that it refers to, and that were not read. */
  unread: { hosts: string[]; files: string[] };
}

interface ReadOptions {
  url?: string;
  followsReferences?: boolean;
  /** Overrides, from now on, whether the value with this `ValueView.key` is a secret. */
  mark?: { key: string; isSecret: boolean };
}

/** One import in the window, from its first byte to its tools. It lives on a thread of its own. */
export class ImportJob {
  #chunks: Buffer[] = [];
  #bytes = 0;
  #source: { text: string; url?: string } | undefined;
  #import: Import | undefined;
  /** By `getValueKey`. */
  readonly #secretOverrides = new Map<string, boolean>();

  append(base64: string): void {
    const chunk = Buffer.from(base64, "base64");
    requireImportableSize((this.#bytes += chunk.length));
    this.#chunks.push(chunk);
  }

  /** Reads the document at `url`, or else what was appended. Called again, it reads the same source. */
  async read({ url, followsReferences, mark }: ReadOptions, route: Route): Promise<Listing> {
    this.#source ??=
      url === undefined ? { text: decodeSource(Buffer.concat(this.#chunks)) } : await download(url, route);
    this.#chunks = [];
    if (mark) this.#secretOverrides.set(mark.key, mark.isSecret);
    const load = followsReferences ? loaderFor(route) : undefined;
    this.#import = await readSource(this.#source.text, {
      location: this.#source.url,
      load,
      secretOverride: (value) =>
        this.#secretOverrides.size > 0 ? this.#secretOverrides.get(getValueKey(value)) : undefined,
    });
    const { format, title, notes, schemas } = this.#import.description;
    const unread = followsReferences ? [] : schemas.references.unread();
    const hostOf = (name: string): string => URL.parse(name, this.#source?.url)?.host ?? "";
    return {
      format,
      title: clip(title, 100),
      addresses: this.#import.addresses.flatMap((address) => address.url || []).slice(0, MAX_LISTED),
      operations: this.#import.list(),
      notes,
      unread: {
        hosts: [...new Set(unread.map(hostOf).filter(Boolean))],
        files: unread.filter((name) => hostOf(name) === "").slice(0, MAX_LISTED),
      },
    };
  }

  suggest(baseUrl: string): SuggestedConnection {
    return this.#read().suggestConnection(baseUrl);
  }

  /** `address` is the source's own for this connection, or else the connection's. */
  plan(
    settings: ConnectionSettings,
    takenNames: string[],
  ): { obstacles: (string | null)[]; address: string; isElsewhere: boolean } {
    const { url } = this.#read().addressFor(settings.base_url);
    const isElsewhere = url !== "" && new URL(url).host !== new URL(settings.base_url).host;
    return {
      obstacles: this.#read().obstacles(settings, new Set(takenNames)),
      address: url || settings.base_url,
      isElsewhere,
    };
  }

  async convert(picks: Picked[], settings: ConnectionSettings, vaultSecrets: string[]): Promise<Converted[]> {
    const secrets = new SecretSet(vaultSecrets);
    const converted: Converted[] = [];
    for (const picked of picks) converted.push(await this.#read().convert(picked, settings, secrets));
    return converted;
  }

  #read(): Import {
    if (!this.#import) throw new Refusal("missing", "No source has been read yet.");
    return this.#import;
  }
}
