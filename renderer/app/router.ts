import {
  createHashHistory,
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
} from "@tanstack/react-router";
import { loadFrame } from "../api/queries.ts";
import { ActivityPage } from "../features/activity/activity-page.tsx";
import { loadRecentCalls } from "../features/activity/recent-calls.tsx";
import { parseActivitySearch } from "../features/activity/search-params.ts";
import { AgentPage } from "../features/agents/agent-page.tsx";
import { AgentsPage } from "../features/agents/agents-page.tsx";
import { NewAgentPage } from "../features/agents/new-agent-page.tsx";
import { ApprovalsPage } from "../features/approvals/approvals-page.tsx";
import { ConnectionPage } from "../features/connections/connection-page.tsx";
import { ConnectionSettingsPage, NewConnectionPage } from "../features/connections/connection-settings-page.tsx";
import { FoldersPage } from "../features/folders/folders-page.tsx";
import { SettingsPage } from "../features/settings/settings-page.tsx";
import { StartPage } from "../features/start/start-page.tsx";
import { QuickToolPage } from "../features/tools/http/quick-tool-page.tsx";
import { NEW_TOOLS, type Start } from "../features/tools/links.ts";
import { Missing } from "../ui/missing.tsx";
import { Crash } from "./crash.tsx";
import { Frame } from "./frame.tsx";

const root = createRootRoute({ component: Frame, loader: loadFrame });
const getParentRoute = (): typeof root => root;

const routeTree = root.addChildren([
  createRoute({ getParentRoute, path: "/", component: StartPage, loader: loadRecentCalls }),
  createRoute({
    getParentRoute,
    path: "/approvals",
    component: ApprovalsPage,
    validateSearch: ({ prompt }): { prompt?: string } => (typeof prompt === "string" ? { prompt } : {}),
    remountDeps: ({ search }) => search,
  }),
  createRoute({
    getParentRoute,
    path: "/activity",
    component: ActivityPage,
    validateSearch: parseActivitySearch,
  }),
  createRoute({ getParentRoute, path: "/files", component: FoldersPage }),
  createRoute({ getParentRoute, path: "/agents", component: AgentsPage }),
  createRoute({ getParentRoute, path: "/agents/new", component: NewAgentPage }),
  createRoute({ getParentRoute, path: "/agents/$agentId", component: AgentPage }),
  createRoute({ getParentRoute, path: "/connections/new", component: NewConnectionPage }),
  createRoute({
    getParentRoute,
    path: "/connections/$connectionId",
    component: ConnectionPage,
    validateSearch: ({ signIn }): { signIn?: true } => (signIn === true ? { signIn } : {}),
  }),
  createRoute({ getParentRoute, path: "/connections/$connectionId/settings", component: ConnectionSettingsPage }),
  createRoute({
    getParentRoute,
    path: "/connections/$connectionId/tools/$toolId",
    validateSearch: (search): { start?: Start } => ({
      start: NEW_TOOLS.find(({ start }) => start === search.start)?.start,
    }),
    // Monaco is most of the UI's weight, so it loads apart.
    component: lazyRouteComponent(() => import("../features/tools/tool-page.tsx"), "ToolPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/import",
    validateSearch: ({ connectionId }): { connectionId?: string } =>
      typeof connectionId === "string" ? { connectionId } : {},
    component: lazyRouteComponent(() => import("../features/importers/import-page.tsx"), "ImportPage"),
  }),
  createRoute({ getParentRoute, path: "/quick", component: QuickToolPage }),
  createRoute({
    getParentRoute,
    path: "/connections/$connectionId/assistant",
    validateSearch: ({ toolId }): { toolId?: string } => (typeof toolId === "string" ? { toolId } : {}),
    component: lazyRouteComponent(() => import("../features/assistant/assistant-page.tsx"), "AssistantPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/playground",
    component: lazyRouteComponent(() => import("../features/playground/playground-page.tsx"), "PlaygroundPage"),
  }),
  createRoute({ getParentRoute, path: "/settings", component: SettingsPage }),
]);

export const router = createRouter({
  routeTree,
  history: createHashHistory(),
  defaultErrorComponent: Crash,
  defaultNotFoundComponent: () => Missing({ what: "page" }),
  // A page's state belongs to one record, and must not carry over to the next.
  defaultRemountDeps: ({ params }) => params,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
