import { randomUUID } from "node:crypto";
import { UnsecuredJWT } from "jose";
import { json } from "../api.ts";
import { route } from "../network.ts";
import { AuthorizationServer } from "./authorization-server.ts";

export const IDENTITY_DOMAIN = "idcs-1234.identity.oraclecloud.com";
export const ORACLE_SCOPE = "urn:opc:resource:faaas:fa:ABCDurn:opc:resource:consumer::all";
export const ORACLE_USER = { username: "FIN.READER", password: "oracle-pass-123" };

const CONDITION = String.raw`(\w+)='((?:[^']|'')*)'`;

const RECORDS = {
  invoices: [
    {
      InvoiceId: JSON.rawJSON("9007199254740993"),
      InvoiceNumber: "A-1 50%",
      Supplier: "O'Neil & Sons",
      InvoiceAmount: 120.5,
      InvoiceCurrency: "USD",
      ValidationStatus: "Validated",
      ApprovalStatus: "Approved",
      PaidStatus: "Unpaid",
    },
  ],
  purchaseOrders: Array.from({ length: 30 }, (_, index) => ({
    OrderNumber: `US${100 + index}`,
    Supplier: "O'Neil & Sons",
    StatusCode: "OPEN",
    Status: "Open",
    Total: 10,
    CurrencyCode: "USD",
  })),
  receivablesCustomerAccountActivities: [
    { AccountNumber: "1004", CustomerName: "Acme", TotalOpenReceivablesForAccount: 990 },
  ],
  inventoryOnhandBalances: [
    { OrganizationCode: "M1", ItemNumber: "AS100", SubinventoryCode: "Stores", PrimaryQuantity: 7 },
  ],
  opportunities: [{ OptyNumber: "CDRM_1", Name: "Renewal", SalesStage: "Close", Revenue: 5000, StatusCode: "OPEN" }],
};

export function fakeOracleFusion(network) {
  const oauth = new AuthorizationServer({
    callbackStart: "http://127.0.0.1:",
    lifetime: 3600,
    rotates: true,
    wantsBasic: true,
    offlineScope: "offline_access",
    audience: "https://identity.oraclecloud.com/",
    keyId: "toolbooth-key",
    newToken: (subject = "FIN.READER") => new UnsecuredJWT({ sub: subject, jti: randomUUID() }).encode(),
    refusalOf: ({ grant_type, scope }) =>
      grant_type.endsWith("jwt-bearer") && scope !== ORACLE_SCOPE ? { error: "invalid_scope" } : null,
  });
  const vendor = { oauth, host: "abcd.fa.us2.oraclecloud.com", busyFor: 0, lacksRole: false };

  const send = (response, kind, body, status = 200) =>
    json(response, body, status, {
      "content-type": `application/vnd.oracle.adf.${kind}+json`,
      "x-oracle-dms-ecid": "ecid-1",
    });
  const fail = ({ headers }, response, status, detail) =>
    headers["rest-framework-version"] >= 4 && headers.accept.includes("adf.error")
      ? send(
          response,
          "error",
          { title: "Bad Request", status: `${status}`, "o:errorDetails": [{ detail, "o:errorCode": "27021" }] },
          status,
        )
      : response.writeHead(status, { "content-type": "text/plain" }).end("See the log.");
  const shaped = (record, query) => ({
    ...Object.fromEntries(
      (query.get("fields")?.split(",") ?? Object.keys(record)).map((field) => [field, record[field]]),
    ),
    links: query.get("onlyData") === "true" ? undefined : [{ rel: "self", href: `https://${vendor.host}:443/` }],
  });
  const list = (request, response, resource) => {
    const { query, headers } = request;
    const q = query.get("q") ?? "";
    const isReadable =
      q === "" ||
      (headers["rest-framework-version"] >= 2 && new RegExp(`^${CONDITION}(?: and ${CONDITION})*$`).test(q));
    if (!isReadable) return fail(request, response, 400, `URL request parameter q with value ${q} is not valid.`);
    const conditions = [
      ...Array.from(q.matchAll(new RegExp(CONDITION, "g")), ([, field, text]) => [field, text.replaceAll("''", "'")]),
      ...(query
        .get("finder")
        ?.split(";")[1]
        .split(",")
        .map((pair) => pair.split("=")) ?? []),
    ];
    const found = RECORDS[resource].filter((record) => conditions.every(([field, value]) => record[field] === value));
    const [offset, limit] = [Number(query.get("offset") ?? 0), Number(query.get("limit") ?? 25)];
    const items = found.slice(offset, offset + limit).map((record) => shaped(record, query));
    return send(response, "resourcecollection", {
      items,
      count: items.length,
      hasMore: offset + limit < found.length,
      limit,
      offset,
    });
  };

  const api = [
    ["GET", /^\/fscmRestApi\/resources\/11\.13\.18\.05\/(\w+)$/, list],
    [
      "GET",
      /^\/crmRestApi\/resources\/11\.13\.18\.05\/opportunities\/CDRM_1$/,
      ({ query }, response) => send(response, "resourceitem", shaped(RECORDS.opportunities[0], query)),
    ],
  ];
  const signIn = [
    ["GET", /^\/oauth2\/v1\/authorize$/, oauth.authorize],
    ["POST", /^\/oauth2\/v1\/token$/, oauth.token],
  ];
  const basic = `Basic ${btoa(`${ORACLE_USER.username}:${ORACLE_USER.password}`)}`;
  network.hosts[IDENTITY_DOMAIN] = (request, response) =>
    route(signIn, request, response, () => response.writeHead(404).end());
  network.hosts[vendor.host] = (request, response) => {
    if (request.headers.authorization !== basic && !oauth.accepts(request)) return response.writeHead(401).end();
    if (vendor.lacksRole) return response.writeHead(403).end();
    if (vendor.busyFor-- > 0)
      return response
        .writeHead(503, { "content-type": "text/html" })
        .end("<html><title>Service Unavailable</title></html>");
    return route(api, request, response, () => response.writeHead(404).end());
  };
  return vendor;
}
