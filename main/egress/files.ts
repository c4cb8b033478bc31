import { Readable } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import { isJsonObject } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";
import { formatBytes } from "../support/text.ts";
import { newToken } from "../support/tokens.ts";
import { refuse, RequestError } from "./request-error.ts";

export interface FileFacts {
  filename: string;
  mimeType: string;
  sizeBytes: number;
}

/** All that a handler gets of a file. */
export interface FileHandle extends FileFacts {
  $toolboothFile: string;
}

/** A body that can be read more than once, since a 401 has it sent again. */
export interface FileBody {
  handle: FileHandle;
  read(): Readable;
}

interface HeldFile {
  handle: FileHandle;
  /** Resizable, so that it grows without copying and gives its pages back at once, with no wait for the collector. */
  memory: ArrayBuffer;
  isUsed: boolean;
}

const CHUNK_BYTES = 256 * 1024;

let bytesHeldByAllCalls = 0;

/** Whether `data` is meant as a handle: one of ours, or an imitation that would otherwise be uploaded as JSON. */
export function isMeantAsHandle(data: unknown, movesFiles: boolean): boolean {
  if (!isJsonObject(data)) return false;
  return "$toolboothFile" in data || (movesFiles && Object.keys(data).sort().join() === "filename,mimeType,sizeBytes");
}

/** Inside a JSON string the quotes would be escaped, so only a real key matches. */
export function holdsHandle(json: string): boolean {
  return json.includes('"$toolboothFile":');
}

export function describeFile({ filename, mimeType, sizeBytes }: FileHandle): string {
  return `[the file ${JSON.stringify(filename)}, ${mimeType}, ${sizeBytes} bytes]`;
}

/** The files of one call, and their budgets. The bytes are only ever in this process's memory. */
export class CallFiles {
  readonly #files = new Map<string, HeldFile>();
  #heldBytes = 0;
  #movedBytes = 0;

  constructor(private readonly maxFileBytes: number) {}

  /** Refuses a download before it is read, if its stated length cannot fit. */
  requireRoomFor(fileBytes: number, moreBytes = fileBytes): void {
    const rule =
      (fileBytes > this.maxFileBytes && `The file is larger than ${formatBytes(this.maxFileBytes)}.`) ||
      (this.#heldBytes + moreBytes > LIMITS.heldFileBytes &&
        `One call may hold ${formatBytes(LIMITS.heldFileBytes)} of files. Upload each before fetching the next.`) ||
      (this.#movedBytes + moreBytes > LIMITS.movedFileBytes && movedTooMuch()) ||
      (bytesHeldByAllCalls + moreBytes > LIMITS.allHeldFileBytes &&
        `Other calls are holding ${formatBytes(LIMITS.allHeldFileBytes)} of files. Try again in a moment.`);
    if (rule) throw new RequestError("reply", rule);
  }

  async keep(chunks: AsyncIterable<Buffer>, facts: Pick<FileHandle, "filename" | "mimeType">): Promise<FileHandle> {
    const memory = new ArrayBuffer(0, { maxByteLength: this.maxFileBytes });
    try {
      for await (const chunk of chunks) {
        const offset = memory.byteLength;
        this.requireRoomFor(offset + chunk.length, chunk.length);
        this.#resize(memory, offset + chunk.length);
        this.#movedBytes += chunk.length;
        new Uint8Array(memory).set(chunk, offset);
      }
    } catch (error) {
      this.#resize(memory, 0);
      throw error;
    }
    const handle = { ...facts, sizeBytes: memory.byteLength, $toolboothFile: newToken() };
    this.#files.set(handle.$toolboothFile, { handle, memory, isUsed: false });
    return handle;
  }

  /** Gives the file that a handle stands for. Nothing is used up until `beginUpload`. */
  find(claimed: unknown): FileBody {
    const file = isJsonObject(claimed) ? this.#files.get(String(claimed.$toolboothFile)) : undefined;
    if (!file) refuse('this is not a file handle of this call. Pass the "data" of a GET with responseType "file".');
    const { handle, memory, isUsed } = file;
    if (!isDeepStrictEqual(claimed, handle)) refuse("the file handle was altered. Pass it whole and unchanged.");
    if (isUsed) refuse("the file handle is used up: each is good for one upload attempt. Download the file again.");
    if (this.#movedBytes + handle.sizeBytes > LIMITS.movedFileBytes) refuse(movedTooMuch().replace("One", "one"));
    return { handle, read: () => Readable.from(copiesOf(memory, handle.sizeBytes), { objectMode: false }) };
  }

  /** Uses a handle up. Returns the function that frees its bytes, for when the attempt is over. */
  beginUpload({ $toolboothFile, sizeBytes }: FileHandle): () => void {
    const file = this.#files.get($toolboothFile);
    if (file) file.isUsed = true;
    this.#movedBytes += sizeBytes;
    return () => file && this.#resize(file.memory, 0);
  }

  releaseAll(): void {
    for (const { memory } of this.#files.values()) this.#resize(memory, 0);
    this.#files.clear();
  }

  #resize(memory: ArrayBuffer, bytes: number): void {
    const growth = bytes - memory.byteLength;
    memory.resize(bytes);
    this.#heldBytes += growth;
    bytesHeldByAllCalls += growth;
  }
}

function movedTooMuch(): string {
  return `One call may move ${formatBytes(LIMITS.movedFileBytes)} of files, down and up together.`;
}

/** Copies, because a socket may still hold a chunk when the memory under it is given back. */
function* copiesOf(memory: ArrayBuffer, size: number): Generator<Buffer> {
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
    yield Buffer.from(new Uint8Array(memory, offset, Math.min(CHUNK_BYTES, size - offset)));
  }
}
