import { X509Certificate } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { z } from "zod";
import type { Route } from "../egress/policy.ts";
import { describeFileError, expandPath } from "../support/file-paths.ts";
import { LIMITS } from "../support/limits.ts";
import { refuseField } from "../support/refusal.ts";
import { formatBytes } from "../support/text.ts";
import type { TokenInput } from "./token-input.ts";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----/g;
const CA_TOO_LARGE = `A CA file has at most ${formatBytes(LIMITS.caFileBytes)}.`;

export const networkInputSchema = z.object({
  proxy_url: z.string("Write the proxy's address as text.").max(2000).optional(),
  ca_file: z.string("Write the file's path as text.").max(LIMITS.caFileBytes, CA_TOO_LARGE).optional(),
});

export interface NetworkSettings {
  /** Without its user name and password. Empty for no proxy. */
  proxy_url: string;
  /** The certificates themselves, since whoever can edit a file could otherwise add a CA of their own. */
  ca_file: string;
}

export const PROXY_LOGIN_FIELDS = ["proxy_username", "proxy_password"];

export function tidyNetwork({ proxy_url = "", ca_file = "" }: Partial<NetworkSettings>): NetworkSettings {
  return { proxy_url: parseProxyUrl(proxy_url)?.origin ?? "", ca_file: readCertificates(ca_file) };
}

/** The proxy's user name and password, from the secrets or from its address, where people often write them. */
export function proxyLoginIn(
  proxyUrl = "",
  { proxy_username, proxy_password = "" }: TokenInput = {},
): TokenInput | null {
  if (proxy_username) return { proxy_username, proxy_password };
  if (proxy_password) refuseField("token_input.proxy_username", "Enter the proxy's user name with its password.");
  const url = parseProxyUrl(proxyUrl);
  if (!url?.username) return null;
  try {
    return { proxy_username: decodeURIComponent(url.username), proxy_password: decodeURIComponent(url.password) };
  } catch {
    return refuseField("proxy_url", "Write a % in the user name or password as %25.");
  }
}

/** The proxy's user name and password in `entered`. One that is empty or absent is taken from `stored`. */
export function mergeProxyLogin(entered: TokenInput = {}, stored: TokenInput | null): TokenInput {
  if (!PROXY_LOGIN_FIELDS.some((name) => name in entered)) return {};
  return Object.fromEntries(PROXY_LOGIN_FIELDS.map((name) => [name, entered[name] || (stored?.[name] ?? "")]));
}

export function routeFor({ proxy_url, ca_file }: NetworkSettings, login: TokenInput | null): Route {
  const url = URL.parse(proxy_url);
  if (url && login) {
    url.username = encodeURIComponent(login.proxy_username ?? "");
    url.password = encodeURIComponent(login.proxy_password ?? "");
  }
  return { proxyUrl: url?.href ?? "", ca: ca_file };
}

export function isPem(text: string): boolean {
  return text.includes("-----BEGIN ");
}

/** The name of each certificate, for people to check. */
export function namesOfCertificates(pem: string): string[] {
  return certificatesIn(pem).map(({ subject }) => /^CN=(.*)$/m.exec(subject)?.[1] ?? subject.replaceAll("\n", ", "));
}

function parseProxyUrl(typed: string): URL | null {
  const text = typed.trim();
  if (text === "") return null;
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== "/") {
    refuseField("proxy_url", "Enter an HTTP proxy such as http://proxy.example.com:8080. SOCKS and PAC do not work.");
  }
  return url;
}

/** Keeps the certificates alone, so that a private key in the same file is never stored. */
function readCertificates(pathOrPem: string): string {
  if (pathOrPem.trim() === "") return "";
  const certificates = certificatesIn(isPem(pathOrPem) ? pathOrPem : readCaFile(expandPath(pathOrPem)));
  if (certificates.length === 0)
    refuseField("ca_file", 'It holds no "BEGIN CERTIFICATE". Export the CA as PEM (Base-64).');
  return certificates.join("");
}

function certificatesIn(pem: string): X509Certificate[] {
  try {
    return Array.from(
      pem.matchAll(CERTIFICATE),
      ([, base64 = ""]) => new X509Certificate(Buffer.from(base64, "base64")),
    );
  } catch {
    return refuseField("ca_file", "A certificate in it is damaged. Export the CA again.");
  }
}

function readCaFile(path: string): string {
  if (!isAbsolute(path)) refuseField("ca_file", "Give the whole path of a PEM file, or paste its text.");
  try {
    const stats = statSync(path);
    if (stats.isFile() && stats.size <= LIMITS.caFileBytes) return readFileSync(path, "utf8");
  } catch (error) {
    refuseField("ca_file", describeFileError(error, path, "read"));
  }
  return refuseField("ca_file", `${path} is not a file, or is too large. ${CA_TOO_LARGE}`);
}
