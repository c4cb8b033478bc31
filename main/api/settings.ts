import { z } from "zod";
import { isActive } from "../agents/agent.ts";
import { namesOfCertificates, networkInputSchema, tidyNetwork } from "../connections/network.ts";
import { tokenInputSchema } from "../connections/token-input.ts";
import { portSchema, retentionSchema, themeSchema } from "../store/settings.ts";
import { VERSION } from "../support/version.ts";
import { procedure, router } from "./trpc.ts";

export const settingsRouter = router({
  get: procedure.query(({ ctx: { core, service, shell } }) => ({
    isPaused: core.pause.isPaused,
    retentionDays: core.settings.read().retentionDays,
    startsAtLogin: shell.startAtLogin?.isOn() ?? null,
    port: service.mcp.address?.port ?? core.settings.read().port,
    mcpUrl: service.mcp.address?.url ?? null,
    portProblem: service.portProblem,
    connectedAgentIds: core.agents
      .all()
      .filter((agent) => isActive(agent) && core.presence.isConnected(agent.id))
      .map((agent) => agent.id),
    dataDir: core.store.dataDir,
    version: VERSION,
  })),

  setPort: procedure.input(z.object({ port: portSchema })).mutation(async ({ ctx: { core, service }, input }) => {
    await service.listen(input.port);
    core.settings.set("port", input.port);
    core.activity.recordChange(`Moved MCP to port ${input.port}`);
  }),

  setPaused: procedure.input(z.boolean()).mutation(({ ctx, input }) => ctx.core.pause.setPaused(input)),

  setRetention: procedure
    .input(z.object({ days: retentionSchema }))
    .mutation(({ ctx: { core, service }, input: { days } }) => {
      core.settings.set("retentionDays", days);
      core.activity.recordChange(
        days === null ? "Set the log to keep every entry" : `Set the log to keep ${days} days`,
      );
      service.logUpkeep.pruneSoon();
      core.changes.announce("status");
    }),

  setStartAtLogin: procedure.input(z.boolean()).mutation(({ ctx, input }) => {
    ctx.shell.startAtLogin?.set(input);
    ctx.core.changes.announce("status");
  }),

  network: procedure.query(({ ctx }) => {
    const { proxy_url, ca_file } = ctx.core.networkDefaults.read();
    return { proxy_url, ca_file };
  }),

  setNetwork: procedure
    .input(networkInputSchema.extend({ token_input: tokenInputSchema }))
    .mutation(({ ctx, input: { token_input, ...network } }) => ctx.core.networkDefaults.set(network, token_input)),

  certificateNames: procedure
    .input(networkInputSchema)
    .query(({ input }) => namesOfCertificates(tidyNetwork(input).ca_file)),

  setTheme: procedure.input(themeSchema).mutation(({ ctx, input }) => {
    ctx.shell.setTheme(input);
    ctx.core.changes.announce("status");
  }),
});
