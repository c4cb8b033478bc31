import { z } from "zod";
import { commandLineOf } from "../connections/command.ts";
import { type Connection, type ConnectionInput, connectionInputSchema } from "../connections/connection.ts";
import type { Account } from "../connections/connections.ts";
import { checkCustomAuth, customFieldsOf, customOptionsSchema } from "../connections/custom-auth.ts";
import { callbackUrlOf } from "../connections/oauth/options.ts";
import type { SignInStatus } from "../connections/oauth/sign-ins.ts";
import { policyFor } from "../connections/own-policy.ts";
import { testConnection, testServer } from "../connections/test-connection.ts";
import type { Core } from "../core.ts";
import type { RequestPolicy } from "../egress/policy.ts";
import { logUnexpectedError } from "../platform/logger.ts";
import { providerOf } from "../providers/providers.ts";
import { portSchema } from "../store/settings.ts";
import { parseOrRefuse } from "../support/parse.ts";
import { messageOf, Refusal } from "../support/refusal.ts";
import type { UpstreamStatus } from "../upstream/upstream.ts";
import { byId, byIdAndVersion, typedJson } from "./inputs.ts";
import { procedure, router } from "./trpc.ts";

/** Secrets are write-only: not even their encrypted form goes to the window. */
export interface ConnectionView extends Omit<Connection, "secret"> {
  /** The names in `token_input` or `env` that have a stored value. */
  secretNames: string[];
  signIn: SignInStatus;
  /** Null unless it is an MCP server. */
  upstream: UpstreamStatus | null;
  /** The provider's policy, with the connection's own changes. */
  policy: Omit<RequestPolicy, "placeholders" | "readError">;
}

function viewOf(connection: Connection, { connections, oauth, upstreams }: Core): ConnectionView {
  const { id, key, version, unverified, settings } = connection;
  const { placeholders: _patterns, readError: _reader, ...policy } = policyFor(providerOf(settings), settings.policy);
  return {
    id,
    key,
    version,
    unverified,
    settings,
    policy,
    secretNames: Object.entries(connections.accountOf(connection)?.secrets ?? {}).flatMap(([name, value]) =>
      value ? name : [],
    ),
    signIn: oauth.statusOf(connection),
    upstream: upstreams.statusOf(connection),
  };
}

const { auth_options, auth_schema } = connectionInputSchema.shape;
const customAuthSchema = z.object({ auth_options: typedJson(auth_options), auth_schema: typedJson(auth_schema) });
const formSchema = connectionInputSchema.extend({
  ...customAuthSchema.shape,
  confirmedCommand: z.string().optional(),
  /** The stored secrets to delete. Any other that is left empty keeps its value. */
  removedSecretNames: z.array(z.string()).default([]),
});

/**
 * Completes a form with the stored secrets of `current`. A command runs with the user's rights, so it must be
 * confirmed at first and after any change.
 */
function resolveForm({ connections }: Core, form: z.output<typeof formSchema>, current?: Connection): ConnectionInput {
  const { confirmedCommand, removedSecretNames, ...entered } = form;
  const input = current ? connections.withStoredSecrets(entered, current, removedSecretNames) : entered;
  if (!input.command) return input;
  const formatLine = ({ settings, secrets }: Account): string =>
    [...Object.keys(secrets).map((name) => `${name}=…`), commandLineOf(settings)].join(" ");
  const stored = current && connections.accountOf(current);
  const line = formatLine(connections.accountFrom(input, current));
  if (line === confirmedCommand || (stored && line === formatLine(stored) && !entered.env)) return input;
  throw new Refusal("unconfirmed", "Confirm the command.", { suggestion: line });
}

export const connectionsRouter = router({
  list: procedure.query(({ ctx: { core } }) => core.connections.all().map((connection) => viewOf(connection, core))),

  create: procedure.input(formSchema).mutation(({ ctx: { core }, input }) => {
    core.connections.requireUniqueName(input.account_alias);
    return viewOf(core.connections.create(resolveForm(core, input)), core);
  }),

  update: procedure
    .input(formSchema.extend(byIdAndVersion.shape))
    .mutation(({ ctx: { core }, input: { id, version, ...form } }) => {
      const { connections, approvals } = core;
      const current = connections.get(id, version);
      connections.requireUniqueName(form.account_alias, current);
      const approvalCount = approvals.list().filter(({ connectionId }) => connectionId === id).length;
      const saved = connections.update(id, version, resolveForm(core, form, current));
      return { ...viewOf(saved, core), endedApprovalCount: connections.actAlike(current, saved) ? 0 : approvalCount };
    }),

  delete: procedure
    .input(byIdAndVersion)
    .mutation(({ ctx, input }) => ctx.core.connections.delete(input.id, input.version)),

  /** Tests the form's values, saved or not. */
  test: procedure
    .input(formSchema.extend({ id: byId.shape.id.optional(), path: z.string() }))
    .mutation(({ ctx: { core }, input: { id, path, ...input } }) => {
      const current = id === undefined ? undefined : core.connections.get(id);
      const account = core.connections.accountFrom(resolveForm(core, input, current), current);
      const edited = id === undefined ? undefined : { connectionId: id, lendsSignIn: true };
      if (account.settings.provider === "mcp") return testServer(() => core.upstreams.probe(account, edited));
      const destination = core.destinations.ofUnsaved(account, edited);
      return testConnection(core.transport, providerOf(account.settings), destination, path);
    }),

  callbackUrl: procedure
    .input(
      z.object({
        provider: z.string(),
        base_url: z.string(),
        token_url: z.string(),
        callback_port: portSchema.optional().catch(undefined),
      }),
    )
    .query(
      ({ input: { provider, base_url, ...options } }) =>
        callbackUrlOf({ provider, base_url, auth_options: options }).href,
    ),

  /** What the credentials form of a custom sign-in asks for. */
  customFields: procedure.input(customAuthSchema).query(({ input }) => {
    const options = parseOrRefuse(customOptionsSchema, input.auth_options ?? {}, "auth_options");
    checkCustomAuth(options, input.auth_schema ?? null);
    return customFieldsOf(options, input.auth_schema ?? null);
  }),

  /** Gives the page to sign in on, and then null once that is done. Unsubscribing cancels it. */
  signIn: procedure.input(byId).subscription(async function* ({ ctx, input, signal }): AsyncGenerator<string | null> {
    const { url, finished } = await ctx.core.oauth.begin(input.id, signal);
    ctx.shell.openInBrowser?.(url);
    yield url;
    await finished;
    yield null;
  }),

  /** Asks for a token now, for a grant that needs no person. */
  retrySignIn: procedure.input(byId).mutation(async ({ ctx: { core }, input }) => {
    await core.destinations
      .sessionOf(core.connections.get(input.id))
      ?.renew()
      .catch((error: unknown) => {
        logUnexpectedError("Could not renew an OAuth token.", error, { connectionId: input.id });
        throw new Refusal("unavailable", messageOf(error));
      });
  }),

  /** Connects to an MCP server now if it is down, and reads its tools again. The outcome shows in its status. */
  refreshServer: procedure.input(byId).mutation(async ({ ctx: { core }, input }) => {
    await core.upstreams
      .of(core.connections.get(input.id))
      .check()
      .catch((error: unknown) =>
        logUnexpectedError("Could not check an MCP server.", error, { connectionId: input.id }),
      );
  }),

  addDemo: procedure.mutation(async ({ ctx }) => viewOf(await ctx.service.demo.install(), ctx.core)),
});
