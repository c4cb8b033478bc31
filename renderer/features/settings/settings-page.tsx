import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { useSettings, useStatus } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Checkbox, Form, FormProblem, TextField } from "../../ui/form.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Facts, Page, PageBody, Section } from "../../ui/page.tsx";
import { Segmented } from "../../ui/toggles.tsx";
import { Forgotten } from "../session/forgotten.tsx";
import { PassphraseForm } from "../session/passphrase-form.tsx";
import { BackupSection } from "./backup-section.tsx";
import { LogSection } from "./log-section.tsx";
import { ModelSection } from "./model-section.tsx";
import { NetworkSection } from "./network-section.tsx";

const THEMES = { system: { label: "System" }, light: { label: "Light" }, dark: { label: "Dark" } };

/** By the id with which the command palette scrolls to each. */
const LINKED_SECTIONS = {
  model: ModelSection,
  log: LogSection,
  network: NetworkSection,
  passphrase: PassphraseSection,
  backup: BackupSection,
};

export function SettingsPage(): ReactNode {
  const { theme } = useStatus();
  const { dataDir, version, startsAtLogin } = useSettings();
  const setTheme = useMutation(api.settings.setTheme.mutationOptions());
  const setStartAtLogin = useMutation(api.settings.setStartAtLogin.mutationOptions());
  return (
    <Page title="Settings">
      <PageBody narrow>
        <div id="port" className="scroll-mt-6">
          <PortSection />
        </div>
        <Section title="Theme">
          <Segmented label="Theme" value={theme} choices={THEMES} onChange={setTheme.mutate} />
        </Section>
        {startsAtLogin !== null && (
          <Section
            title="In the background"
            hint="Closing the window keeps serving your agents. To stop, choose Quit from the tray icon."
          >
            <Checkbox checked={startsAtLogin} onChange={setStartAtLogin.mutate}>
              Start at login
            </Checkbox>
          </Section>
        )}
        {Object.entries(LINKED_SECTIONS).map(([id, Linked]) => (
          <div key={id} id={id} className="scroll-mt-6">
            <Linked />
          </div>
        ))}
        <Section title="About">
          <Facts facts={{ Version: version, "Data folder": <code>{dataDir}</code> }} />
        </Section>
      </PageBody>
    </Page>
  );
}

function PortSection(): ReactNode {
  const { port, mcpUrl, portProblem } = useSettings();
  const [typed, setTyped] = useState(String(port));
  const onSuccess = (): void => void toast.success("MCP has moved. Give your agents the new address.");
  const move = useMutation(api.settings.setPort.mutationOptions({ ...SHOWS_OWN_ERROR, onSuccess }));
  return (
    <Section
      title="MCP server"
      hint={
        mcpUrl && (
          <>
            Agents on this computer connect to <code>{mcpUrl}</code>
          </>
        )
      }
    >
      {portProblem && <Notice tone="bad">Agents cannot connect. {portProblem}</Notice>}
      <Form onSubmit={() => move.mutate({ port: Number(typed) })} error={move.error} className="gap-2!">
        <div className="flex items-end gap-2">
          <TextField label="Port" inputMode="numeric" className="w-28" value={typed} onChange={setTyped} />
          <Button
            type="submit"
            className="h-8!"
            busy={move.isPending}
            disabled={Number(typed) === port && !portProblem}
          >
            Use this port
          </Button>
        </div>
        <FormProblem />
      </Form>
    </Section>
  );
}

function PassphraseSection(): ReactNode {
  const status = useStatus();
  const { hasPassphrase, keychainWorks } = status.vault;
  const [isEditing, setEditing] = useState(false);
  const action = hasPassphrase ? "Change passphrase" : "Set a passphrase";
  const onDone = (): void => {
    setEditing(false);
    toast.success("The passphrase is set.");
  };
  return (
    <Section
      title="Passphrase"
      hint={
        keychainWorks
          ? `The keychain opens Toolbooth here. ${hasPassphrase ? "The" : "A"} passphrase also opens it for commands and the browser, and if the keychain is ever lost.`
          : "It encrypts your credentials, and is needed to open Toolbooth, run commands and sign in from a browser."
      }
    >
      <Button className="w-fit" onClick={() => setEditing(true)}>
        {action}…
      </Button>
      {hasPassphrase && <Forgotten status={status} />}
      {isEditing && (
        <Dialog
          title={action}
          description="Keep it where your agents cannot read it: whoever has it can publish and approve."
          onClose={() => setEditing(false)}
        >
          <PassphraseForm action="Save passphrase" needsCurrent={hasPassphrase && !keychainWorks} onDone={onDone} />
        </Dialog>
      )}
    </Section>
  );
}
