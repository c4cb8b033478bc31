import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as RadixDialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { returnFocus } from "./focus.ts";
import { useArmed } from "./use-armed.ts";

export const OVERLAY_STYLE = "fixed inset-0 z-40 bg-scrim";
export const DIALOG_STYLE =
  "fixed top-[7vh] left-1/2 z-50 max-h-[88vh] w-[calc(100vw-4rem)] -translate-x-1/2 rounded-lg border border-edge bg-page shadow-2xl outline-none";

interface Props {
  title: string;
  description: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, wide = false, onClose, children }: Props): ReactNode {
  const isArmed = useArmed();
  return (
    <RadixDialog.Root open onOpenChange={onClose}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className={OVERLAY_STYLE} />
        <RadixDialog.Content
          onCloseAutoFocus={returnFocus}
          // The second click of a double click must not dismiss what the first opened, such as a token shown once.
          onInteractOutside={(event) => isArmed || event.preventDefault()}
          className={clsx(DIALOG_STYLE, "flex flex-col gap-4 overflow-y-auto p-5", wide ? "max-w-3xl" : "max-w-md")}
        >
          <div className="pr-6 wrap-anywhere">
            <RadixDialog.Title className="text-[15px] font-semibold">{title}</RadixDialog.Title>
            <RadixDialog.Description className="mt-1 text-muted">{description}</RadixDialog.Description>
          </div>
          {children}
          <Button look="quiet" aria-label="Dismiss" className="absolute top-4 right-3.5 px-1.5!" onClick={onClose}>
            <X />
          </Button>
        </RadixDialog.Content>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

/** Cancel comes first, so it has the focus and a stray Enter changes nothing. */
export function DialogActions({ onCancel, children }: { onCancel: () => void; children: ReactNode }): ReactNode {
  return (
    <div className="flex justify-end gap-2">
      <Button onClick={onCancel}>Cancel</Button>
      {children}
    </div>
  );
}

interface ConfirmProps extends Pick<Props, "title" | "description" | "onClose"> {
  action: string;
  onConfirm: () => void;
}

export function Confirm({ action, onConfirm, ...dialog }: ConfirmProps): ReactNode {
  const confirm = (): void => {
    onConfirm();
    dialog.onClose();
  };
  return (
    <Dialog {...dialog}>
      <DialogActions onCancel={dialog.onClose}>
        <Button look="danger" onClick={confirm}>
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}

/** A button that asks before it acts. */
export function ConfirmButton({
  children,
  ...confirm
}: Omit<ConfirmProps, "onClose"> & { children: ReactNode }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button look="danger" onClick={() => setAsking(true)}>
        {children}
      </Button>
      {isAsking && <Confirm {...confirm} onClose={() => setAsking(false)} />}
    </>
  );
}
