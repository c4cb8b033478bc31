import { hash, randomBytes } from "node:crypto";

export const AGENT_TOKEN_PREFIX = "tb_";

export function newToken(): string {
  return randomBytes(32).toString("base64url");
}

/** Tokens are random and long, so a plain hash keeps them safe, and looking one up leaks nothing by timing. */
export function hashToken(token: string): string {
  return hash("sha256", token);
}
