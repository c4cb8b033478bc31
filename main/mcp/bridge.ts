import { setTimeout as sleep } from "node:timers/promises";
import { Client, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import {
  type CallToolResult,
  ProtocolError,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { CUT_OFF, failWhenCutOff } from "../support/cut-off.ts";
import { systemCodeOf } from "../support/refusal.ts";
import { VERSION } from "../support/version.ts";

const RETRY_EVERY_MS = 500;
/** Long enough for the app to restart, or to start beside a client at login. */
const WAIT_FOR_APP_MS = 5000;
/** The app decides how long a call may take. This is only the most that a timer can hold. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** Passes a stdio client's requests to the running app. The protocol between them keeps no session, so restarts cost nothing. */
export class Bridge {
  #connecting: Promise<Client> | undefined;
  #server: Server | undefined;
  #tools = new Map<string, Tool>();
  #hasListed = false;

  constructor(
    private readonly url: URL,
    private readonly token: string,
  ) {}

  createServer(): Server {
    const server = new Server(
      { name: "toolbooth", version: VERSION },
      { capabilities: { tools: { listChanged: true } } },
    );
    server.setRequestHandler("tools/list", async () => {
      this.#watchForChanges();
      try {
        const { tools } = await this.#whenRunning((client) => client.request({ method: "tools/list" }));
        this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
        return { tools };
      } catch (error) {
        throw new Error(this.#explain(error), { cause: error });
      }
    });
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const result = await this.#call(params.name, params.arguments, context);
      return server.projectCallToolResult(result, this.#tools.get(params.name)?.outputSchema);
    });
    return (this.#server = server);
  }

  async #call(
    name: string,
    input: Record<string, unknown> | undefined,
    { mcpReq }: ServerContext,
  ): Promise<CallToolResult> {
    const progressToken = mcpReq._meta?.progressToken;
    const onprogress = (step: { progress: number }): void => {
      if (progressToken === undefined) return;
      mcpReq.notify({ method: "notifications/progress", params: { ...step, progressToken } }).catch(() => undefined);
    };
    try {
      const options = { signal: mcpReq.signal, onprogress, timeout: NO_TIMEOUT };
      return await this.#whenRunning((client) =>
        client.request({ method: "tools/call", params: { name, arguments: input } }, options),
      );
    } catch (error) {
      if (error instanceof ProtocolError && error.code !== CUT_OFF) throw error;
      const isTurnedAway = isNotRunning(error) || error instanceof SdkHttpError;
      const fate = isTurnedAway
        ? "Nothing was sent."
        : "Outcome unknown: check whether the call took effect before trying again.";
      return { isError: true, content: [{ type: "text", text: `${this.#explain(error)} ${fate}` }] };
    }
  }

  /** Tries again only while the port refuses connections, so no request can arrive twice. */
  async #whenRunning<Result>(send: (client: Client) => Promise<Result>): Promise<Result> {
    const giveUpAt = performance.now() + WAIT_FOR_APP_MS;
    for (;;) {
      try {
        return await send(await this.#client());
      } catch (error) {
        if (!isNotRunning(error) || performance.now() > giveUpAt) throw error;
        await sleep(RETRY_EVERY_MS);
      }
    }
  }

  #client(): Promise<Client> {
    this.#connecting ??= this.#connect();
    this.#connecting.catch(() => (this.#connecting = undefined));
    return this.#connecting;
  }

  async #connect(): Promise<Client> {
    const name = this.#server?.getClientVersion()?.name ?? "toolbooth stdio";
    const client = new Client({ name, version: VERSION }, { versionNegotiation: { mode: "auto" } });
    client.setNotificationHandler("notifications/tools/list_changed", () => this.#announceChange());
    const requestInit = { headers: { authorization: `Bearer ${this.token}` } };
    await client.connect(failWhenCutOff(new StreamableHTTPClientTransport(this.url, { requestInit })));
    return client;
  }

  /** Whatever changed while the app was away went unannounced, so each return counts as a change. */
  #watchForChanges(): void {
    if (this.#hasListed) return;
    this.#hasListed = true;
    void (async (): Promise<never> => {
      for (let isReturn = false; ; isReturn = true) {
        try {
          const { closed } = await (await this.#client()).listen({ toolsListChanged: true });
          if (isReturn) this.#announceChange();
          await closed;
        } catch {
          // It is not running, is locked, or does not know the token. A request says which.
        }
        await sleep(RETRY_EVERY_MS);
      }
    })();
  }

  #announceChange(): void {
    this.#server?.sendToolListChanged().catch(() => undefined);
  }

  #explain(error: unknown): string {
    if (isNotRunning(error)) return `Toolbooth is not running at ${this.url.href}. Ask the user to open it.`;
    const status = error instanceof SdkHttpError ? error.status : undefined;
    if (status === 401) return "Toolbooth does not accept TOOLBOOTH_TOKEN: it is wrong, revoked or expired.";
    if (status === 503) return "Toolbooth is locked. Ask the user to unlock it.";
    return status === undefined ? "The connection to Toolbooth was lost." : `Toolbooth answered HTTP ${status}.`;
  }
}

function isNotRunning(error: unknown): boolean {
  return systemCodeOf(error) === "ECONNREFUSED" || (error instanceof Error && isNotRunning(error.cause));
}
