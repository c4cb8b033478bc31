import { z } from "zod";
import { caseFromEntry } from "../cases/recording.ts";
import { replayCases } from "../cases/replay.ts";
import { testCaseSchema } from "../cases/test-case.ts";
import { readJsonAs } from "../support/read-json-as.ts";
import { Refusal, refuseField } from "../support/refusal.ts";
import { byId, byIdAndVersion, toolSource } from "./inputs.ts";
import { procedure, router } from "./trpc.ts";

export const casesRouter = router({
  list: procedure.input(byId).query(({ ctx, input }) => ctx.core.cases.of(input.id)),

  put: procedure
    .input(byIdAndVersion.extend({ cases: z.array(testCaseSchema) }))
    .mutation(({ ctx: { core }, input: { id, version, cases } }) => core.tools.putCases(id, version, cases)),

  /** Reads a case that someone has typed. */
  read: procedure.input(z.string()).mutation(({ input }) => {
    const { value, fault } = readJsonAs(testCaseSchema, input);
    return fault ? refuseField("case", `Line ${fault.line}: ${fault.message}`) : value;
  }),

  fromLog: procedure.input(z.object({ entryId: z.int() })).mutation(({ ctx: { core }, input }) => {
    const entry = core.log.get(input.entryId);
    const tool = core.tools.find(entry.toolId ?? "");
    if (!tool || tool.kind === "upstream") throw new Refusal("missing", "Only a saved code or HTTP tool has cases.");
    return caseFromEntry(entry, core.connections.get(tool.connectionId).settings.base_url);
  }),

  /** Replays a tool's cases on the given text, or with none on the published revision. */
  replay: procedure
    .input(byId.extend({ source: toolSource.optional() }))
    .query(async ({ ctx: { core }, input: { id, source }, signal }) => {
      const { kind, connectionId, published } = core.tools.get(id);
      const { cases } = core.cases.of(id);
      if (cases.length === 0) return [];
      const build = source === undefined ? published : await core.authoring.build(kind, source, connectionId);
      const connection = core.connections.get(connectionId);
      return build ? replayCases(core.runtimes, { connection, kind, build }, cases, signal) : [];
    }),
});
