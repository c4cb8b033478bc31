import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Connection } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { useWaysToAddTool } from "./use-ways-to-add.ts";

export function AddToolMenu({
  connection,
  look = "primary",
}: {
  connection: Connection;
  look?: "primary" | "plain";
}): ReactNode {
  const waysToAddTool = useWaysToAddTool();
  return (
    <Menu items={waysToAddTool(connection)}>
      <Button look={look}>
        <Plus /> Add Custom Tool
      </Button>
    </Menu>
  );
}
