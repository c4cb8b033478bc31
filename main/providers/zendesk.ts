import {
  BASE_POLICY,
  type BuiltInProvider,
  errorFrom,
  textsAt,
  USUAL_REPLY_HEADERS,
  USUAL_REQUEST_HEADERS,
} from "./provider.ts";

const METHODS = ["GET", "POST", "PUT", "DELETE"] as const;
const NEW_CLIENT = "In Admin Center, open Apps and integrations → APIs → OAuth clients, and add a client.";
const CLIENT = { "token_input.client_id": "Identifier", "token_input.client_secret": "Secret" };
const DAY_SECONDS = 86_400;

export const ZENDESK: BuiltInProvider = {
  id: "zendesk",
  title: "Zendesk",
  names: /^zendesk(?:chat|support)?$/,
  vendorHosts: /(?:^|\.)(?:zendesk|zopim)\.com$/,
  apiHosts: /^(?!www\.)[a-z\d-]+\.zendesk\.com$/,
  apiHostFor: (pasted) => (pasted.includes(".") ? pasted : `${pasted}.zendesk.com`),
  address: { label: "Subdomain", example: "acme.zendesk.com", hint: "Or paste any link from Zendesk." },

  policy: {
    ...BASE_POLICY,
    owner: "Zendesk's",
    methods: METHODS,
    optionalEnding: ".json",
    isStrict: true,
    allowed: [
      { methods: METHODS, paths: ["/api/v2/tickets|uploads|attachments|organizations|chat/**"] },
      {
        methods: ["GET"],
        paths: [
          "/api/v2/search|users|groups|views|macros|ticket_fields|ticket_forms|job_statuses/**",
          "/api/v2/help_center/articles/**",
        ],
      },
    ],
    refused: [
      {
        paths: ["/oauth|oauth2/**", "/api/v2/oauth/**", "/api/v2/chat/oauth/**"],
        because: "creates tokens and client secrets",
      },
      {
        paths: ["/api/v2/sessions/**", "/api/v2/users/*/sessions|session|logout/**", "/api/v2/users/logout_many/**"],
        because: "reveals, renews or ends sign-ins",
      },
      { paths: ["/api/v2/users|end_users/*/password|identities/**"], because: "can take over an account" },
      {
        paths: [
          "/api/v2/targets|target_failures|webhooks|triggers|automations|apps/**",
          "/api/v2/chat/triggers|webhooks/**",
        ],
        because: "holds secrets, or makes Zendesk call other hosts",
      },
      {
        paths: [
          "/api/v2/api_tokens/**",
          "/api/v2/help_center/integration/**",
          "/access|auth|proxy/**",
          "/api/services/**",
        ],
        because: "is for tokens, signing in or relaying requests",
      },
    ],
    requestHeaders: [...USUAL_REQUEST_HEADERS, "idempotency-key"],
    replyHeaders: [
      ...USUAL_REPLY_HEADERS,
      "x-rate-limit",
      "x-rate-limit-remaining",
      "ratelimit-*",
      "zendesk-ratelimit-*",
      "x-zendesk-request-id",
    ],
    hiddenFields: ["authenticity_token"],
    readError: errorFrom(
      "error",
      "description",
      "error_description",
      "error.title",
      "error.message",
      "errors.title",
      "errors.detail",
      "details.*.description",
    ),
    files: { storageHosts: ["*.zdusercontent.com"], filePaths: ["/attachments/**"] },
  },

  signIn: [
    {
      auth_type: "oauth2",
      grant: "authorization_code",
      title: "OAuth: sign in with a browser",
      scopes: ["read", "write"],
      labels: CLIENT,
      steps: [
        NEW_CLIENT,
        "Give it the callback URL below as its redirect URL.",
        "Copy its identifier here, and its secret if you made it confidential.",
      ],
    },
    {
      auth_type: "oauth2",
      grant: "client_credentials",
      title: "OAuth: client credentials",
      scopes: ["read", "write"],
      labels: CLIENT,
      steps: [NEW_CLIENT, "Make it confidential, and copy its identifier and secret here. Tools act as its owner."],
    },
    {
      auth_type: "basic_auth",
      title: "API token (ends 30 April 2027)",
      labels: { "token_input.username": "Email address", "token_input.password": "API token" },
      steps: ["Zendesk makes no new API tokens, and every one stops working on 30 April 2027. Move to OAuth by then."],
    },
    { auth_type: "bearer", title: "OAuth access token (expires)", labels: { "token_input.token": "Access token" } },
  ],
  oauth: {
    authorizePath: "/oauth/authorizations/new",
    tokenPath: "/oauth/tokens",
    callbackHost: "127.0.0.1",
    clientAuth: "body",
    // Unless it is asked for a lifetime, Zendesk does not say when a token ends.
    jsonFields: { expires_in: 3600, refresh_token_expires_in: 90 * DAY_SECONDS },
  },
  tidyUsername: (username) => (username.endsWith("/token") ? username : `${username}/token`),

  test: {
    request: { path: "/api/v2/users/me" },
    // It answers callers that it does not know with 200 and an anonymous user.
    identify: (data) => {
      const [id] = textsAt(data, "user.id");
      return id === undefined ? null : (textsAt(data, "user.email")[0] ?? `user ${id}`);
    },
    forbidden: "Signed in, but the token lacks the scope read. Check the spelling of the scopes",
  },
  otherApiTest: {
    request: { path: "/api/v2/chat/agents/me" },
    identify: (data) => textsAt(data, "email").map((email) => `${email} (Chat only)`)[0] ?? null,
  },
};
