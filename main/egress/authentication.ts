import { unlessAborted } from "../support/abort.ts";
import { networkError } from "./network-error.ts";
import type { Credential, Destination } from "./policy.ts";
import { RequestError } from "./request-error.ts";

/**
 * Calls `send` with the destination's credential. After HTTP 401, which shows that the provider did not act, an OAuth
 * token is replaced and `send` is called once more.
 */
export async function sendAuthenticated<Response>(
  { baseUrl, credential, tokens }: Destination,
  signal: AbortSignal,
  send: (credential: Credential) => Promise<Response>,
  onUnauthorized?: () => void,
): Promise<Response> {
  if (!tokens) return send(credential);
  // An abort ends only the wait: an interrupted refresh could lose a single-use token.
  const waitForToken = (pending: Promise<Credential>): Promise<Credential> =>
    unlessAborted(pending, signal).catch((error: unknown) => {
      throw signal.aborted ? networkError(error, baseUrl.host, true) : error;
    });
  const sendWith = async (token: Credential): Promise<Response> => {
    const response = await send(token);
    tokens.noteAccepted(token);
    return response;
  };

  const token = await waitForToken(tokens.current());
  try {
    return await sendWith(token);
  } catch (error) {
    if (!(error instanceof RequestError) || error.status !== 401 || signal.aborted) throw error;
    onUnauthorized?.();
    return sendWith(await waitForToken(tokens.replace(token)));
  }
}
