import { once } from "node:events";
import { createServer } from "node:http";
import { jwtVerify } from "jose";
import Provider, { errors } from "oidc-provider";
import { json } from "./api.ts";
import { CLIENT, SIGNING_KEYS } from "./vendors/authorization-server.ts";

const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";

/** A certified OAuth server, with an API at `/api/me` that takes its tokens. Refresh tokens are single-use. */
export async function startOidcProvider(callbackPort, authMethod = "client_secret_basic", features = {}) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const usesSecret = authMethod.startsWith("client_secret");
  const provider = new Provider(url, {
    clients: [
      {
        client_id: CLIENT.client_id,
        ...(usesSecret ? CLIENT : { jwks: { keys: [SIGNING_KEYS.publicKey.export({ format: "jwk" })] } }),
        token_endpoint_auth_method: authMethod,
        redirect_uris: [`http://127.0.0.1:${callbackPort}/oauth/127.0.0.1`],
        grant_types: [
          "authorization_code",
          "refresh_token",
          ...(authMethod === "none" ? [] : ["client_credentials", JWT_BEARER]),
        ],
      },
    ],
    jwks: { keys: [SIGNING_KEYS.privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["test"] },
    features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false }, ...features },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: Object.fromEntries(
      ["AccessToken", "ClientCredentials", "Grant", "IdToken", "Interaction", "RefreshToken", "Session"].map((kind) => [
        kind,
        3600,
      ]),
    ),
  });
  provider.registerGrantType(
    JWT_BEARER,
    async (context) => {
      const { client, params } = context.oidc;
      const rules = { issuer: client.clientId, audience: `${url}/token` };
      const verified = await jwtVerify(params.assertion, SIGNING_KEYS.publicKey, rules).catch(() => null);
      if (!verified) throw new errors.InvalidGrant();
      const token = new provider.AccessToken({ client, accountId: verified.payload.sub });
      context.body = { access_token: await token.save(), token_type: "Bearer", expires_in: token.expiration };
    },
    ["assertion", "scope"],
  );

  const oidc = { url, provider, grants: [], expireAccessTokens, close };
  const used = [];
  provider.on("grant.success", ({ oidc: { params } }) => oidc.grants.push(params.grant_type));

  async function answerApi({ headers }, response) {
    const value = headers.authorization?.replace("Bearer ", "") ?? "";
    const token = (await provider.AccessToken.find(value)) ?? (await provider.ClientCredentials.find(value));
    if (!token) return json(response, {}, 401);
    used.push(token);
    return json(response, { username: token.accountId ?? token.clientId });
  }

  /** Its own pages load fonts from the web. This one has a single button. */
  async function interact(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method === "GET") {
      return response
        .writeHead(200, { "content-type": "text/html" })
        .end('<form method="post"><button>Allow</button></form>');
    }
    const grant = new provider.Grant({ accountId: "ann", clientId: params.client_id });
    grant.addOIDCScope(params.scope ?? "");
    if (params.resource) grant.addResourceScope(params.resource, params.scope);
    return provider.interactionFinished(request, response, {
      login: { accountId: "ann" },
      consent: { grantId: await grant.save() },
    });
  }

  const answerOAuth = provider.callback();
  server.on("request", (request, response) => {
    if (request.url.startsWith("/api/")) return answerApi(request, response);
    return (request.url.startsWith("/interaction/") ? interact : answerOAuth)(request, response);
  });

  async function expireAccessTokens() {
    await Promise.all(used.splice(0).map((token) => token.destroy()));
  }
  async function close() {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }
  return oidc;
}

/** Goes through the sign-in as a browser with cookies does, and resolves to the last page. */
export async function allowAtOidcProvider(start) {
  const cookies = new Map();
  let [url, method] = [start, "GET"];
  for (;;) {
    const reply = await fetch(url, {
      method,
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
    });
    for (const cookie of reply.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const [location, page] = [reply.headers.get("location"), await reply.text()];
    if (!location && !page.includes("<button>Allow")) return page;
    [url, method] = location ? [new URL(location, url), "GET"] : [url, "POST"];
  }
}
