import type { ReactNode } from "react";
import { Button } from "../../../ui/button.tsx";
import { CodeBlock } from "../../../ui/code-block.tsx";
import { Dialog, DialogActions } from "../../../ui/dialog.tsx";
import { TextField } from "../../../ui/form.tsx";
import { bind, type Editing } from "./form-values.ts";
import { RemovalToggle } from "./removal-toggle.tsx";

export function CommandFields({ editing, storedNames }: { editing: Editing; storedNames: string[] }): ReactNode {
  return (
    <>
      <TextField
        label="Command"
        mono
        placeholder="npx"
        hint="The program alone. No shell reads it."
        {...bind(editing, "command")}
      />
      <TextField
        label="Arguments"
        mono
        rows={3}
        placeholder={"-y\n@example/mcp-server@1.2.3"}
        hint="One per line, with no quotes. Keep secrets out of them."
        {...bind(editing, "args")}
      />
      <TextField
        label="Secret environment variables"
        mono
        rows={2}
        placeholder={storedNames.length > 0 ? "Stored variables stay. Type those to add or replace." : "API_TOKEN=…"}
        hint="One NAME=value per line. Besides these, it gets only a few such as PATH and HOME."
        {...bind(editing, "env")}
      />
      <div className="-mt-3 flex flex-wrap gap-x-3 empty:hidden">
        {storedNames.map((name) => (
          <RemovalToggle key={name} {...{ editing, name }} label={name} />
        ))}
      </div>
    </>
  );
}

export function ConfirmCommand({
  line,
  onConfirm,
  onCancel,
}: {
  line: string;
  onConfirm: () => void;
  onCancel: () => void;
}): ReactNode {
  return (
    <Dialog
      title="Run this command?"
      description="It runs outside the sandbox with all your rights, now and whenever Toolbooth starts."
      onClose={onCancel}
    >
      <CodeBlock label="Command" text={line} />
      <DialogActions onCancel={onCancel}>
        <Button look="danger" onClick={onConfirm}>
          Run it
        </Button>
      </DialogActions>
    </Dialog>
  );
}
