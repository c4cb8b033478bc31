import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../api/client.ts";
import type { Status } from "../../api/queries.ts";
import { ConfirmButton } from "../../ui/dialog.tsx";

/** What to do about a forgotten passphrase, or a keychain that is gone. */
export function Forgotten({ status: { shell, vault } }: { status: Status }): ReactNode {
  const startOver = useMutation(api.session.startOver.mutationOptions());
  const canStartOver = shell === "desktop" && vault.state === "locked";
  return (
    <details className="text-muted">
      <summary className="w-fit cursor-default hover:text-ink">
        {vault.hasPassphrase ? "Forgotten the passphrase?" : "Keychain lost for good?"}
      </summary>
      <div className="mt-2 flex flex-col items-start gap-2">
        <p>
          {vault.hasKeychainSlot && vault.hasPassphrase
            ? "While this computer's keychain opens Toolbooth, the desktop app can set a new passphrase under Settings without the old one. Otherwise nobody can recover the stored credentials."
            : "Nobody can recover the stored credentials without it."}
        </p>
        <p>
          {canStartOver ? "You can start over" : "The desktop app's unlock screen can start over"} with a new key. That
          keeps your connections, tool code and activity; you enter credentials, publish tools and add agents again.
        </p>
        {shell === "browser" && (
          <p>With no desktop, stop Toolbooth, move its data folder aside, and apply your tool folder to a new one.</p>
        )}
        {canStartOver && (
          <ConfirmButton
            title="Start over with a new key?"
            description="Stored credentials become unreadable, every tool goes back to a draft, and every agent's token stops working. A copy of the database as it is now stays in the data folder."
            action="Start over"
            onConfirm={startOver.mutate}
          >
            Start over…
          </ConfirmButton>
        )}
      </div>
    </details>
  );
}
