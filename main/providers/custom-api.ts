import { METHODS } from "../egress/policy.ts";
import { isJsonObject } from "../support/json.ts";
import { BASE_POLICY, type Provider, textsAt, USUAL_REPLY_HEADERS } from "./provider.ts";

/** Any API that has no policy of its own: every method under the base URL, of which GET and HEAD read. */
export const CUSTOM_API: Provider = {
  id: "custom",
  title: "Custom API",
  address: {
    label: "Base URL",
    example: "https://api.example.com/v1",
    hint: "Tools can reach nothing outside it, and the credential goes nowhere else.",
  },

  policy: {
    ...BASE_POLICY,
    owner: "this connection's",
    methods: METHODS,
    allowed: null,
    refused: [],
    isStrict: false,
    requestHeaders: null,
    replyHeaders: [
      ...USUAL_REPLY_HEADERS,
      "content-range",
      "date",
      "link",
      "location",
      "ratelimit-limit",
      "ratelimit-remaining",
      "ratelimit-reset",
      "x-ratelimit-limit",
      "x-ratelimit-remaining",
      "x-ratelimit-reset",
      "x-request-id",
      "x-total-count",
    ],
  },

  signIn: [
    { auth_type: "bearer", title: "Bearer token" },
    { auth_type: "api_key", title: "API key" },
    { auth_type: "basic_auth", title: "User name and password" },
    {
      auth_type: "oauth2",
      grant: "authorization_code",
      title: "OAuth: sign in with a browser",
      steps: ["Register an OAuth client with the API, and give it the callback URL below as its redirect URI."],
    },
    { auth_type: "oauth2", grant: "client_credentials", title: "OAuth: client credentials" },
    { auth_type: "oauth2", grant: "jwt_bearer", title: "OAuth: JWT bearer" },
    { auth_type: "custom", title: "Custom headers or parameters" },
    { auth_type: "none", title: "None" },
  ],

  test: {
    // There is no agreed "who am I", but replies that describe one account mostly use these fields.
    identify: (data, account) => {
      if (!isJsonObject(data)) return account;
      const described = [data.user, data.data].find(isJsonObject) ?? data;
      return ["email", "login", "username"].flatMap((field) => textsAt(described, field))[0] ?? account;
    },
    forbidden: "This account may not read that path",
  },
};
