import { Link } from "@tanstack/react-router";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { buttonStyle } from "./button.tsx";
import { Empty } from "./page.tsx";

export function Missing({ what }: { what: string }): ReactNode {
  return (
    <div className="flex h-full">
      <Empty
        icon={SearchX}
        title={`This ${what} no longer exists`}
        action={
          <Link to="/" className={buttonStyle()}>
            Go to the start
          </Link>
        }
      >
        Activity shows what was deleted, and when.
      </Empty>
    </div>
  );
}
