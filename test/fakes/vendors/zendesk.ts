import { json } from "../api.ts";
import { bodyOf, route } from "../network.ts";
import { AuthorizationServer } from "./authorization-server.ts";

const HOST = "acme.zendesk.com";
export const STORAGE_HOST = "p23.zdusercontent.com";
export const ZENDESK_API_TOKEN = { username: "ops@acme.example", password: "zendesk-api-token-1" };
export const SIGNATURE = "signed-5ecret-7oken";
export const CSRF_TOKEN = "csrf-0123456789";

export function fakeZendesk(network) {
  const oauth = new AuthorizationServer({
    callbackStart: "http://127.0.0.1:",
    status: 201,
    lifetime: 1800,
    statesLifetime: ({ expires_in }) => expires_in !== undefined,
    rotates: true,
    refreshEndsAccess: true,
    refusalOf: ({ grant_type, scope }) =>
      grant_type !== "refresh_token" && !scope ? { error: "invalid_scope" } : null,
  });
  const chatOAuth = new AuthorizationServer({
    callbackStart: "http://127.0.0.1:",
    lifetime: 1800,
    rotates: true,
    refusalOf: (_, { headers }) => (/json/.test(headers["content-type"]) ? { error: "invalid_request" } : null),
  });
  const ticket = (id, status) => ({
    id,
    status,
    subject: `Ticket ${id}`,
    priority: "normal",
    updated_at: "2027-01-02T09:00:00Z",
    requester: "ann+eu@example.com",
    comments: [],
  });
  const tickets = [ticket(1, "open"), ticket(2, "pending"), ticket(3, "closed")];
  const [files, uploads] = [[], []];
  const vendor = { oauth, chatOAuth, tickets, uploads, host: HOST, busyFor: 0, attach };

  /** Adds a comment with a file to the first ticket. `serve` may answer for the storage host in its place. */
  function attach(bytes, { name = "scan.pdf", type = "application/pdf", serve } = {}) {
    const id = files.length + 1;
    const content_url = `https://${HOST}/attachments/token/tok${id}/?name=${encodeURIComponent(name)}`;
    const attachment = {
      id,
      file_name: name,
      content_url,
      content_type: type,
      size: bytes.length,
      malware_scan_result: "malware_not_found",
    };
    files.push({ attachment, bytes, serve });
    tickets[0].comments.push({ body: "See the file", attachments: [attachment] });
    return attachment;
  }

  const HEADERS = {
    "x-rate-limit": "700",
    "zendesk-ratelimit-tickets-index": "total=100; remaining=99; resets=41",
    "x-zendesk-user-id": "7",
    "set-cookie": "a=1",
  };
  const send = (response, body, status = 200) => json(response, body, status, HEADERS);
  const notFound = (response, error = "RecordNotFound") => send(response, { error, description: "Not found" }, 404);
  const invalid = (response, field, description) =>
    send(
      response,
      { error: "RecordInvalid", description: "Record validation errors", details: { [field]: [{ description }] } },
      422,
    );
  const shaped = ({ comments: _comments, requester: _requester, ...fields }) => fields;
  const withTicket = (answer) => (request, response, id) =>
    tickets[id - 1] ? answer(request, response, tickets[id - 1]) : notFound(response);

  const v2 = (rest) => new RegExp(`^/api/v2/${rest}(?:\\.json)?$`);
  const api = [
    ["GET", v2("tickets/(\\d+)"), withTicket((_, response, found) => send(response, { ticket: shaped(found) }))],
    [
      "PUT",
      v2("tickets/(\\d+)"),
      withTicket((request, response, found) => {
        if (found.status === "closed") return invalid(response, "status", "Status: closed prevents ticket update");
        const { comment } = bodyOf(request).ticket;
        found.comments.push({ public: true, ...comment, attachments: [] });
        return send(response, { ticket: shaped(found) });
      }),
    ],
    [
      "GET",
      v2("tickets/(\\d+)/comments"),
      withTicket(({ query }, response, { comments }) => {
        const from = Number(query.get("page[after]")?.slice(1) ?? 0);
        const end = from + Number(query.get("page[size]"));
        send(response, {
          comments: comments.slice(from, end),
          meta: { has_more: end < comments.length, after_cursor: `c${end}` },
        });
      }),
    ],
    [
      "GET",
      v2("search"),
      ({ query }, response) => {
        const [, quoted, bare] =
          /^type:ticket status<solved requester:(?:"([^"]*)"|(\S+))$/.exec(query.get("query")) ?? [];
        const results = tickets
          .filter(({ status, requester }) => status !== "closed" && requester === (quoted ?? bare))
          .map(shaped);
        send(response, { results, count: results.length, next_page: null });
      },
    ],
    [
      "GET",
      v2("attachments/(\\d+)"),
      (_, response, id) =>
        files[id - 1] ? send(response, { attachment: files[id - 1].attachment }) : notFound(response),
    ],
    [
      "GET",
      /^\/attachments\/token\/tok(\d+)\/$/,
      (_, response, id) => {
        const location = `https://${STORAGE_HOST}/attachment/1/tok${id}?token=${SIGNATURE}`;
        response.writeHead(302, { location, "content-type": "text/html" }).end(`<a href="${location}">redirected</a>`);
      },
    ],
    [
      "POST",
      v2("uploads"),
      ({ query, headers, bytes }, response) => {
        if (!query.get("filename")) return invalid(response, "base", "filename is required");
        const token = `upload-${uploads.push({ filename: query.get("filename"), type: headers["content-type"], bytes })}`;
        return send(response, { upload: { token, attachment: { size: bytes.length } } }, 201);
      },
    ],
    ["DELETE", v2("uploads/[\\w-]+"), (_, response) => response.writeHead(204).end()],
    [
      "GET",
      v2("organizations/1"),
      (_, response) =>
        send(response, { error: { title: "Forbidden", message: "You do not have access to this page." } }, 403),
    ],
    [
      "GET",
      v2("views/1"),
      (_, response) =>
        send(
          response,
          {
            errors: [
              { code: "InvalidPaginationParameter", title: "Invalid parameter", detail: "page[size] is too large" },
            ],
          },
          400,
        ),
    ],
    ["GET", v2("chat/chats"), (_, response) => send(response, { chats: [] })],
  ];

  const basic = `Basic ${btoa(`${ZENDESK_API_TOKEN.username}/token:${ZENDESK_API_TOKEN.password}`)}`;
  const isSignedIn = (request) => request.headers.authorization === basic || oauth.accepts(request);
  const open = [
    ["GET", /^\/oauth\/authorizations\/new$/, oauth.authorize],
    ["POST", /^\/oauth\/tokens$/, oauth.token],
    ["GET", /^\/oauth2\/chat\/authorizations\/new$/, chatOAuth.authorize],
    ["POST", /^\/oauth2\/chat\/token$/, chatOAuth.token],
    [
      "GET",
      v2("chat/agents/me"),
      (request, response) =>
        chatOAuth.accepts(request)
          ? send(response, { id: 5, email: "chat@acme.example" })
          : send(response, { error: "unauthorized" }, 401),
    ],
    [
      "GET",
      v2("users/me"),
      (request, response) => {
        const user = isSignedIn(request)
          ? { id: 7, name: "Ops", email: "ops@acme.example" }
          : { id: null, name: "Anonymous user", email: "invalid@example.com" };
        send(response, { user: { ...user, authenticity_token: CSRF_TOKEN } });
      },
    ],
  ];
  network.hosts[HOST] = (request, response) =>
    route(open, request, response, () => {
      if (!isSignedIn(request))
        return send(
          response,
          { error: "invalid_token", error_description: "The access token provided is expired." },
          401,
        );
      if (vendor.busyFor-- > 0)
        return response
          .writeHead(429, { "retry-after": "0", "content-type": "text/html" })
          .end("Number of allowed API requests per minute exceeded");
      return route(api, request, response, () => notFound(response, "InvalidEndpoint"));
    });
  network.hosts[STORAGE_HOST] = (request, response) => {
    const { attachment, bytes, serve } = files[/tok(\d+)/.exec(request.path)[1] - 1];
    const plainly = () =>
      response.writeHead(200, { "content-type": attachment.content_type, "content-length": bytes.length }).end(bytes);
    return serve ? serve(request, response, plainly) : plainly();
  };
  return vendor;
}
