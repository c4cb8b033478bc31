import { PROVIDERS } from "../providers/providers.ts";
import { startersOf } from "../providers/starters.ts";
import { procedure, router } from "./trpc.ts";

export const providersRouter = router({
  /** What the connection form and page need to know. The custom API comes last. */
  list: procedure.query(() =>
    PROVIDERS.map((provider) => ({
      id: provider.id,
      title: provider.title,
      isBuiltIn: provider.policy.allowed !== null,
      address: provider.address,
      signIn: provider.signIn,
      signInHostExample: provider.oauth?.signInHostExample,
      methods: provider.policy.methods,
      movesFiles: provider.policy.files !== null,
      limits: provider.policy.limits,
      starters: startersOf(provider),
    })),
  ),
});
