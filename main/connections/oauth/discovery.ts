import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  registerClient,
} from "@modelcontextprotocol/client";
import { discoveryFetch, type Fetch, requireDiscoverable } from "../../egress/fetch.ts";
import { RequestError } from "../../egress/request-error.ts";
import type { Transport } from "../../egress/transport.ts";
import { messageOf } from "../../support/refusal.ts";
import { callbackUrlOf, needsPerson } from "./options.ts";
import type { Discovered, OAuthClient } from "./token-request.ts";

/** Asks an MCP server where to sign in (RFC 9728 and 8414), and registers a client there if none was given. */
export async function discover(transport: Transport, client: OAuthClient): Promise<Discovered> {
  const baseUrl = new URL(client.settings.base_url);
  try {
    return await discoverWith(discoveryFetch(transport, { baseUrl, route: client.route }), baseUrl, client);
  } catch (error) {
    if (error instanceof RequestError) throw error;
    throw new RequestError("sign-in", `The server's OAuth could not be discovered. ${messageOf(error)}`);
  }
}

async function discoverWith(fetchFn: Fetch, baseUrl: URL, client: OAuthClient): Promise<Discovered> {
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const challenge = await fetchFn(baseUrl, {
    method: "POST",
    headers,
    body: '{"jsonrpc":"2.0","id":0,"method":"ping"}',
  });
  await challenge.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(challenge);
  const found = await discoverOAuthServerInfo(baseUrl, { resourceMetadataUrl, fetchFn });
  const { authorizationServerUrl, authorizationServerMetadata: metadata, resourceMetadata } = found;
  if (!metadata) throw new Error("It publishes no metadata. Give its authorization and token URLs.");
  const resource = resourceMetadata?.resource ?? baseUrl.href;
  // Otherwise a server could have a person fetch a token for another, and then use it there.
  if (!checkResourceAllowed({ requestedResource: baseUrl, configuredResource: resource })) {
    throw new Error(`It asks for a token for ${resource}, which is another server.`);
  }

  const { settings, secrets } = client;
  const takesBasic = metadata.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
  const scopes = scope?.split(" ") ?? resourceMetadata?.scopes_supported ?? [];
  const staysSignedIn = needsPerson(client) && metadata.scopes_supported?.includes("offline_access");
  const discovered: Discovered = {
    issuer: metadata.issuer,
    options: {
      token_url: requireDiscoverable(metadata.token_endpoint, baseUrl).href,
      authorization_url: needsPerson(client)
        ? requireDiscoverable(metadata.authorization_endpoint, baseUrl).href
        : undefined,
      scopes: [...new Set([...scopes, ...(staysSignedIn ? ["offline_access"] : [])])],
      // OpenID Connect ignores that scope unless the person is asked.
      params: staysSignedIn ? { prompt: "consent" } : undefined,
      client_auth: takesBasic ? "basic" : "body",
    },
    resource,
    registration: {},
  };
  if (secrets.client_id !== undefined) return discovered;

  if (!metadata.registration_endpoint) throw new Error("It does not register clients by itself. Enter a client ID.");
  const { client_id, client_secret, token_endpoint_auth_method } = await registerClient(authorizationServerUrl, {
    metadata,
    fetchFn,
    clientMetadata: {
      client_name: "Toolbooth",
      application_type: "native",
      redirect_uris: [callbackUrlOf(settings).href],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
  });
  if (token_endpoint_auth_method === "client_secret_post") discovered.options.client_auth = "body";
  return { ...discovered, registration: { client_id, ...(client_secret && { client_secret }) } };
}
