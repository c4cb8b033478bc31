import { once } from "node:events";
import https from "node:https";
import { TunnelAgent } from "../../main/egress/tunnel-agent.ts";
import { freePort } from "../fakes/api.ts";
import { startFakeNetwork } from "../fakes/network.ts";
import { CLIENT, PRIVATE_KEY } from "../fakes/vendors/authorization-server.ts";
import { fakeHubSpot, SERVICE_KEY } from "../fakes/vendors/hubspot.ts";
import { fakeOracleFusion, IDENTITY_DOMAIN, ORACLE_SCOPE, ORACLE_USER } from "../fakes/vendors/oracle-fusion.ts";
import { fakeSalesforce } from "../fakes/vendors/salesforce.ts";
import { fakeZendesk, ZENDESK_API_TOKEN } from "../fakes/vendors/zendesk.ts";

const FAKES = {
  salesforce: fakeSalesforce,
  hubspot: fakeHubSpot,
  "oracle-fusion": fakeOracleFusion,
  zendesk: fakeZendesk,
};

const inBrowser = (options) => ({ token_input: CLIENT, auth_options: { grant: "authorization_code", ...options } });
const byJwt = (options) => ({
  token_input: { client_id: CLIENT.client_id, private_key: PRIVATE_KEY },
  auth_options: options,
});

/** The fields of a connection for each way of signing in to each fake. The first of each needs no person. */
export const SIGN_INS = {
  salesforce: {
    client_credentials: { token_input: CLIENT },
    authorization_code: inBrowser(),
    jwt_bearer: byJwt({ subject: "ops@acme.example" }),
  },
  hubspot: { token: { token_input: { token: SERVICE_KEY } }, authorization_code: inBrowser() },
  "oracle-fusion": {
    jwt_bearer: byJwt({
      token_url: IDENTITY_DOMAIN,
      scopes: ORACLE_SCOPE,
      subject: "FIN.READER",
      key_id: "toolbooth-key",
    }),
    authorization_code: inBrowser({ token_url: IDENTITY_DOMAIN, scopes: `${ORACLE_SCOPE} offline_access` }),
    token: { token_input: ORACLE_USER },
  },
  zendesk: {
    client_credentials: { token_input: CLIENT },
    authorization_code: inBrowser(),
    token: { token_input: ZENDESK_API_TOKEN },
  },
};

/** One vendor's fake on a network of its own, and the fields of a connection that reaches it. */
export async function startVendor(provider, signIn = Object.keys(SIGN_INS[provider])[0]) {
  const network = await startFakeNetwork();
  const vendor = FAKES[provider](network);
  const fields = structuredClone({
    provider,
    base_url: vendor.host,
    ...network.settings,
    ...SIGN_INS[provider][signIn],
  });
  if (signIn === "authorization_code") fields.auth_options.callback_port = await freePort();
  return { network, vendor, fields };
}

/** Does what a browser does with a fake's sign-in page, and resolves to where that sends it back to. */
export async function visitSignInPage(network, url) {
  const agent = new TunnelAgent(network.settings.proxy_url);
  const [reply] = await once(https.get(url, { agent, ca: network.ca }), "response");
  reply.destroy();
  return reply.headers.location;
}
