import { json } from "../api.ts";
import { bodyOf, route } from "../network.ts";
import { AuthorizationServer } from "./authorization-server.ts";

const HOST = "acme.my.salesforce.com";
const PAGE_SIZE = 200;
const ESCAPES = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", "'": "'", '"': '"', "\\": "\\" };
const CONDITION = String.raw`(\w+) = ('(?:[^'\\]|\\[nrtbf'"\\])*'|true|false)`;
const SOQL = new RegExp(
  String.raw`^SELECT ([\w, ]+) FROM (\w+)(?:\s+WHERE (${CONDITION}(?: AND ${CONDITION})*))?(?: ORDER BY \w+)?(?: LIMIT (?<limit>\d+))?$`,
);

export function fakeSalesforce(network) {
  const oauth = new AuthorizationServer({
    callbackStart: "http://localhost:",
    lifetime: 7200,
    statesLifetime: () => false,
    offlineScope: "refresh_token",
    audience: "https://login.salesforce.com",
    deadGrant: { error: "invalid_grant", error_description: "expired access/refresh token" },
    reply: { instance_url: `https://${HOST}`, issued_at: "1798884000000", scope: "api" },
    refusalOf: ({ grant_type, scope }, { host }) => {
      if (grant_type !== "client_credentials") return null;
      if (host !== HOST) return { error: "invalid_grant", error_description: "request not supported on this domain" };
      return scope ? { error: "invalid_request", error_description: "scope parameter not supported" } : null;
    },
  });
  const records = {
    User: [{ Id: "005000000000001AAA" }],
    Contact: [
      {
        Id: "003000000000001AAA",
        Name: "Ann D'Arcy",
        LastName: "D'Arcy",
        Title: "Buyer",
        AccountId: "001000000000001AAA",
        Email: "ann.d'arcy+eu@example.com",
      },
      { Id: "003000000000002AAA", Name: "Bo", LastName: "a\\", Title: null, AccountId: null, Email: "bo@example.com" },
    ],
    Case: [{ Id: "500000000000001AAA", CaseNumber: "00001026", Subject: "Late order", Status: "New", Priority: "Low" }],
    Opportunity: Array.from({ length: 450 }, (_, index) => ({
      Name: `Deal ${index}`,
      StageName: "Prospecting",
      Amount: 100,
      CloseDate: "2027-03-01",
      AccountId: "001000000000001AAA",
      IsClosed: index >= 2,
    })),
    CaseComment: [],
  };
  const vendor = { oauth, records, host: HOST, isOverLimit: false };
  const cursors = [];

  const HEADERS = {
    "content-type": "application/json;charset=UTF-8",
    "sforce-limit-info": "api-usage=18/100000",
    "set-cookie": "BrowserId=1",
  };
  const send = (response, body, status = 200) => json(response, body, status, HEADERS);
  const fail = (response, status, errorCode, message, fields) =>
    send(response, [{ message, errorCode, fields }], status);
  const notFound = (response) => fail(response, 404, "NOT_FOUND", "The requested resource does not exist");
  const shaped = (type, record, fields) => ({
    attributes: { type, url: `/services/data/v68.0/sobjects/${type}/${record.Id}` },
    ...Object.fromEntries(fields.split(/, ?/).map((field) => [field, record[field]])),
  });
  const sendPage = (response, cursor, from) => {
    const [all, next] = [cursors[cursor], from + PAGE_SIZE];
    const nextRecordsUrl = next < all.length ? `/services/data/v68.0/query/01g${cursor}-${next}` : undefined;
    send(response, { totalSize: all.length, done: !nextRecordsUrl, nextRecordsUrl, records: all.slice(from, next) });
  };
  const runQuery = ({ query }, response) => {
    const match = SOQL.exec(query.get("q"));
    if (!match) return fail(response, 400, "MALFORMED_QUERY", `unexpected token in ${query.get("q")}`);
    const [, fields, type, where = ""] = match;
    const valueOf = (literal) =>
      literal[0] === "'"
        ? literal.slice(1, -1).replaceAll(/\\(.)/g, (_, letter) => ESCAPES[letter])
        : literal === "true";
    const conditions = [...where.matchAll(new RegExp(CONDITION, "g"))];
    const found = records[type].filter((record) =>
      conditions.every(([, field, literal]) => record[field] === valueOf(literal)),
    );
    return sendPage(
      response,
      cursors.push(found.slice(0, match.groups.limit).map((record) => shaped(type, record, fields))) - 1,
      0,
    );
  };
  const withRecord = (answer) => (request, response, type, id) => {
    const record = records[type]?.find(({ Id }) => Id.startsWith(id));
    return record ? answer(request, response, type, record) : notFound(response);
  };

  const data = (rest) => new RegExp(`^/services/data/v\\d\\d\\.0/${rest}/?$`);
  const api = [
    [
      "GET",
      /^\/services\/oauth2\/userinfo$/,
      (_, response) => send(response, { preferred_username: "ops@acme.example" }),
    ],
    ["GET", data("query"), runQuery],
    ["GET", data("query/01g(\\d+)-(\\d+)"), (_, response, cursor, from) => sendPage(response, cursor, Number(from))],
    [
      "GET",
      data("sobjects/Contact/Shared__c/\\w+"),
      (_, response) =>
        send(
          response,
          records.Contact.map(({ Id }) => `/sobjects/Contact/${Id}`),
          300,
        ),
    ],
    [
      "GET",
      data("sobjects/(\\w+)/(\\w+)"),
      withRecord(({ query }, response, type, record) =>
        send(response, shaped(type, record, query.get("fields") ?? "Id")),
      ),
    ],
    [
      "PATCH",
      data("sobjects/(\\w+)/(\\w+)"),
      withRecord((request, response, _, record) => {
        Object.assign(record, bodyOf(request));
        response.writeHead(204).end();
      }),
    ],
    [
      "POST",
      data("sobjects/CaseComment"),
      (request, response) => {
        if (!bodyOf(request).ParentId)
          return fail(response, 400, "REQUIRED_FIELD_MISSING", "Required fields are missing", ["ParentId"]);
        return send(
          response,
          { id: `00a00000000000${records.CaseComment.push(bodyOf(request))}AAA`, success: true, errors: [] },
          201,
        );
      },
    ],
    ["POST", /^\/services\/apexrest\/orders$/, (_, response) => send(response, { placed: true })],
  ];
  const signIn = [
    ["GET", /^\/services\/oauth2\/authorize$/, oauth.authorize],
    ["POST", /^\/services\/oauth2\/token$/, oauth.token],
  ];
  network.hosts["login.salesforce.com"] = (request, response) =>
    route(signIn, request, response, () => notFound(response));
  network.hosts[HOST] = (request, response) =>
    route(signIn, request, response, () => {
      if (!oauth.accepts(request)) return fail(response, 401, "INVALID_SESSION_ID", "Session expired or invalid");
      if (vendor.isOverLimit) return fail(response, 403, "REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.");
      return route(api, request, response, () => notFound(response));
    });
  return vendor;
}
