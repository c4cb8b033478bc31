import type { Readable, Writable } from "node:stream";

/** Above the largest message that the limits allow, however it is escaped. */
const MAX_LINE_LENGTH = 16 * 2 ** 20;

interface Sendable {
  type: string;
  /** JSON text, which may be large. */
  json?: string;
}

/** Sends each message as a line. Those of one turn of the event loop go out in one write. */
export function messageSender<Message extends Sendable>(stream: Writable): (message: Message) => void {
  let pending = "";
  const flush = (): void => {
    stream.write(pending);
    pending = "";
  };
  return (message) => {
    if (pending === "") setImmediate(flush);
    pending += `${lineOf(message)}\n`;
  };
}

/**
 * Calls `onMessage` with each message. One that is too long, is unreadable or makes it throw destroys the stream.
 * Node's own IPC and `readline` both buffer without bound, which a broken peer could turn against the reader.
 */
export function receiveMessages(stream: Readable, onMessage: (message: unknown) => void): void {
  let partial = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    try {
      if (partial.length > MAX_LINE_LENGTH) throw new Error("A message is too long.");
      for (const line of lines) onMessage(messageIn(line));
    } catch (cause) {
      stream.destroy(new Error("Unreadable message", { cause }));
    }
  });
}

/** `json` follows a tab, which spares escaping and parsing it once more. In JSON, a line break is only ever spacing. */
function lineOf({ json, ...rest }: Sendable): string {
  return json === undefined ? JSON.stringify(rest) : `${JSON.stringify(rest)}\t${json.replaceAll("\n", " ")}`;
}

function messageIn(line: string): unknown {
  const tab = line.indexOf("\t");
  return tab === -1 ? JSON.parse(line) : { ...JSON.parse(line.slice(0, tab)), json: line.slice(tab + 1) };
}
