import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { connectionInputSchema, settingsFrom } from "../../main/connections/connection.ts";
import { policyFor } from "../../main/connections/own-policy.ts";
import { redirectTarget } from "../../main/egress/download.ts";
import { Masker } from "../../main/egress/masking.ts";
import { NO_CREDENTIAL } from "../../main/egress/policy.ts";
import { checkRequest } from "../../main/egress/request.ts";
import { providerOf } from "../../main/providers/providers.ts";
import { REFUSED_PATHS, spellingsOf } from "../support/refused-paths.ts";

const HOSTS = {
  salesforce: "acme",
  hubspot: "",
  "oracle-fusion": "abcd.fa.us2",
  zendesk: "acme",
  custom: "api.example/v1",
};

function destinationOf(provider, policy) {
  const input = { provider, account_alias: "A", base_url: HOSTS[provider], token_input: { token: "t" }, policy };
  const settings = settingsFrom(connectionInputSchema.parse(input));
  return {
    baseUrl: new URL(settings.base_url),
    policy: policyFor(providerOf(settings), settings.policy),
    credential: NO_CREDENTIAL,
  };
}

/** "read", "write", or the refusal's message. */
function verdict(destination, request, options) {
  const [method, path] = request.split(/ (.*)/s);
  try {
    return checkRequest({ method, path, ...options }, destination).effect;
  } catch (error) {
    if (error.failure !== "refused") throw error;
    return error.message;
  }
}

const SF = "/services/data/v68.0";
const FSCM = "/fscmRestApi/resources/11.13.18.05";

test.each([
  ["salesforce", `GET ${SF}/query/`, "read"],
  ["salesforce", `GET ${SF}/query/01g-2000`, "read"],
  ["salesforce", `GET ${SF}/limits.json`, "read"],
  ["salesforce", `POST ${SF}/parameterizedSearch`, "read"],
  ["salesforce", `POST ${SF}/composite/sobjects/Account`, "read"],
  ["salesforce", `POST ${SF}/composite/sobjects`, "write"],
  ["salesforce", `POST ${SF}/composite/sobjects/.json`, "write"],
  ["salesforce", `GET ${SF}/sobjects/Contact/Email__c/password.reset%40x.com`, "read"],
  ["salesforce", `DELETE ${SF}/sobjects/Case/1`, "write"],
  ["salesforce", `PUT ${SF}/sobjects/Case/1`, "allows only GET, POST, PATCH, DELETE there"],
  ["salesforce", `POST ${SF}/actions/custom/flow/x`, "does not list that path"],
  ["salesforce", "GET /services/apexrest/orders", "does not list that path"],
  ["salesforce", `GET ${SF}/queryAllx`, "does not list that path"],
  ["salesforce", `GET ${SF}/sobjects/Case%2F1`, "encoded slash"],
  ["salesforce", `GET ${SF}/sobjects/Case%252f1`, "encoded slash"],
  ["salesforce", `GET ${SF}/sobjects/Case;x=1`, '";"'],
  ["hubspot", "POST /crm/objects/2026-09/contacts/search", "read"],
  ["hubspot", "POST /crm/objects/2027-03/0-3/batch/read", "read"],
  ["hubspot", "POST /crm/v4/associations/contacts/deals/batch/read", "read"],
  ["hubspot", "POST /crm/lists/2026-09/records/memberships/batch/read", "read"],
  ["hubspot", "POST /crm/v3/lists/records/memberships/batch/read", "read"],
  ["hubspot", "POST /crm/objects/2026-09/contacts/batch/archive", "write"],
  ["hubspot", "POST /crm/objects/2026-09/search", "write"],
  ["hubspot", "PATCH /crm/objects/2026-09/contacts/search", "write"],
  ["hubspot", "GET /crm/v3/objects/contacts/ann%2Beu%40example.com", "read"],
  ["hubspot", "GET /crm/properties/2026-09/contacts", "read"],
  ["hubspot", "POST /crm/v3/properties/contacts", "allows only GET there"],
  ["oracle-fusion", `GET ${FSCM}/invoices/1/child/invoiceLines/2/child/invoiceDistributions`, "read"],
  ["oracle-fusion", "GET /crmRestApi/resources/latest/accounts/describe", "read"],
  ["oracle-fusion", `GET ${FSCM}:9/salesOrdersForOrderHub/OPS:300`, "read"],
  ["oracle-fusion", `POST ${FSCM}/invoices`, "allows only GET, not POST"],
  ["oracle-fusion", `GET ${FSCM}/accounts`, "does not list that path"],
  ["oracle-fusion", `GET ${FSCM}/invoices/1/lov/BankAccountLOV`, "does not list that path"],
  ["zendesk", "GET /api/v2/tickets.json", "read"],
  ["zendesk", "GET /api/v2/search.json", "read"],
  ["zendesk", "GET /api/v2/chat/chats", "read"],
  ["zendesk", "PUT /api/v2/tickets/1.json", "write"],
  ["zendesk", "PATCH /api/v2/tickets/1", "not PATCH"],
  ["zendesk", "PUT /api/v2/users/1", "allows only GET there"],
  ["zendesk", "GET /attachments/token/t/", 'responseType "file"'],
])("%s: %s → %s", (provider, request, expected) => {
  expect(verdict(destinationOf(provider), request)).toContain(expected);
});

