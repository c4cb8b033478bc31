import {
  BASE_POLICY,
  type BuiltInProvider,
  errorFrom,
  textsAt,
  USUAL_REPLY_HEADERS,
  USUAL_REQUEST_HEADERS,
} from "./provider.ts";

const METHODS = ["GET", "POST", "PATCH", "PUT", "DELETE"] as const;
const SCOPES = [
  "oauth",
  "crm.objects.contacts.read",
  "crm.objects.contacts.write",
  "crm.objects.deals.read",
  "tickets",
];

export const HUBSPOT: BuiltInProvider = {
  id: "hubspot",
  title: "HubSpot",
  names: /^hubspot$/,
  vendorHosts: /(?:^|\.)(?:hubapi|hubspot)\.com$/,
  apiHosts: /^api(?:-[a-z]{2}\d)?\.hubapi\.com$/,
  apiHostFor: (pasted) => (pasted === "" || /(?:^|\.)hubspot\.com$/.test(pasted) ? "api.hubapi.com" : pasted),
  address: {
    label: "API host (optional)",
    example: "api.hubapi.com",
    hint: "It is the same for every account, those in the EU too.",
  },

  policy: {
    ...BASE_POLICY,
    owner: "HubSpot's",
    methods: METHODS,
    placeholders: { date: /\/\d{4}-\d{2}/ },
    isStrict: true,
    allowed: [
      {
        methods: METHODS,
        paths: ["/crm/objects|associations|lists/{date}/**", "/crm/v3|v4/objects|associations|lists/**"],
      },
      {
        methods: ["GET"],
        paths: ["/crm/owners|pipelines|properties/{date}/**", "/crm/v3|v4/owners|pipelines|properties/**"],
      },
    ],
    postsThatRead: [
      "/crm/objects/{date}/*/search",
      "/crm/objects/{date}/*/batch/read",
      "/crm/associations/{date}/*/*/batch/read",
      "/crm/lists/{date}/search",
      "/crm/lists/{date}/records/memberships/batch/read",
      "/crm/v3/objects/*/search",
      "/crm/v3/objects/*/batch/read",
      "/crm/v3|v4/associations/*/*/batch/read",
      "/crm/v3/lists/search",
      "/crm/v3/lists/records/memberships/batch/read",
    ],
    refused: [
      { paths: ["/oauth/**"], because: "mints, inspects and revokes tokens" },
      {
        paths: ["/marketing/**/smtp-tokens/**", "/visitor-identification/**"],
        because: "creates SMTP credentials or visitor tokens",
      },
      {
        paths: ["/files/**/signed-url/**", "/crm/exports/**", "/crm/v3/exports/**"],
        because: "gives signed download links or bulk exports",
      },
      {
        paths: [
          "/settings|webhooks|app-webhooks|automation|localdevauth/**",
          "/crm/extensions/**",
          "/crm/v3/extensions/**",
        ],
        because: "administers the account, or makes HubSpot call other hosts",
      },
      { paths: ["/**/gdpr-delete"], because: "erases a record for good" },
    ],
    requestHeaders: USUAL_REQUEST_HEADERS,
    replyHeaders: [...USUAL_REPLY_HEADERS, "x-hubspot-ratelimit-*", "x-hubspot-correlation-id"],
    readError: errorFrom("category", "policyName", "message", "errors.message", "errors.context.*"),
  },

  signIn: [
    {
      auth_type: "bearer",
      title: "Service Key or private app token",
      labels: { "token_input.token": "Key or token" },
      steps: [
        "In HubSpot, open Settings → Integrations → Service Keys, and make a key.",
        `Give it only the scopes that your tools need. The starter tools need ${SCOPES.slice(1).join(", ")}.`,
      ],
    },
    {
      auth_type: "oauth2",
      grant: "authorization_code",
      title: "OAuth: sign in with a browser",
      scopes: SCOPES,
      steps: [
        "In your developer account, make an app that uses OAuth.",
        "Give it the callback URL below as a redirect URL, and the same scopes as here.",
        "Copy its client ID and client secret here.",
      ],
    },
    {
      auth_type: "oauth2",
      grant: "client_credentials",
      title: "OAuth: client credentials",
      steps: ["HubSpot lists this grant, but its tokens may not reach CRM data. Test the connection before you save."],
    },
  ],
  oauth: {
    authorizePath: "https://app.hubspot.com/oauth/authorize",
    tokenPath: "/oauth/2026-09/token",
    callbackHost: "localhost",
    clientAuth: "body",
  },

  test: {
    request: { path: "/account-info/2026-09/details" },
    identify: (data) => {
      const [id, type = "standard"] = [...textsAt(data, "portalId"), ...textsAt(data, "accountType")];
      return id && `account ${id} (${type.toLowerCase().replaceAll("_", " ")})`;
    },
    forbidden: "The token is good, but it lacks the scope to read the account's details",
  },
};
