import type { Destination } from "../egress/policy.ts";
import type { Reply } from "../egress/reply.ts";
import { RequestError } from "../egress/request-error.ts";
import { isRedirect } from "../egress/status-error.ts";
import type { Transport } from "../egress/transport.ts";
import { createCall } from "../execution/pipeline/pipeline.ts";
import { ADMINISTRATOR_PRINCIPAL } from "../execution/pipeline/principal.ts";
import type { BuiltInTool } from "../execution/pipeline/resolved-tool.ts";
import { HttpClient } from "../execution/runtimes/http-client.ts";
import { MCP_SERVER } from "../providers/mcp.ts";
import type { Provider, SignInTest, TestRequest } from "../providers/provider.ts";
import { counted } from "../support/text.ts";
import { accountNameOf } from "./destinations.ts";

const TEST_MS = 15_000;

const TEST_TOOL: BuiltInTool = {
  origin: "built-in",
  name: "test_connection",
  definition: { name: "test_connection", description: "", inputSchema: {}, readOnly: true },
};

export interface ConnectionTest {
  verdict: "ok" | "reachable" | "dns" | "tls" | "proxy" | "network" | "sign-in" | "permission" | "invalid";
  headline: string;
  detail: string;
}

const NOT_ACCEPTED = { verdict: "sign-in", headline: "The server did not accept the credentials" } as const;

/** Sends the provider's test request, or a GET of `path`, and says which step of getting through failed. */
export async function testConnection(
  transport: Transport,
  provider: Provider,
  destination: Destination,
  path = "/",
): Promise<ConnectionTest> {
  const request = parseTestPath(path, destination.baseUrl);
  const run = (test: SignInTest): Promise<ConnectionTest> =>
    runTest(transport, provider, destination, { request, ...test });
  const outcome = await run(provider.test);
  if (outcome.verdict !== "sign-in" || !provider.otherApiTest) return outcome;
  const other = await run(provider.otherApiTest);
  return other.verdict === "ok" ? other : outcome;
}

/** Accepts a path with a query and a fragment, or an absolute URL under `baseUrl`. The policy checks the result. */
function parseTestPath(text: string, baseUrl: URL): TestRequest {
  const [, target = "", query = ""] = /^([^?#]*)(?:\?([^#]*))?/.exec(text.trim()) ?? [];
  const prefix = baseUrl.href.replace(/\/$/, "");
  const path = `${target}/`.startsWith(`${prefix}/`) ? target.slice(prefix.length) : target;
  const params = new URLSearchParams(query);
  return { path: path || "/", params: Object.fromEntries(params.keys().map((name) => [name, params.getAll(name)])) };
}

async function runTest(
  transport: Transport,
  provider: Provider,
  destination: Destination,
  { request, whoAmI, identify }: SignInTest & { request: TestRequest },
): Promise<ConnectionTest> {
  // A provider's own test needs paths that its tools may not use.
  const policy = provider.test.request ? { ...provider.policy, allowed: null, refused: [] } : destination.policy;
  // Its deadline is never started, so a rate limit is reported instead of waited out.
  const call = createCall({
    principal: ADMINISTRATOR_PRINCIPAL,
    tool: TEST_TOOL,
    mode: "live",
    arguments: {},
    services: null,
  });
  using _timeout = setTimeout(() => call.lifecycle.abortRequests(), TEST_MS);
  using client = new HttpClient(call, { ...destination, policy }, transport);
  const get = (options: TestRequest): Promise<Reply> => client.request(options);
  try {
    const reply = await get(request);
    const detail = `GET ${request.path} answered HTTP ${reply.status}.`;
    const described = whoAmI ? await get(whoAmI).catch(ignoreRequestError) : reply;
    const identity = identify(described?.data, await accountNameOf(destination));
    if (identity === null) return { ...NOT_ACCEPTED, detail: `${detail} It took the caller for an anonymous user.` };
    return { verdict: "ok", headline: `Connected${asWhom(identity)}`, detail };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    return { ...diagnose(error, provider, request.path), detail: error.message };
  }
}

/** For an MCP server, getting through means reading its list of tools. */
export async function testServer(
  list: () => Promise<{ serverName: string; accountName?: string; tools: unknown[]; warnings: string[] }>,
): Promise<ConnectionTest> {
  try {
    const { serverName, accountName, tools, warnings } = await list();
    const detail = [`It lists ${counted(tools.length, "tool")}.`, ...warnings].join(" ");
    const headline = `Connected to ${serverName.slice(0, 100) || "the server"}${asWhom(accountName)}`;
    return { verdict: "ok", headline, detail };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    const { verdict, headline } = diagnose(error, MCP_SERVER);
    const isVague = verdict === "reachable" || verdict === "network";
    return { verdict, headline: isVague ? "No MCP server answered" : headline, detail: error.message };
  }
}

function ignoreRequestError(error: unknown): null {
  if (error instanceof RequestError) return null;
  throw error;
}

function asWhom(name: string | undefined): string {
  return name ? ` as ${name.slice(0, 100)}` : "";
}

function diagnose(
  { failure, status }: RequestError,
  { test }: Provider,
  path?: string,
): Omit<ConnectionTest, "detail"> {
  switch (failure) {
    case "refused":
      return { verdict: "invalid", headline: "The test path is not allowed" };
    case "dns":
      return { verdict: "dns", headline: "The host name was not found. Check its spelling, and any VPN or proxy" };
    case "tls":
      return { verdict: "tls", headline: "TLS failed. The server needs a valid certificate, or the connection its CA" };
    case "proxy":
      return { verdict: "proxy", headline: "The proxy did not let the request through" };
    case "network":
      return { verdict: "network", headline: "The server could not be reached. Check the address and port" };
    case "sign-in":
      return { verdict: "sign-in", headline: "OAuth gave no token" };
    case "reply":
    case "status": {
      if (status === 401) return NOT_ACCEPTED;
      if (status === 403) return { verdict: "permission", headline: test.forbidden };
      return { verdict: "reachable", headline: describeUnexpectedResponse(status, test.request ? undefined : path) };
    }
  }
}

/** `path` is undefined if the provider chose the request. `status` is undefined if the body could not be read. */
function describeUnexpectedResponse(status = 200, path: string | undefined): string {
  if (status === 429) return "The server is rate limiting requests. Test again later";
  if (status >= 500) return "The server reported an error of its own. Test again later";
  if (isRedirect(status)) return "The server redirected the request. Check the base URL and the credentials";
  if (path === undefined) return "The server answered, but not as expected";
  if (path === "/") return "The server answered, but try a path such as /me to check the credentials";
  if (status === 404) return "The server answered, but has no such path under the base URL";
  return status < 400
    ? "The server answered, but its response could not be read"
    : "The server rejected the test request";
}
