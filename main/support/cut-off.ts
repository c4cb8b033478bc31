import type { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/** The code of the error that stands in for an answer that never came. */
export const CUT_OFF = -32099;

/** Makes a request fail as soon as its stream ends with no answer. The SDK would wait out its timeout. */
export function failWhenCutOff(transport: StreamableHTTPClientTransport): StreamableHTTPClientTransport {
  const unanswered = new Set<unknown>();
  const send = transport.send.bind(transport);
  // The SDK keeps a handler that it finds, and calls it before its own.
  transport.onmessage = (message): void => {
    if (!("method" in message)) unanswered.delete(message.id);
  };
  transport.send = async (message, options): Promise<void> => {
    if (Array.isArray(message) || !("id" in message && "method" in message) || !message.method.startsWith("tools/")) {
      return send(message, options);
    }
    const { id } = message;
    const onRequestStreamEnd = (): void => {
      const error = { code: CUT_OFF, message: "The connection ended before the answer had come" };
      if (unanswered.delete(id)) transport.onmessage?.({ jsonrpc: "2.0", id, error });
    };
    unanswered.add(id);
    options?.requestSignal?.addEventListener("abort", () => unanswered.delete(id));
    return send(message, { ...options, onRequestStreamEnd }).catch((error: unknown) => {
      unanswered.delete(id);
      throw error;
    });
  };
  return transport;
}
