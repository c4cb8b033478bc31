import { refuseField } from "../support/refusal.ts";
import { replaceSecretsInPath } from "../support/secret-spotting.ts";

/** The start of a path, with `{path}` in the secret's place. */
export interface PathSecret {
  template: string;
  secret: string;
}

/** Unlike a placeholder, it is in no path that can be sent. */
const MARK = "\0";

/** The path up to the end of its secret's segment goes to the connection, and the rest stays with the tool. */
export function splitAfterSecret(
  path: string,
  replaceSecrets: typeof replaceSecretsInPath = replaceSecretsInPath,
): { start?: PathSecret; rest: string } {
  const secrets: string[] = [];
  const marked = replaceSecrets(path, (secret) => {
    secrets.push(secret);
    return MARK;
  });
  const [secret] = secrets;
  if (secret === undefined) return { rest: path };
  const at = marked.indexOf(MARK);
  const [, ending = "", rest = ""] = /^([^/]*(?:\/$)?)(.*)$/s.exec(marked.slice(at + 1)) ?? [];
  const beginning = marked.slice(0, at);
  if (secrets.length > 1 || (beginning + ending).includes("{"))
    refuseField(
      "endpoint",
      "Its path has a secret after an argument or another secret. Put fixed text before it, or mark one as not secret.",
    );
  return { start: { template: `${beginning}{path}${ending}`, secret }, rest };
}
