import { Fragment, type ReactNode } from "react";
import { type Connection, useProvider } from "../../api/queries.ts";
import { formatBytes, formatList } from "../../ui/format.ts";
import { Facts } from "../../ui/page.tsx";
import { methodOf, storedMethodKey } from "./form/form-values.ts";

type Policy = Connection["policy"];

/** What a connection's tools may do: the very policy that its requests are checked against. */
export function PolicyView({
  connection: { key, settings, policy },
  stacked,
}: {
  connection: Connection;
  stacked?: boolean;
}): ReactNode {
  const provider = useProvider(settings.provider);
  const { methods, allowed, narrowedTo, refused, postsThatRead, requestHeaders, files, limits } = policy;
  const reading = methods.filter((method) => method === "GET" || method === "HEAD");
  const writing = methods.filter((method) => method !== "GET" && method !== "HEAD");
  const signIn = methodOf(provider, storedMethodKey(settings))?.title;
  const signInFact = settings.auth_type === "none" ? "None." : `${signIn}. Tools can neither see nor replace it.`;
  const keyFact = (
    <>
      <code>{key}</code> <span className="text-muted">in folders and commands</span>
    </>
  );
  const serverFacts = {
    Server: <code>{settings.base_url || [settings.command, ...settings.args].join(" ")}</code>,
    Tools: "Whatever that server does for them. Agents get only those that you publish, as you published them.",
    "One call": `${limits.seconds} s.`,
    "Sign-in": settings.command === "" ? signInFact : null,
    Key: keyFact,
  };
  const facts = {
    Reach: (
      <>
        Only {allowed ? "these " : ""}paths under <code>{settings.base_url}</code>
        {settings.proxy_url && !settings.base_url.startsWith("http:") && (
          <>
            , through <code>{settings.proxy_url}</code>
          </>
        )}
      </>
    ),
    Allowed: allowed && <Rules rules={allowed} methods={methods} />,
    [allowed ? "Narrowed to" : "Allowed only"]: narrowedTo && <Rules rules={narrowedTo} methods={methods} />,
    Methods: [
      reading.length > 0 && `${formatList(reading)} ${reading.length > 1 ? "read" : "reads"}.`,
      writing.length > 0 ? `${formatList(writing)} ${writing.length > 1 ? "write" : "writes"}.` : "Nothing can write.",
    ]
      .filter(Boolean)
      .join(" "),
    "POSTs that read": postsThatRead.length > 0 ? <Paths paths={postsThatRead} /> : null,
    Refused: refused.length > 0 ? <Refusals refused={refused} /> : null,
    Headers: requestHeaders ? (
      <code>{requestHeaders.join(", ")}</code>
    ) : (
      "Any that carries no credential and does not steer the request."
    ),
    "Refused query keys": <code>{policy.refusedParams.join(", ")}</code>,
    Files: files ? (
      <>
        Up to {formatBytes(limits.file_bytes)}. Only a download follows redirects
        {files.storageHosts.length > 0 ? (
          <>
            , to <code>{files.storageHosts.join(", ")}</code>
          </>
        ) : (
          ", on this host"
        )}
        .
        <Paths paths={files.filePaths} />
      </>
    ) : (
      "None. Redirects are not followed."
    ),
    "One call": `${limits.seconds} s and ${limits.requests} requests, each with a body of ${formatBytes(limits.request_bytes)} and a reply of ${formatBytes(limits.reply_bytes)} at most.`,
    "Sign-in": signInFact,
    Key: keyFact,
  };
  return <Facts facts={settings.provider === "mcp" ? serverFacts : facts} stacked={stacked} />;
}

function Rules({ rules, methods }: { rules: NonNullable<Policy["allowed"]>; methods: Policy["methods"] }): ReactNode {
  return (
    <ul className="flex flex-col gap-1.5">
      {rules.map((rule, index) => {
        const usable = rule.methods.filter((method) => methods.includes(method));
        return (
          usable.length > 0 && (
            <li key={index}>
              <span className="font-medium">{usable.join(", ")}</span> <span className="text-muted">{rule.title}</span>
              <Paths paths={rule.paths} />
            </li>
          )
        );
      })}
    </ul>
  );
}

function Refusals({ refused }: Pick<Policy, "refused">): ReactNode {
  return (
    <details>
      <summary className="w-fit rounded select-none">
        {refused.flatMap(({ paths }) => paths).length} kinds of path, however they are spelt
      </summary>
      <ul className="flex flex-col gap-1.5 pt-1.5">
        {refused.map(({ paths, because }) => (
          <li key={because}>
            <span className="text-muted">Because it {because}:</span>
            <Paths paths={paths} />
          </li>
        ))}
      </ul>
    </details>
  );
}

/** Shows a pattern's `a|b` as `{a, b}`, which can wrap and is easier on the eye. */
function Paths({ paths }: { paths: readonly string[] }): ReactNode {
  return paths.map((path) => (
    <code key={path} className="block pl-3 -indent-3 wrap-break-word">
      {path
        .split("/")
        .slice(1)
        .map((segment, index) => (
          <Fragment key={index}>
            <wbr />/{segment.includes("|") ? `{${segment.replaceAll("|", ", ")}}` : segment}
          </Fragment>
        ))}
    </code>
  ));
}
