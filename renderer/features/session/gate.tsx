import { useMutation } from "@tanstack/react-query";
import { Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import type { Status } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Form, FormProblem, TextField } from "../../ui/form.tsx";
import { Forgotten } from "./forgotten.tsx";
import { PassphraseForm } from "./passphrase-form.tsx";
import { keepTabToken } from "./tab-session.ts";

/** What stands before the app until the vault is open and the tab is signed in. */
export function Gate({ status }: { status: Status }): ReactNode {
  const { vault, shell, signedIn } = status;
  if (!signedIn && !vault.hasPassphrase) {
    return (
      <Card
        title="Open the one-time link"
        lead="Toolbooth printed it in the terminal when it started. It works once; restart Toolbooth for another."
      />
    );
  }
  if (vault.state === "new") {
    const reason = shell === "desktop" ? "This desktop has no keychain, so a passphrase" : "It";
    return (
      <Card
        title="Choose a passphrase"
        lead={`${reason} encrypts your credentials and keeps agents from approving their own calls. It cannot be recovered.`}
      >
        <PassphraseForm action="Continue" />
      </Card>
    );
  }
  const isKeychainStuck = shell === "desktop" && vault.hasKeychainSlot;
  return (
    <Card
      title={vault.state === "locked" ? "Toolbooth is locked" : "Sign in to Toolbooth"}
      lead={
        isKeychainStuck
          ? "The keychain is locked or has changed. Nothing has been lost."
          : "Enter the passphrase of this data folder."
      }
    >
      {vault.hasPassphrase && <UnlockForm />}
      {isKeychainStuck && <RetryKeychain />}
      <Forgotten status={status} />
    </Card>
  );
}

export function Disconnected(): ReactNode {
  return (
    <Card
      // The logo would have to come from the server that has stopped.
      icon={<Unplug className="size-8! text-muted" strokeWidth={1.5} />}
      title="Toolbooth has stopped"
      lead="Start it again, unless it is restarting by itself after a restore. Then reload this page. What you had typed in the editor is kept."
    >
      <Button onClick={() => location.reload()}>Reload</Button>
    </Card>
  );
}

function UnlockForm(): ReactNode {
  const [passphrase, setPassphrase] = useState("");
  const onSuccess = (token: string): Promise<void> => {
    keepTabToken(token);
    return refresh("status");
  };
  const unlock = useMutation(api.session.unlock.mutationOptions({ ...SHOWS_OWN_ERROR, onSuccess }));
  return (
    <Form onSubmit={() => unlock.mutate({ passphrase })} error={unlock.error}>
      <TextField
        label="Passphrase"
        name="current"
        type="password"
        autoComplete="current-password"
        autoFocus
        value={passphrase}
        onChange={setPassphrase}
      />
      <FormProblem />
      <Button type="submit" look="primary" busy={unlock.isPending}>
        Unlock
      </Button>
    </Form>
  );
}

function RetryKeychain(): ReactNode {
  const retry = useMutation(api.session.retryKeychain.mutationOptions());
  return (
    <Button busy={retry.isPending} onClick={() => retry.mutate()}>
      Try the keychain again
    </Button>
  );
}

const LOGO = <img src="./icon.svg" alt="" className="size-8" />;

interface CardProps {
  icon?: ReactNode;
  title: string;
  lead: string;
  children?: ReactNode;
}

function Card({ icon = LOGO, title, lead, children }: CardProps): ReactNode {
  return (
    <main className="flex h-screen items-start justify-center overflow-y-auto bg-panel px-6 pt-[14vh] pb-6">
      <div className="flex w-96 flex-col gap-4 rounded-xl border bg-page p-7 shadow-sm">
        {icon}
        <div>
          <h1 className="text-base font-semibold">{title}</h1>
          <p className="mt-1 text-muted">{lead}</p>
        </div>
        {children}
      </div>
    </main>
  );
}
