import type { Activity } from "../../activity/activity.ts";
import type { Transport } from "../../egress/transport.ts";
import { logError, logUnexpectedError } from "../../platform/logger.ts";
import { LIMITS } from "../../support/limits.ts";
import { messageOf, Refusal } from "../../support/refusal.ts";
import type { Connection } from "../connection.ts";
import type { Connections } from "../connections.ts";
import type { Destinations } from "../destinations.ts";
import { beginBrowserSignIn, type PendingSignIn } from "./browser-sign-in.ts";
import { needsPerson } from "./options.ts";

/** Well within the seven days after which the strictest vendor ends an unused refresh token. */
const REFRESH_IDLE_AFTER_MS = 24 * 3_600_000;

export interface SignInStatus {
  state: "ready" | "signed-out" | "reconnect";
  problem: string | null;
}

interface Parts {
  activity: Activity;
  connections: Connections;
  destinations: Destinations;
  transport: Transport;
}

/** What a person does about OAuth, and what keeps their sign-in alive afterwards. */
export class OAuthSignIns {
  #pending: { cancel: AbortController; ended: Promise<unknown> } | undefined;

  constructor(private readonly parts: Parts) {}

  statusOf(connection: Connection): SignInStatus {
    const session = this.parts.destinations.sessionOf(connection);
    const { tokens, problem = null } = session?.state ?? {};
    if (problem !== null) return { state: "reconnect", problem };
    return { state: session && !tokens && needsPerson(session.client) ? "signed-out" : "ready", problem };
  }

  /** There is one callback port, so a new sign-in ends the one before it. */
  begin(connectionId: string, signal?: AbortSignal): Promise<PendingSignIn> {
    const cancel = new AbortController();
    const begun = this.cancel().then(() =>
      this.#begin(connectionId, AbortSignal.any([cancel.signal, signal ?? cancel.signal])),
    );
    const minutes = LIMITS.browserSignInMs / 60_000;
    const tooLate = new Refusal("unavailable", `Nobody signed in within ${minutes} minutes.`);
    const deadline = setTimeout(() => cancel.abort(tooLate), LIMITS.browserSignInMs);
    const ended = begun
      .then(({ finished }) => finished)
      .catch((error: unknown) => logUnexpectedError("An OAuth sign-in failed.", error, { connectionId }));
    this.#pending = { cancel, ended: ended.then(() => clearTimeout(deadline)) };
    return begun;
  }

  async cancel(): Promise<void> {
    const pending = this.#pending;
    pending?.cancel.abort(new Refusal("unavailable", "This sign-in was ended by another, or by closing Toolbooth."));
    await pending?.ended;
  }

  /** Uses the refresh tokens that no call has needed for a day. A failure shows on its connection, or is tried again. */
  async keepAlive(): Promise<void> {
    const { connections, destinations } = this.parts;
    const renewals = connections.all().flatMap((connection) => {
      const session = destinations.sessionOf(connection);
      const tokens = session && needsPerson(session.client) ? session.state.tokens : null;
      return session && tokens?.refresh && Date.now() - tokens.obtainedAt >= REFRESH_IDLE_AFTER_MS
        ? session
            .renew()
            .catch((error: unknown) =>
              logError("Could not refresh an idle OAuth token.", error, { connectionId: connection.id }),
            )
        : [];
    });
    await Promise.all(renewals);
  }

  async #begin(connectionId: string, signal: AbortSignal): Promise<PendingSignIn> {
    const { activity, connections, destinations, transport } = this.parts;
    const session = destinations.sessionOf(connections.get(connectionId));
    if (!session) throw new Refusal("invalid", "This connection does not use OAuth, or needs its credentials again.");
    const client = await session.resolvedClient({ afresh: true }).catch((error: unknown) => {
      logUnexpectedError("Could not discover OAuth endpoints.", error, { connectionId });
      throw new Refusal("unavailable", messageOf(error));
    });
    return beginBrowserSignIn(transport, client, {
      signal,
      keep: async (tokens) => {
        signal.throwIfAborted();
        const connection = connections.get(connectionId);
        if (destinations.sessionOf(connection) !== session) {
          throw new Refusal("stale", "The connection was changed during the sign-in. Sign in again.");
        }
        await session.signIn(tokens, client);
        activity.recordChange("Signed in", { connection });
      },
    });
  }
}
