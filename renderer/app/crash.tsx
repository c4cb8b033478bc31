import type { ErrorComponentProps } from "@tanstack/react-router";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/page.tsx";

/** Only a reload asks again for a script that failed to load. Unsaved text survives it. */
export function Crash({ error }: ErrorComponentProps): ReactNode {
  return (
    <div className="flex h-full">
      <Empty
        icon={CircleAlert}
        title="This screen could not be shown"
        action={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {error instanceof Error ? error.message : String(error)}
      </Empty>
    </div>
  );
}
