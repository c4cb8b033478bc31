import { unescape } from "node:querystring";
import { logUnexpectedError } from "../platform/logger.ts";
import type { JsonObject } from "../support/json.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import { clip } from "../support/text.ts";
import { pointerToPath } from "../tools/schema/check-value.ts";
import { leaveOut, objectIn } from "./description.ts";
import { IMPORT_LIMITS } from "./limits.ts";
import { parseData, requireImportableSize } from "./parse-data.ts";

const MAX_CHAIN = 50;

/** Gives a document's text, and where it was found after any redirect. */
export type Load = (url: URL) => Promise<{ text: string; url: string }>;

/** Resolves `$ref`s as they are needed. Nothing outside the document is read unless `follow` is called. */
export class References {
  readonly #documents = new Map<string, unknown>();
  readonly #failures = new Map<string, string>();

  constructor(root: unknown) {
    this.#documents.set("", root);
  }

  /** The other documents that this one refers to, and that have not been read. */
  unread(): string[] {
    const names = holdersIn(this.#documents.get("")).map(({ $ref }) => documentOf($ref));
    return [...new Set(names)].filter((name) => !this.#documents.has(name));
  }

  /** Reads every document that can be reached from this one, which is at `location` if that is known. */
  async follow(location: string | undefined, load: Load): Promise<void> {
    const waiting = [{ name: "", url: location }];
    const namedHosts = new Set([URL.parse(location ?? "")?.host]);
    let bytes = 0;
    for (const { name, url: from } of waiting) {
      for (const holder of holdersIn(this.#documents.get(name))) {
        const [path = "", pointer = ""] = holder.$ref.split("#");
        const url = path === "" ? null : URL.parse(path, from);
        const target = url ? (url.href === location ? "" : url.href) : path || name;
        holder.$ref = `${target}#${pointer}`;
        if (this.#documents.has(target) || this.#failures.has(target)) continue;
        if (this.#documents.size + this.#failures.size > IMPORT_LIMITS.referencedDocuments) {
          throw new Refusal("invalid", `The source refers to over ${IMPORT_LIMITS.referencedDocuments} documents.`);
        }
        try {
          if (!url || (url.protocol === "file:" && !from?.startsWith("file:"))) throw new Error("It is a local file.");
          // Whoever asked has seen the source, but not what a document from the web names.
          if (name === "" || from?.startsWith("file:")) namedHosts.add(url.host);
          if (!namedHosts.has(url.host)) throw new Error("The source itself does not name that host.");
          const loaded = await load(url);
          bytes += loaded.text.length;
          this.#documents.set(target, await parseData(loaded.text));
          waiting.push({ name: target, url: loaded.url });
        } catch (error) {
          logUnexpectedError("Could not read a referenced document.", error);
          this.#failures.set(target, messageOf(error));
        }
        requireImportableSize(bytes);
      }
    }
  }

  /** What a reference points to. Undefined if that is missing or was not read. */
  find(reference: string): unknown {
    const [name = "", pointer = ""] = reference.split("#");
    if (pointer !== "" && !pointer.startsWith("/")) return undefined;
    return pointerToPath(unescape(pointer)).reduce<unknown>(
      (holder, key) => (holder instanceof Object && Object.hasOwn(holder, key) ? Reflect.get(holder, key) : undefined),
      this.#documents.get(name),
    );
  }

  whyNotFound(reference: string): string {
    const name = documentOf(reference);
    if (this.#documents.has(name)) return `The reference ${clip(reference, 200)} leads nowhere.`;
    const failure = this.#failures.get(name);
    return `The reference to ${clip(name, 200)} was not followed.${failure ? ` ${failure}` : ""}`;
  }

  /** The object that a value is or refers to. Leaves the operation out if there is none. */
  require(value: unknown): JsonObject {
    let object = objectIn(value);
    for (let step = 0; typeof object.$ref === "string"; step += 1) {
      const { $ref, ...own } = object;
      if (step > MAX_CHAIN) leaveOut("Its references lead round in a circle.");
      object = { ...objectIn(this.find($ref) ?? leaveOut(this.whyNotFound($ref))), ...own };
    }
    return object;
  }
}

function documentOf(reference: string): string {
  return reference.split("#", 1)[0] ?? "";
}

/** Examples are data, in which a `$ref` means nothing. */
function holdersIn(document: unknown): { $ref: string }[] {
  const holders = new Set<{ $ref: string }>();
  const visit = (value: unknown, parentKey: string): void => {
    if (typeof value !== "object" || value === null) return;
    if (Array.isArray(value)) return value.forEach((item) => visit(item, ""));
    if ("$ref" in value && typeof value.$ref === "string") holders.add(value as { $ref: string });
    for (const key in value) {
      if (parentKey === "properties" || (key !== "example" && key !== "examples"))
        visit((value as JsonObject)[key], key);
    }
  };
  visit(document, "");
  return [...holders];
}
