import { randomUUID } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { logError } from "../platform/logger.ts";

/** Writes a file whole or not at all. A link in its place is replaced, not followed. */
export async function replaceFile(
  path: string,
  content: string | AsyncIterable<string>,
  options: { mode?: number; signal?: AbortSignal } = {},
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${randomUUID()}.partial`);
  try {
    await writeFile(draft, content, options);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch((removeError: unknown) =>
      logError("Could not remove a temporary file.", removeError),
    );
    throw error;
  }
}
