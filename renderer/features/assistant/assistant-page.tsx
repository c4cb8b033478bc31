import { useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import { type Connection, useTools } from "../../api/queries.ts";
import { buttonStyle } from "../../ui/button.tsx";
import { Missing } from "../../ui/missing.tsx";
import { Empty, Page } from "../../ui/page.tsx";
import { ConnectionCrumb } from "../connections/connection-crumb.tsx";
import { useConnection } from "../connections/use-connection.ts";
import { SetUpModelButton } from "../settings/model-dialog.tsx";
import { type Model, useModel } from "../settings/use-model.ts";
import { Workspace } from "./workspace.tsx";

export function AssistantPage(): ReactNode {
  const connection = useConnection();
  const { toolId } = useSearch({ from: "/connections/$connectionId/assistant" });
  const tool = useTools().find(({ id }) => id === toolId);
  const model = useModel();
  if (!connection) return <Missing what="connection" />;
  return (
    <Page
      title={
        <>
          <ConnectionCrumb connection={connection} />
          <span className="shrink-0">Schema Assistant</span>
          {tool && <code className="truncate font-normal text-muted">{tool.name}</code>}
        </>
      }
    >
      {model === null && <NoModel connectionId={connection.id} />}
      {model && (toolId ? <Revising {...{ connection, model, toolId }} /> : <Workspace {...{ connection, model }} />)}
    </Page>
  );
}

function NoModel({ connectionId }: { connectionId: string }): ReactNode {
  return (
    <Empty
      icon={Sparkles}
      title="The Schema Assistant needs a model"
      action={
        <>
          <SetUpModelButton />
          <Link to="/import" search={{ connectionId }} className={buttonStyle()}>
            Import instead
          </Link>
        </>
      }
    >
      Use your own key for Anthropic or OpenAI, or a server such as Ollama. Import needs no model: it reads OpenAPI,
      Postman, curl and GraphQL.
    </Empty>
  );
}

function Revising({ toolId, ...rest }: { connection: Connection; model: Model; toolId: string }): ReactNode {
  // Not the editor's own query, or each screen would start from what the other had opened.
  const { data: opening } = useQuery(api.tools.open.queryOptions({ id: toolId }, { gcTime: 0, throwOnError: true }));
  if (!opening) return null;
  const { kind, unsaved, saved, latestRevision } = opening;
  // A tool that has neither been saved nor edited is a new one.
  if (kind === undefined || kind === "upstream") return <Workspace {...rest} />;
  const original = unsaved
    ? { label: "Your unsaved text", text: unsaved.text, baseRevision: unsaved.baseRevision }
    : { label: `Revision ${latestRevision}`, text: saved?.source ?? "", baseRevision: latestRevision };
  return <Workspace {...rest} original={{ ...original, toolId, kind }} />;
}
