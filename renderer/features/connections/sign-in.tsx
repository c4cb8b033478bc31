import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { useSubscription } from "@trpc/tanstack-react-query";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { client, api } from "../../api/client.ts";
import { type Connection, useProvider, useStatus } from "../../api/queries.ts";
import { Button, buttonStyle } from "../../ui/button.tsx";
import { CopyButton } from "../../ui/code-block.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { formatAlias } from "../../ui/format.ts";
import { InertText } from "../../ui/inert-text.tsx";
import { Notice } from "../../ui/notice.tsx";
import { inputFrom, storedMethodKey, valuesFrom } from "./form/form-values.ts";
import { TestResult } from "./form/notices.tsx";

export function needsBrowser({ settings }: Connection): boolean {
  return storedMethodKey(settings) === "authorization_code";
}

/** Says when OAuth needs a person. The page's address opens the sign-in, so that the form can lead straight to it. */
export function SignInNotice({ connection }: { connection: Connection }): ReactNode {
  const { id: connectionId, signIn } = connection;
  const navigate = useNavigate({ from: "/connections/$connectionId" });
  const isSigningIn = useSearch({ from: "/connections/$connectionId" }).signIn === true;
  const retry = useMutation(api.connections.retrySignIn.mutationOptions());
  const action = needsBrowser(connection) ? (
    <Link
      to="/connections/$connectionId"
      params={{ connectionId }}
      search={{ signIn: true }}
      replace
      className={buttonStyle("primary")}
    >
      {signIn.state === "reconnect" ? "Reconnect" : "Sign in"}
    </Link>
  ) : (
    <Button look="primary" busy={retry.isPending} onClick={() => retry.mutate({ id: connectionId })}>
      Reconnect
    </Button>
  );
  return (
    <>
      {signIn.state !== "ready" && (
        <Notice bar tone={signIn.state === "reconnect" ? "bad" : "warn"} actions={action}>
          Its tools cannot run until it is signed in. <InertText>{signIn.problem ?? ""}</InertText>
        </Notice>
      )}
      {isSigningIn && (
        <SignInDialog connection={connection} onClose={() => void navigate({ search: {}, replace: true })} />
      )}
    </>
  );
}

function SignInDialog({ connection, onClose }: { connection: Connection; onClose: () => void }): ReactNode {
  const { shell } = useStatus();
  const {
    data: url,
    error,
    reset,
  } = useSubscription(api.connections.signIn.subscriptionOptions({ id: connection.id }));
  const isDone = url === null;
  return (
    <Dialog
      title={`Sign in to ${formatAlias(connection.settings)}`}
      description="You sign in on the provider's own page, so Toolbooth never sees your password."
      onClose={onClose}
    >
      {error && (
        <Notice tone="bad">
          <InertText>{error.message}</InertText>
        </Notice>
      )}
      {isDone && <SignedIn connection={connection} />}
      {!error && url && (
        <div className="flex items-center gap-2">
          <LoaderCircle className="animate-spin text-muted" />
          <span className="flex-1">
            {shell === "desktop"
              ? "Waiting for your browser. If none opened, copy the link."
              : "Waiting for you to sign in."}
          </span>
          <CopyButton label="Sign-in link" text={url} />
        </div>
      )}
      <div className="flex justify-end gap-2">
        <Button look={isDone ? "primary" : "plain"} onClick={onClose}>
          {isDone ? "Done" : "Cancel"}
        </Button>
        {error && (
          <Button look="primary" onClick={reset}>
            Try again
          </Button>
        )}
        {!error && url && shell === "browser" && (
          <a href={url} target="_blank" rel="noreferrer" className={buttonStyle("primary")}>
            Open the sign-in page
          </a>
        )}
      </div>
    </Dialog>
  );
}

/** Shows at once whose account it is. A custom API has no known request for that. */
function SignedIn({ connection: { id, settings } }: { connection: Connection }): ReactNode {
  const provider = useProvider(settings.provider);
  const { data } = useQuery({
    queryKey: ["test after sign-in", id],
    queryFn: () =>
      client.connections.test.mutate({
        ...inputFrom(valuesFrom(provider, settings), provider, []),
        id,
        path: "",
      }),
    enabled: provider.isBuiltIn,
    gcTime: 0,
  });
  return data ? <TestResult result={data} /> : <Notice tone="good">Signed in.</Notice>;
}
