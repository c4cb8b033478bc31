import { json } from "../api.ts";
import { bodyOf, route } from "../network.ts";
import { AuthorizationServer } from "./authorization-server.ts";

export const SERVICE_KEY = "pat-na1-00000000-test-only";

export function fakeHubSpot(network) {
  const oauth = new AuthorizationServer({
    callbackStart: "http://localhost:",
    lifetime: 1800,
    deadGrant: { status: "BAD_REFRESH_TOKEN", message: "missing or unknown refresh token" },
    reply: { token_use: "access_token", hub_id: 4812, scopes: ["oauth"] },
  });
  const records = {
    contacts: [
      {
        id: "101",
        properties: {
          email: "ann+eu@example.com",
          firstname: "Ann",
          lastname: "Lee",
          company: "Acme",
          lifecyclestage: "customer",
        },
      },
    ],
    "0-3": [
      {
        id: "201",
        properties: {
          dealname: "Renewal",
          amount: "1200",
          dealstage: "contractsent",
          closedate: "2027-03-01T00:00:00Z",
        },
      },
    ],
    tickets: [{ id: "301", properties: { hs_ticket_priority: "LOW" } }],
    notes: [],
  };
  // The first is past 2^53, as an int64 may be.
  const ticketIds = ["9007199254740993", ...Array.from({ length: 24 }, (_, index) => `${301 + index}`)];
  const vendor = { oauth, records, host: "api.hubapi.com", busyFor: 0, lacksScope: false };

  const HEADERS = { "x-hubspot-ratelimit-remaining": "99", "x-hubspot-correlation-id": "c0ffee", "set-cookie": "a=1" };
  const fail = (response, status, fields) =>
    json(response, { status: "error", correlationId: "c0ffee", ...fields }, status);
  const shaped = ({ id, properties }, names) => ({
    id,
    properties: Object.fromEntries(names.map((name) => [name, properties[name] ?? null])),
    archived: false,
  });
  const withRecord = (answer) => (request, response, type, id) => {
    const byEmail = request.query.get("idProperty") === "email";
    const record = records[type]?.find((each) => (byEmail ? each.properties.email : each.id) === id);
    return record
      ? answer(request, response, record)
      : fail(response, 404, { category: "OBJECT_NOT_FOUND", message: "Object not found." });
  };

  const objects = (rest) => new RegExp(`^/crm/(?:objects/\\d{4}-\\d\\d|v3/objects)/${rest}$`);
  const api = [
    [
      "GET",
      /^\/account-info\/2026-09\/details$/,
      (_, response) => json(response, { portalId: 4812, accountType: "DEVELOPER_TEST" }),
    ],
    [
      "POST",
      objects("contacts/search"),
      (request, response) => {
        const { filterGroups, properties, limit } = bodyOf(request);
        const fits = (record) =>
          filterGroups.some(({ filters }) =>
            filters.every(
              ({ propertyName, operator, value }) => operator === "EQ" && record.properties[propertyName] === value,
            ),
          );
        const results = records.contacts
          .filter(fits)
          .slice(0, limit)
          .map((record) => shaped(record, properties));
        json(response, { total: results.length, results });
      },
    ],
    [
      "GET",
      objects("contacts/101/associations/tickets"),
      ({ query, url }, response) => {
        const from = Number(query.get("after") ?? 0);
        const after = from + Number(query.get("limit") ?? 10);
        const results = ticketIds.slice(from, after).map((id) => ({ toObjectId: JSON.rawJSON(id) }));
        json(
          response,
          {
            results,
            paging:
              after < ticketIds.length
                ? { next: { after: `${after}`, link: `${url.origin}${url.pathname}?after=${after}` } }
                : undefined,
          },
          200,
          HEADERS,
        );
      },
    ],
    [
      "GET",
      objects("([\\w-]+)/([^/]+)"),
      withRecord(({ query }, response, record) =>
        json(
          response,
          shaped(
            record,
            query.getAll("properties").flatMap((list) => list.split(",")),
          ),
          200,
          HEADERS,
        ),
      ),
    ],
    [
      "PATCH",
      objects("(tickets)/(\\d+)"),
      withRecord((request, response, record) => {
        const { properties } = bodyOf(request);
        if (!["LOW", "MEDIUM", "HIGH", "URGENT"].includes(properties.hs_ticket_priority)) {
          const errors = [{ message: "not one of the allowed options", code: "INVALID_OPTION" }];
          return fail(response, 400, {
            category: "VALIDATION_ERROR",
            message: "Property values were not valid",
            errors,
          });
        }
        Object.assign(record.properties, properties);
        return json(response, record, 200, HEADERS);
      }),
    ],
    ["DELETE", objects("(tickets)/(\\d+)"), withRecord((_, response) => response.writeHead(204).end())],
    [
      "POST",
      objects("notes"),
      (request, response) => json(response, { id: `${400 + records.notes.push(bodyOf(request))}` }, 201, HEADERS),
    ],
  ];
  network.hosts["app.hubspot.com"] = oauth.authorize;
  network.hosts[vendor.host] = (request, response) =>
    route([["POST", /^\/oauth\/2026-09\/token$/, oauth.token]], request, response, () => {
      if (request.headers.authorization !== `Bearer ${SERVICE_KEY}` && !oauth.accepts(request)) {
        return fail(response, 401, {
          category: "EXPIRED_AUTHENTICATION",
          message: "The OAuth token used to make this call expired.",
        });
      }
      if (vendor.lacksScope)
        return fail(response, 403, {
          category: "MISSING_SCOPES",
          message: "This app hasn't been granted all required scopes.",
        });
      if (vendor.busyFor-- > 0)
        return fail(response, 429, {
          errorType: "RATE_LIMIT",
          policyName: "TEN_SECONDLY_ROLLING",
          message: "You have reached your limit.",
        });
      return route(api, request, response, () =>
        response.writeHead(404, { "content-type": "text/html" }).end("<html><title>Error 404</title></html>"),
      );
    });
  return vendor;
}
