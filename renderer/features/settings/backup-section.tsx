import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { useStatus } from "../../api/queries.ts";
import { useUnmountSignal } from "../../api/use-unmount-signal.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog, DialogActions } from "../../ui/dialog.tsx";
import { Form, FormProblem, TextField } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/page.tsx";
import { PassphraseForm } from "../session/passphrase-form.tsx";

export function BackupSection(): ReactNode {
  const { shell } = useStatus();
  const [opened, setOpened] = useState<{ file: "new" | "existing"; path: string }>();
  const choose = useMutation(
    api.backups.chooseFile.mutationOptions({ onSuccess: (path, file) => path && setOpened({ file, path }) }),
  );
  const open = (file: "new" | "existing"): void =>
    shell === "desktop" ? choose.mutate(file) : setOpened({ file, path: "" });
  const FileDialog = opened?.file === "new" ? BackUpDialog : RestoreDialog;
  return (
    <Section
      title="Backup"
      hint="One file with everything: connections, tools, agents and the log. Credentials stay encrypted."
    >
      <div className="flex gap-2">
        <Button onClick={() => open("new")}>Back up…</Button>
        <Button onClick={() => open("existing")}>Restore…</Button>
      </div>
      {opened && <FileDialog chosenPath={opened.path} onClose={() => setOpened(undefined)} />}
    </Section>
  );
}

interface Props {
  chosenPath: string;
  onClose: () => void;
}

function BackUpDialog({ chosenPath, onClose }: Props): ReactNode {
  const { vault } = useStatus();
  const [path, setPath] = useState(chosenPath);
  // The system's dialog has already asked about replacing that one.
  const replace = path === chosenPath;
  const onSuccess = (): void => {
    toast.success(`Backed up to ${path}`);
    onClose();
  };
  const getSignal = useUnmountSignal();
  const backUp = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: () => client.backups.create.mutate({ path, replace }, { signal: getSignal() }),
    onSuccess,
  });
  if (!vault.hasPassphrase) {
    return (
      <Dialog
        title="Set a passphrase first"
        description="It opens the backup if this computer's keychain or the data directory is lost. Keep it somewhere else."
        onClose={onClose}
      >
        <PassphraseForm action="Set passphrase" />
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Back up"
      description="Tool code and the log are in the clear, so keep the file private."
      onClose={onClose}
    >
      <Form onSubmit={() => backUp.mutate()} error={backUp.error}>
        <TextField label="File" name="path" mono placeholder="~/toolbooth-backup.db" value={path} onChange={setPath} />
        <FormProblem />
        <DialogActions onCancel={onClose}>
          <Button type="submit" look="primary" busy={backUp.isPending}>
            Back up
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

function RestoreDialog({ chosenPath, onClose }: Props): ReactNode {
  const { vault } = useStatus();
  const [path, setPath] = useState(chosenPath);
  const [passphrase, setPassphrase] = useState("");
  const getSignal = useUnmountSignal();
  const restore = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: () => client.backups.restore.mutate({ path, passphrase }, { signal: getSignal() }),
  });
  return (
    <Dialog
      title="Restore a backup"
      description="It replaces everything, and brings back agents that were revoked since. So Toolbooth restarts with all calls paused. Today's data is kept in the data folder."
      onClose={onClose}
    >
      <Form onSubmit={() => restore.mutate()} error={restore.error}>
        <TextField label="File" name="path" mono value={path} onChange={setPath} />
        <TextField
          label="Its passphrase"
          name="current"
          type="password"
          hint={
            vault.keychainWorks ? "Not needed for a backup that was made here." : "As it was when the backup was made."
          }
          value={passphrase}
          onChange={setPassphrase}
        />
        <Notice tone="neutral">
          {vault.hasPassphrase
            ? "Your current passphrase stays."
            : "No passphrase is set here, so the backup's becomes your passphrase."}
        </Notice>
        <FormProblem />
        {restore.isSuccess ? (
          <Notice tone="good">The backup passed its check. Restarting…</Notice>
        ) : (
          <DialogActions onCancel={onClose}>
            <Button type="submit" look="danger" busy={restore.isPending}>
              Restore and restart
            </Button>
          </DialogActions>
        )}
      </Form>
    </Dialog>
  );
}