describe.each(Object.keys(REFUSED_PATHS))("%s", (provider) => {
  const [usual, wideOpen] = [destinationOf(provider), destinationOf(provider, { open: ["/**"] })];

  test.each(REFUSED_PATHS[provider])("refuses %s outright, even if every path is opened", (path) => {
    for (const spelling of spellingsOf(path)) {
      for (const method of ["GET", "POST"]) {
        expect(verdict(wideOpen, `${method} ${spelling}`)).toMatch(/policy refuses .*, because it /);
      }
    }
  });

  test("no mix of cases, encodings and endings gets a refused path through", async () => {
    const encoded = (text) =>
      fc
        .array(fc.nat(2), { minLength: text.length, maxLength: text.length })
        .map((layers) =>
          Array.from(text, (letter, index) =>
            letter === "/" || layers[index] === 0
              ? letter
              : `%${"25".repeat(layers[index] - 1)}${letter.charCodeAt(0).toString(16)}`,
          ).join(""),
        );
    const paths = fc
      .constantFrom(...REFUSED_PATHS[provider])
      .chain((path) => fc.mixedCase(fc.constant(path)))
      .chain(encoded);
    await fc.assert(
      fc.property(paths, fc.constantFrom("", "/", ".json", ".XML/", ";a", "%20", "%00x", "%3Fa"), (path, ending) => {
        expect(verdict(wideOpen, `GET ${path}${ending}`)).toContain("nothing was sent");
      }),
    );
  });

  test("takes no form, no unlisted header and no parameter that carries a token or a method", () => {
    const [path] = {
      salesforce: [`${SF}/sobjects/Case`],
      hubspot: ["/crm/v3/objects/notes"],
      "oracle-fusion": [`${FSCM}/invoices`],
      zendesk: ["/api/v2/tickets"],
    }[provider];
    expect(verdict(usual, `GET ${path}`)).toBe("read");
    for (const name of ["X-On-Behalf-Of", "upsert-mode", "X-HTTP-Method-Override", "Authorization", "Cookie", "Host"]) {
      expect(verdict(usual, `GET ${path}`, { headers: { [name]: "x" } })).toContain(`"${name}"`);
    }
    for (const key of ["_HttpMethod", "_METHOD", "access_token", "OAuth_Token", "hapikey"]) {
      expect(verdict(usual, `GET ${path}`, { params: { [key]: "x" } })).toContain(`"${key}"`);
    }
    const form = { headers: { "content-type": "application/x-www-form-urlencoded" }, data: { a: 1 } };
    expect(verdict(usual, `POST ${path}`, form)).toContain("nothing was sent");
    const asFile = verdict(usual, `GET ${path}`, { responseType: "file" });
    expect(asFile).toContain(provider === "zendesk" ? "read" : "moves no files");
  });
});

