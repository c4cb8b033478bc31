import { activityRouter } from "./activity.ts";
import { agentsRouter } from "./agents.ts";
import { approvalsRouter } from "./approvals.ts";
import { assistantRouter } from "./assistant.ts";
import { backupsRouter } from "./backups.ts";
import { casesRouter } from "./cases.ts";
import { clientsRouter } from "./clients.ts";
import { connectionsRouter } from "./connections.ts";
import { foldersRouter } from "./folders.ts";
import { importersRouter } from "./importers.ts";
import { liveRouter } from "./live.ts";
import { modelRouter } from "./model.ts";
import { playgroundRouter } from "./playground.ts";
import { providersRouter } from "./providers.ts";
import { quickToolRouter } from "./quick-tool.ts";
import { sessionRouter } from "./session.ts";
import { settingsRouter } from "./settings.ts";
import { toolsRouter } from "./tools.ts";
import { router } from "./trpc.ts";
import { windowStateRouter } from "./window-state.ts";

/** Everything that the UI can ask of main. */
export const apiRouter = router({
  activity: activityRouter,
  agents: agentsRouter,
  approvals: approvalsRouter,
  assistant: assistantRouter,
  backups: backupsRouter,
  cases: casesRouter,
  clients: clientsRouter,
  connections: connectionsRouter,
  folders: foldersRouter,
  importers: importersRouter,
  live: liveRouter,
  model: modelRouter,
  playground: playgroundRouter,
  providers: providersRouter,
  quickTool: quickToolRouter,
  session: sessionRouter,
  settings: settingsRouter,
  tools: toolsRouter,
  windowState: windowStateRouter,
});

export type ApiRouter = typeof apiRouter;
