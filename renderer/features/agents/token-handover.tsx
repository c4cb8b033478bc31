import { type ReactNode, useState } from "react";
import { useSettings } from "../../api/queries.ts";
import { CodeBlock } from "../../ui/code-block.tsx";
import { Section } from "../../ui/page.tsx";
import { ClientSetup } from "./client-setup.tsx";

/** A token that was just issued, and the ways to give it to a client. */
export function TokenHandover({ agent, token }: { agent: { id: string; name: string }; token: string }): ReactNode {
  const { port } = useSettings();
  const [isReplaced, setReplaced] = useState(false);
  return (
    <>
      {!isReplaced && (
        <Section
          title="For any MCP client"
          hint={
            <>
              Give it <code>http://127.0.0.1:{port}/mcp</code>, with this token as a bearer header. Copy it now:
              Toolbooth keeps only its hash.
            </>
          }
        >
          <CodeBlock label="Token" text={token} copyable />
        </Section>
      )}
      <Section title={isReplaced ? "Connected" : "Or let Toolbooth set up your client"}>
        <ClientSetup agent={agent} token={isReplaced ? undefined : token} onConnected={() => setReplaced(true)} />
      </Section>
    </>
  );
}
