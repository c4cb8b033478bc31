import type { Readable } from "node:stream";

/** Reads a stream whole. Resolves to null, and keeps nothing more, as soon as `admit` turns down a total size. */
export function readWithin(
  stream: Readable,
  admit: (size: number, chunkSize: number) => boolean,
): Promise<Buffer | null> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const collect = (chunk: Buffer): void => {
      size += chunk.length;
      if (admit(size, chunk.length)) return void chunks.push(chunk);
      stream.off("data", collect).off("end", finish);
      resolve(null);
    };
    const finish = (): void => resolve(Buffer.concat(chunks, size));
    if (stream.destroyed) reject(stream.errored ?? new Error("The stream was closed."));
    stream.on("data", collect).on("end", finish).on("error", reject);
  });
}
