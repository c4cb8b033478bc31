import { createServer, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { closeServer, listenOnLoopback, loopbackOrigin } from "../support/loopback.ts";
import { newToken } from "../support/tokens.ts";

export interface HelpDesk {
  url: string;
  token: string;
  close(): Promise<void>;
}

interface Ticket {
  id: string;
  subject: string;
  status: string;
  order: string;
  customer: string;
  notes: string[];
  refundableCents: number;
}

type Answer = [status: number, body: object];

const noteSchema = z.object({ text: z.string() });
const refundSchema = z.object({ cents: z.int().positive() });

function sampleTickets(): Ticket[] {
  const ticket = (id: number, subject: string, status: string, refundableCents: number): Ticket => ({
    id: String(id),
    subject,
    status,
    order: `ORD-${id - 3770}`,
    customer: `customer-${id}@example.com`,
    notes: [],
    refundableCents,
  });
  return [
    ticket(4812, "Charged twice for the same order", "open", 9800),
    ticket(4813, "Parcel arrived with a cracked lid", "open", 2450),
    ticket(4814, "Invoice needs our VAT number", "pending", 31000),
    ticket(4815, "Wrong size delivered", "solved", 0),
  ];
}

/** A small help desk on this computer, so that Toolbooth can be tried with no account. It forgets all on closing. */
export async function startHelpDesk(): Promise<HelpDesk> {
  const token = newToken();
  const tickets = sampleTickets();
  let refundCount = 0;

  async function answer(request: IncomingMessage): Promise<Answer> {
    if (request.headers.authorization !== `Bearer ${token}`) return [401, { error: "Wrong token." }];
    const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
    const [, collection, id, ...rest] = pathname.split("/");
    const route = [request.method, collection, ...(id ? [":id", ...rest] : [])].join(" ").trim();
    const ticket = tickets.find((candidate) => id === (collection === "orders" ? candidate.order : candidate.id));

    if (route === "GET" || route === "GET me") return [200, { username: "demo" }];
    if (route === "GET tickets") {
      return [200, { tickets: tickets.filter(({ status }) => status === (searchParams.get("status") ?? status)) }];
    }
    if (ticket && route === "GET tickets :id") return [200, ticket];
    if (ticket && route === "POST tickets :id notes") {
      const note = noteSchema.parse(JSON.parse(await text(request)));
      return [201, { id: `${ticket.id}-${ticket.notes.push(note.text)}` }];
    }
    if (ticket && route === "POST orders :id refunds") {
      const { cents } = refundSchema.parse(JSON.parse(await text(request)));
      if (cents > ticket.refundableCents) return [422, { error: "That is more than is left to refund." }];
      ticket.refundableCents -= cents;
      refundCount += 1;
      return [201, { id: `RF-${refundCount}`, cents, remainingCents: ticket.refundableCents }];
    }
    return [404, { error: "Not found. Try GET /tickets or GET /tickets/4812." }];
  }

  const server = createServer((request, response) => {
    void answer(request)
      .catch((): Answer => [400, { error: "The body is not what this path takes." }])
      .then(([status, body]) =>
        response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)),
      );
  });
  return { url: loopbackOrigin(await listenOnLoopback(server, 0)), token, close: () => closeServer(server) };
}