describe("a connection's own policy", () => {
  test.each([
    ["salesforce", { open: ["post /services/apexrest/orders/*"] }, "POST /services/apexrest/orders/1", "write"],
    [
      "salesforce",
      { open: ["POST /services/apexrest/orders/*"] },
      "GET /services/apexrest/orders/1",
      "only POST there",
    ],
    ["oracle-fusion", { open: ["/fscmRestApi/resources/*/taxRates/**"] }, `GET ${FSCM}/taxRates`, "read"],
    ["oracle-fusion", { open: ["/**"] }, `DELETE ${FSCM}/invoices/1`, "not DELETE"],
    ["zendesk", { refuse: ["/api/v2/tickets/destroy_many.json"] }, "DELETE /api/v2/tickets/destroy_many", "own list"],
    ["zendesk", { methods: ["get"] }, "PUT /api/v2/tickets/1", "allows only GET, not PUT"],
    ["zendesk", { paths: ["/api/v2/tickets/{id}"] }, "GET /api/v2/tickets/1.json", "read"],
    ["zendesk", { paths: ["/api/v2/tickets/*"] }, "GET /api/v2/users/1", "this connection's own policy"],
    ["zendesk", { paths: ["/**"] }, "GET /api/v2/brands", "Zendesk's policy does not list"],
    ["custom", { paths: ["GET, POST /invoices/*"] }, "POST /invoices/1", "write"],
    ["custom", { paths: ["/invoices/*"] }, "GET /invoices/1%2Frefund", "does not list"],
    ["custom", { paths: ["/projects/**"] }, "GET /projects/group%2Fname", "read"],
    ["custom", { refuse: ["/admin/**"] }, "GET /%41dmin;x/users", "own list of refused paths"],
    ["custom", { refuse: ["/a/keys"] }, "GET /a%2fkeys.json", "own list of refused paths"],
    ["custom", { reads: ["/*/search"] }, "POST /orders/search", "read"],
    ["custom", { reads: ["/*/search"] }, "POST /orders%2F1%2Fcancel%3F/search", "write"],
    ["custom", { reads: ["/*/search"] }, "POST /orders%3F/search", "write"],
  ])("%s with %j: %s → %s", (provider, policy, request, expected) => {
    expect(verdict(destinationOf(provider, policy), request)).toContain(expected);
  });
});

describe("a download's redirect", () => {
  const zendesk = destinationOf("zendesk");
  const follow = (location, destination = zendesk) =>
    redirectTarget({ from: destination.baseUrl, location, count: 1 }, destination, new Masker(["the-secret"])).href;

  test.each(["https://p1.zdusercontent.com/a?token=x", "https://acme.zendesk.com/attachments/b"])(
    "may lead to %s",
    (url) => {
      expect(follow(url)).toBe(url);
    },
  );

  test.each([
    ["https://evil.example/?token=x", "evil.example, which is not a storage host"],
    ["https://evilzdusercontent.com/", "not a storage host"],
    ["https://p1.zdusercontent.com.evil.example/", "not a storage host"],
    ["https://p1.zdusercontent.com:8443/", "not a storage host"],
    ["https://other.zendesk.com/attachments/b", "not a storage host"],
    ["http://acme.zendesk.com/attachments/b", "not a storage host"],
    ["http://169.254.169.254/", "not a storage host"],
    ["http://p1.zdusercontent.com/", "not on HTTPS"],
    ["https://me@p1.zdusercontent.com/", "cannot be used"],
    ["https://p1.zdusercontent.com/?t=the%2Dsecret", "shown the credential"],
    ["/access/unauthenticated?return_to=x", "such as a sign-in page"],
    ["/hc/en-us/signin", "such as a sign-in page"],
    ["/attachments/b?_method=DELETE", "does not allow"],
    [undefined, "cannot be used"],
  ])("may not lead to %s", (location, why) => {
    expect(() => follow(location)).toThrow(why);
    expect(() => follow(location)).not.toThrow("token=");
  });

  test("of a custom API leads only to the hosts that it names", () => {
    const custom = destinationOf("custom", { files: true, redirect_hosts: ["Files.example:8443", "cdn.example:443"] });
    expect(follow("https://files.example:8443/a", custom)).toBe("https://files.example:8443/a");
    expect(follow("https://cdn.example/a", custom)).toBe("https://cdn.example/a");
    expect(() => follow("/admin", custom)).toThrow("outside the connection's base URL");
    expect(() => follow("https://files.example/a", custom)).toThrow("not a storage host");
  });
});
