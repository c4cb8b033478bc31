import { z } from "zod";
import { type ClientId, CLIENTS } from "../clients/clients.ts";
import { connectClient, previewConnect, snippetFor } from "../clients/connect.ts";
import type { Service } from "../service.ts";
import { Refusal } from "../support/refusal.ts";
import { byId } from "./inputs.ts";
import { procedure, router } from "./trpc.ts";

const clientId = z.enum(Object.keys(CLIENTS) as ClientId[]);

function urlOf({ mcp }: Service): string {
  if (!mcp.address) throw new Refusal("unavailable", "Toolbooth has no port yet. Choose one under Settings.");
  return mcp.address.url;
}

export const clientsRouter = router({
  /** What Connect would do for each client. `snippet` is for adding it by hand, with TOKEN in place of the token. */
  list: procedure.query(({ ctx: { core, service } }) =>
    clientId.options.map((id) => ({
      id,
      title: CLIENTS[id].title,
      snippet: snippetFor(CLIENTS[id], CLIENTS[id].entry(urlOf(service), "<TOKEN>")),
      ...previewConnect(core.agents, CLIENTS[id], urlOf(service)),
    })),
  ),

  connect: procedure
    .input(byId.extend({ client: clientId }))
    .mutation(({ ctx, input }) => connectClient(ctx.core, input.id, CLIENTS[input.client], urlOf(ctx.service))),
});
