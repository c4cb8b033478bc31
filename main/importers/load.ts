import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import type { Route } from "../egress/policy.ts";
import { describeFileError } from "../support/file-paths.ts";
import { readWithin } from "../support/read-stream.ts";
import { Refusal, systemCodeOf } from "../support/refusal.ts";
import { IMPORT_LIMITS } from "./limits.ts";
import { decodeSource, requireImportableSize, tooLarge } from "./parse-data.ts";
import type { Load } from "./references.ts";

/** Reads a file, or fetches an address with no credentials. */
export function loaderFor(route: Route): Load {
  return async (url) => {
    if (url.protocol === "file:") return { url: url.href, text: await readFile(fileURLToPath(url)) };
    return download(url.href, route);
  };
}

export async function download(address: string, route: Route): Promise<{ text: string; url: string }> {
  const { fetchDocument } = await import("../egress/fetch-document.ts");
  return fetchDocument(address, { route, maxBytes: IMPORT_LIMITS.documentBytes, signal: new AbortController().signal });
}

async function readFile(path: string): Promise<string> {
  try {
    requireImportableSize((await stat(path)).size);
    // A pipe has no size to ask for.
    const stream = createReadStream(path, { highWaterMark: 2 ** 20 });
    const bytes = await readWithin(stream, (size) => size <= IMPORT_LIMITS.documentBytes);
    stream.destroy();
    if (!bytes) throw tooLarge();
    return decodeSource(bytes);
  } catch (error) {
    const code = systemCodeOf(error);
    if (error instanceof Refusal || code === undefined) throw error;
    throw new Refusal("missing", describeFileError(error, path, "read"));
  }
}
