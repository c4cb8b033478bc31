import { channel } from "../../api/channel.ts";
import { client } from "../../api/client.ts";

// Session storage belongs to one tab and one port.
const TOKEN_KEY = "toolbooth-tab";

export function keepTabToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** Signs the tab in with the code of a one-time link, or with the token that it had before a reload. */
export async function resumeSession(): Promise<void> {
  const [code, token] = [takeCodeFromAddress(), sessionStorage.getItem(TOKEN_KEY)];
  if (code === null && token === null) return;
  const resumed = await Promise.race([client.session.resume.mutate({ code, token }), channel.lost]);
  if (resumed) keepTabToken(resumed);
}

function takeCodeFromAddress(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code !== null) history.replaceState(null, "", "#/");
  return code;
}

// Pasting a link into a tab that is already open changes only the fragment, and loads nothing.
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());
