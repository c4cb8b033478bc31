import { generateKeyPairSync, hash, randomUUID } from "node:crypto";
import { jwtVerify } from "jose";
import { json } from "../api.ts";
import { bodyOf } from "../network.ts";

export const CLIENT = { client_id: "toolbooth-client", client_secret: "client-secret/with+odd=signs" };
export const SIGNING_KEYS = generateKeyPairSync("rsa", { modulusLength: 2048 });
export const PRIVATE_KEY = SIGNING_KEYS.privateKey.export({ type: "pkcs1", format: "pem" });

const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";

/** What the vendors' OAuth has in common. `quirks` holds where one differs, and tests may change it. */
export class AuthorizationServer {
  tokenRequests = [];
  issued = [];
  #codes = new Map();
  #access = new Map();
  #refresh = new Map();

  constructor(quirks) {
    this.quirks = { status: 200, deadGrant: { error: "invalid_grant" }, newToken: () => randomUUID(), ...quirks };
  }

  get refreshCount() {
    return this.tokenRequests.filter(({ grant_type }) => grant_type === "refresh_token").length;
  }

  accepts({ headers }) {
    return Date.now() < this.#access.get(headers.authorization?.replace(/^Bearer /, ""));
  }

  expireAccessTokens() {
    this.#access.clear();
  }

  revokeAll() {
    this.#access.clear();
    this.#refresh.clear();
  }

  /** The person is signed in already, and agrees. */
  authorize = ({ query }, response) => {
    const { client_id, redirect_uri, response_type, state, scope, ...pkce } = Object.fromEntries(query);
    const isRegistered = client_id === CLIENT.client_id && redirect_uri.startsWith(this.quirks.callbackStart);
    if (!isRegistered || response_type !== "code" || pkce.code_challenge_method !== "S256") {
      return response.writeHead(400).end("invalid_request");
    }
    const code = randomUUID();
    this.#codes.set(code, { redirect_uri, scope, challenge: pkce.code_challenge });
    return response
      .writeHead(302, { location: `${redirect_uri}?${new URLSearchParams({ code, state }).toString()}` })
      .end();
  };

  token = async (request, response) => {
    const fields = bodyOf(request);
    this.tokenRequests.push(fields);
    await this.quirks.beforeToken?.(fields, response);
    if (response.writableEnded) return undefined;
    const refusal = this.quirks.refusalOf?.(fields, request) ?? (await this.#refusalOfClient(fields, request));
    if (refusal) return json(response, refusal, refusal.error === "invalid_client" ? 401 : 400);
    const grant = await this.#grantFor(fields);
    if (!grant) return json(response, this.quirks.deadGrant, 400);

    const { lifetime, statesLifetime = () => true, rotates, newToken, reply } = this.quirks;
    const access_token = newToken(grant.subject);
    this.#access.set(access_token, Date.now() + lifetime * 1000);
    const refresh_token = grant.isOffline && (rotates || !fields.refresh_token) ? randomUUID() : undefined;
    if (refresh_token) this.#refresh.set(refresh_token, access_token);
    this.issued.push(...[access_token, refresh_token].filter(Boolean));
    const expires_in = statesLifetime(fields) ? lifetime : undefined;
    return json(
      response,
      { access_token, refresh_token, expires_in, token_type: "Bearer", ...reply },
      this.quirks.status,
    );
  };

  async #refusalOfClient(fields, { headers }) {
    const basic = Buffer.from(headers.authorization?.replace(/^Basic /, "") ?? "", "base64").toString();
    const given = basic ? basic.split(":").map(decodeURIComponent) : [fields.client_id, fields.client_secret];
    const { wantsBasic = false, isPublic = false } = this.quirks;
    const isKnown =
      fields.grant_type === JWT_BEARER
        ? !wantsBasic || (await this.#verified(fields.client_assertion))?.sub === CLIENT.client_id
        : given[0] === CLIENT.client_id &&
          (isPublic ? given[1] === undefined : given[1] === CLIENT.client_secret && wantsBasic === (basic !== ""));
    return isKnown ? null : { error: "invalid_client", error_description: `Unknown secret ${given[1]}` };
  }

  async #grantFor({ grant_type, code, code_verifier = "", redirect_uri, refresh_token, assertion }) {
    const { offlineScope, rotates, refreshEndsAccess } = this.quirks;
    if (grant_type === "client_credentials") return {};
    if (grant_type === JWT_BEARER) return this.#verified(assertion).then((claims) => claims && { subject: claims.sub });
    if (grant_type === "refresh_token") {
      if (!this.#refresh.has(refresh_token)) return null;
      if (refreshEndsAccess) this.#access.delete(this.#refresh.get(refresh_token));
      if (rotates) this.#refresh.delete(refresh_token);
      return { isOffline: true };
    }
    const asked = this.#codes.get(code);
    this.#codes.delete(code);
    const fits = asked?.redirect_uri === redirect_uri && asked.challenge === hash("sha256", code_verifier, "base64url");
    return fits && { isOffline: !offlineScope || asked.scope.split(" ").includes(offlineScope) };
  }

  async #verified(jwt = "") {
    const { audience, keyId } = this.quirks;
    const rules = { algorithms: ["RS256"], issuer: CLIENT.client_id, audience, requiredClaims: ["exp", "iat", "jti"] };
    const verified = await jwtVerify(jwt, SIGNING_KEYS.publicKey, rules).catch(() => null);
    return verified?.protectedHeader.kid === keyId ? verified?.payload : null;
  }
}
