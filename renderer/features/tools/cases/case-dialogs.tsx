import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client, SHOWS_OWN_ERROR } from "../../../api/client.ts";
import { Button } from "../../../ui/button.tsx";
import { Dialog, DialogActions } from "../../../ui/dialog.tsx";
import { Form, FormProblem, TextField } from "../../../ui/form.tsx";
import { formatCount } from "../../../ui/format.ts";
import { DiffView } from "../diff-view.tsx";
import type { TestCase } from "./use-cases.ts";

interface Props {
  testCase: TestCase;
  onSave: (testCase: TestCase) => Promise<unknown>;
  onClose: () => void;
}

const asText = (testCase: TestCase): string => JSON.stringify(testCase, null, 2);

export function SaveCaseDialog({ testCase, onSave, onClose }: Props): ReactNode {
  const [name, setName] = useState(testCase.name);
  const kept = `the arguments, ${formatCount(testCase.requests.length, "request")} with replies, and the ${testCase.error === undefined ? "result" : "error"}`;
  return (
    <Dialog
      title="Save as a case"
      description={`It keeps ${kept}. Cases go into exports, so edit out any data that must not be shared.`}
      onClose={onClose}
    >
      <SavingForm
        action="Save case"
        save={() => onSave({ ...testCase, name: name.trim() || "Unnamed case" })}
        onClose={onClose}
      >
        <TextField label="Name" placeholder="What it proves" value={name} onChange={setName} />
      </SavingForm>
    </Dialog>
  );
}

export function EditCaseDialog({ testCase, onSave, onClose }: Props): ReactNode {
  const [text, setText] = useState(asText(testCase));
  return (
    <Dialog
      title="Edit the case"
      description='Take out a request’s "query" or "body", or the "result", and it is not checked.'
      wide
      onClose={onClose}
    >
      <SavingForm action="Save case" save={async () => onSave(await client.cases.read.mutate(text))} onClose={onClose}>
        <TextField label="The case, as JSON" name="case" mono rows={17} value={text} onChange={setText} />
      </SavingForm>
    </Dialog>
  );
}

export function AcceptDialog({ testCase, actual, onSave, onClose }: Props & { actual: TestCase }): ReactNode {
  return (
    <Dialog title="What has changed" description="If the tool is right now, update the case." wide onClose={onClose}>
      <SavingForm action="Update the case" save={() => onSave(actual)} onClose={onClose}>
        <DiffView
          before={{ label: "The case", text: asText(testCase) }}
          after={{ label: "Now", text: asText(actual) }}
        />
      </SavingForm>
    </Dialog>
  );
}

interface SavingProps {
  action: string;
  save: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

function SavingForm({ action, save, onClose, children }: SavingProps): ReactNode {
  const saving = useMutation({ ...SHOWS_OWN_ERROR, mutationFn: save, onSuccess: onClose });
  return (
    <Form onSubmit={() => saving.mutate()} error={saving.error}>
      {children}
      <FormProblem />
      <DialogActions onCancel={onClose}>
        <Button type="submit" look="primary" busy={saving.isPending}>
          {action}
        </Button>
      </DialogActions>
    </Form>
  );
}
