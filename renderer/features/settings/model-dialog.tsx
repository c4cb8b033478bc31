import { type ReactNode, useState } from "react";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ModelForm } from "./model-form.tsx";

/** Sets up a model without leaving the screen that needs one. */
export function SetUpModelButton(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button look="primary" onClick={() => setOpen(true)}>
        Set up a model…
      </Button>
      {isOpen && (
        <Dialog
          wide
          title="Set up a model"
          description="You can change it later in Settings."
          onClose={() => setOpen(false)}
        >
          <ModelForm model={null} />
        </Dialog>
      )}
    </>
  );
}
