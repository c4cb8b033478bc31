import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { api } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import type { Connection } from "../../api/queries.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { List, Section } from "../../ui/page.tsx";
import { toTool } from "../tools/links.ts";
import { STARTERS_ID, useStartersLeft } from "../tools/use-ways-to-add.ts";

export function StarterList({ connection }: { connection: Connection }): ReactNode {
  const connectionId = connection.id;
  const navigate = useNavigate();
  const starters = useStartersLeft()(connection);
  // Not per click: a duplicate mutation is recognized by its input.
  const [toolId] = useState(() => crypto.randomUUID());
  const add = useMutation(
    api.tools.saveDraft.mutationOptions({
      onSuccess: async ({ id }) => {
        await refresh("tools");
        await navigate(toTool(connectionId, id));
      },
    }),
  );
  if (starters.length === 0) return null;
  return (
    <Section id={STARTERS_ID} title="Starter tools" hint="Each arrives as a draft, for you to try, change and publish.">
      <List>
        {starters.map(({ name, description, readOnly, source }) => (
          <li key={name} className="flex min-h-14 items-center gap-3 px-4 py-2">
            <div className="min-w-0 flex-1">
              <span className="flex items-center gap-2">
                <code className="truncate text-[13px]! font-medium">{name}</code>
                {readOnly && <Badge>Read-only</Badge>}
              </span>
              <span className="block truncate text-muted">{description}</span>
            </div>
            <Button
              aria-label={`Add ${name}`}
              busy={add.isPending && add.variables.source === source}
              disabled={add.isPending}
              onClick={() => add.mutate({ connectionId, toolId, kind: "code", baseRevision: 0, source })}
            >
              Add
            </Button>
          </li>
        ))}
      </List>
    </Section>
  );
}
