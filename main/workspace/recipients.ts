import type { ConnectionSettings } from "../connections/connection.ts";
import { namesOfCertificates } from "../connections/network.ts";
import { tokenUrlOf } from "../connections/oauth/options.ts";

/** Whoever else could see the credentials, for the person who loads someone else's folder. */
export function otherRecipients(settings: ConnectionSettings): string[] {
  const tokenUrl = settings.auth_type === "oauth2" ? String(tokenUrlOf(settings)) : "";
  const usesHttps = [settings.base_url, tokenUrl].some((url) => !url.startsWith("http:") && url !== "");
  return [
    tokenUrl && `tokens from ${tokenUrl}`,
    // Plain HTTP stays on this computer, and takes no proxy.
    settings.proxy_url && usesHttps && `through the proxy ${settings.proxy_url}`,
    settings.ca_file && `also trusting ${namesOfCertificates(settings.ca_file).join(", ")}`,
  ].flatMap((line) => line || []);
}
