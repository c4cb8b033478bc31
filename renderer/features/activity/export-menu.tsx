import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { client, type Inputs } from "../../api/client.ts";
import { useStatus } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Menu } from "../../ui/menu.tsx";

type Request = Inputs["activity"]["exportToFile"];

/** Exports the entries that match the filter. */
export function ExportMenu({ filter }: Pick<Request, "filter">): ReactNode {
  const { shell } = useStatus();
  const { mutate, isPending } = useMutation({ mutationFn: shell === "desktop" ? saveToFile : download });
  return (
    <Menu
      items={{
        "CSV, for a spreadsheet": () => mutate({ filter, format: "csv" }),
        "JSON Lines, with every request": () => mutate({ filter, format: "jsonl" }),
      }}
    >
      <Button busy={isPending}>{!isPending && <Download />} Export</Button>
    </Menu>
  );
}

async function saveToFile(request: Request): Promise<void> {
  const path = await client.activity.exportToFile.mutate(request);
  if (path) toast.success(`Exported to ${path}`);
}

async function download(request: Request): Promise<void> {
  // As blobs, which a browser can keep on disk.
  const pieces: Blob[] = [];
  for (let before: number | null | undefined; before !== null;) {
    const page = await client.activity.exportPage.mutate({ ...request, before });
    pieces.push(new Blob([page.text]));
    before = page.before;
  }
  const href = URL.createObjectURL(new Blob(pieces));
  Object.assign(document.createElement("a"), { href, download: `toolbooth-activity.${request.format}` }).click();
  URL.revokeObjectURL(href);
}
