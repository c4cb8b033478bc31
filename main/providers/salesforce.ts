import {
  BASE_POLICY,
  type BuiltInProvider,
  errorFrom,
  textsAt,
  USUAL_REPLY_HEADERS,
  USUAL_REQUEST_HEADERS,
} from "./provider.ts";

const METHODS = ["GET", "POST", "PATCH", "DELETE"] as const;
const NEW_APP = "In Setup, open External Client App Manager, make a new app and enable OAuth.";
const CONSUMER = { "token_input.client_id": "Consumer key", "token_input.client_secret": "Consumer secret" };

export const SALESFORCE: BuiltInProvider = {
  id: "salesforce",
  title: "Salesforce",
  names: /^salesforce$/,
  vendorHosts: /(?:^|\.)(?:salesforce(?:-setup)?\.com|salesforce\.mil|force\.com|sfcrmproducts\.cn)$/,
  apiHosts: /^[a-z\d-]+\.(?:[a-z]+\.)?my\.(?:salesforce\.(?:com|mil)|sfcrmproducts\.cn)$/,
  apiHostFor: (pasted) =>
    pasted.includes(".")
      ? pasted.replace(/\.(?:lightning\.force|my\.salesforce-setup)\.com$/, ".my.salesforce.com")
      : `${pasted}${pasted.includes("--") ? ".sandbox" : ""}.my.salesforce.com`,
  address: {
    label: "My Domain",
    example: "acme.my.salesforce.com",
    hint: "Or paste any link from the org. A sandbox is acme--name.sandbox.my.salesforce.com.",
  },

  policy: {
    ...BASE_POLICY,
    owner: "Salesforce's",
    // PUT is only for Apex REST paths that a connection opens.
    methods: [...METHODS, "PUT"],
    placeholders: { version: /\/v\d{2,3}\.0/ },
    optionalEnding: ".json",
    isStrict: true,
    allowed: [
      {
        methods: METHODS,
        paths: [
          "/services/data/{version}/sobjects|query|queryAll|search|parameterizedSearch|limits/**",
          "/services/data/{version}/composite/sobjects|tree/**",
        ],
      },
    ],
    postsThatRead: ["/services/data/{version}/parameterizedSearch", "/services/data/{version}/composite/sobjects/*"],
    refused: [
      {
        paths: [
          "/services/data/*/composite",
          "/services/data/*/composite/batch|graph/**",
          "/services/data/*/connect/batch/**",
        ],
        because: "carries further requests in its body",
      },
      { paths: ["/services/data/*/tooling/**"], because: "can run any Apex" },
      { paths: ["/services/data/*/sobjects/**/password/**"], because: "sets or resets a password" },
      {
        paths: ["/services/oauth2|Soap/**", "/secur|id/**"],
        because: "mints tokens, registers clients or signs a browser in",
      },
      {
        paths: ["/services/data/*/named-credentials|apps|jobs|metadata|graphql/**", "/services/async/**"],
        because: "sets up credentials, works in bulk, or writes where no path rule can see",
      },
    ],
    requestHeaders: [
      ...USUAL_REQUEST_HEADERS,
      "sforce-query-options",
      "sforce-call-options",
      "sforce-auto-assign",
      "sforce-duplicate-rule-header",
      "if-match",
      "if-none-match",
      "if-modified-since",
      "if-unmodified-since",
    ],
    replyHeaders: [...USUAL_REPLY_HEADERS, "sforce-limit-info"],
    readError: (body) =>
      [body]
        .flat()
        .map(errorFrom("errorCode", "message", "fields"))
        .filter(Boolean)
        .join("; "),
  },

  signIn: [
    {
      auth_type: "oauth2",
      grant: "authorization_code",
      title: "OAuth: sign in with a browser",
      scopes: ["api", "refresh_token"],
      labels: CONSUMER,
      steps: [
        NEW_APP,
        "Give it the callback URL below, and the scopes api and refresh_token. Leave PKCE required.",
        "Copy its consumer key here, and its secret unless the app does without one.",
      ],
    },
    {
      auth_type: "oauth2",
      grant: "client_credentials",
      title: "OAuth: client credentials",
      labels: CONSUMER,
      steps: [
        NEW_APP,
        "Give it the scope api, and enable the client credentials flow.",
        "Under Policies, enable that flow too, and choose the Run As user. Tools can do no more than that user.",
      ],
    },
    {
      auth_type: "oauth2",
      grant: "jwt_bearer",
      title: "OAuth: JWT bearer",
      labels: { ...CONSUMER, "auth_options.subject": "Salesforce user name" },
      steps: [
        NEW_APP,
        "Give it the scopes api and refresh_token, enable the JWT bearer flow, and upload your key's certificate.",
        "Under Policies, pre-authorize admin-approved users, and add the user's profile or permission set.",
      ],
    },
    {
      auth_type: "bearer",
      title: "Access token (ends with its session)",
      labels: { "token_input.token": "Access token" },
    },
  ],
  oauth: {
    authorizePath: "/services/oauth2/authorize",
    tokenPath: "/services/oauth2/token",
    signInHosts: /^(?:login|test)\.salesforce\.com$/,
    callbackHost: "localhost",
    clientAuth: "body",
    jwt: {
      audienceFor: ({ host }) => `https://${/\.(?:sandbox|scratch)\./.test(host) ? "test" : "login"}.salesforce.com`,
    },
    originField: "instance_url",
  },

  test: {
    request: { path: "/services/data/v68.0/query", params: { q: "SELECT Id FROM User LIMIT 1" } },
    whoAmI: { path: "/services/oauth2/userinfo" },
    identify: (data) => textsAt(data, "preferred_username")[0],
    forbidden: "Signed in, but this user may not use the API, or the org is over its daily limit",
  },
};
