import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { Button } from "../../ui/button.tsx";
import { Form, FormProblem, TextField } from "../../ui/form.tsx";

interface Props {
  action: string;
  needsCurrent?: boolean;
  onDone?: () => void;
}

/** Sets the first passphrase, or another. */
export function PassphraseForm({ action, needsCurrent = false, onDone }: Props): ReactNode {
  const [current, setCurrent] = useState("");
  const [passphrase, setPassphrase] = useState("");
  const [repeated, setRepeated] = useState("");
  const save = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: async () => {
      if (passphrase !== repeated) throw new Error("The two passphrases differ. Type them again.");
      await client.session.setPassphrase.mutate({ passphrase, current });
      await refresh("status");
    },
    onSuccess: onDone,
  });
  return (
    <Form onSubmit={save.mutate} error={save.error}>
      {needsCurrent && (
        <TextField
          label="Current passphrase"
          name="current"
          type="password"
          autoComplete="current-password"
          autoFocus
          value={current}
          onChange={setCurrent}
        />
      )}
      <TextField
        label="New passphrase"
        name="passphrase"
        type="password"
        autoComplete="new-password"
        autoFocus={!needsCurrent}
        hint="At least 8 characters. Several unrelated words work well."
        value={passphrase}
        onChange={setPassphrase}
      />
      <TextField
        label="Repeat it"
        type="password"
        autoComplete="new-password"
        value={repeated}
        onChange={setRepeated}
      />
      <FormProblem />
      <Button type="submit" look="primary" busy={save.isPending}>
        {action}
      </Button>
    </Form>
  );
}
