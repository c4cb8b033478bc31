import { z } from "zod";
import { HEADER_VALUE } from "../egress/headers.ts";

const MAX_SECRET_LENGTH = 16_000;
const TOO_LONG = `Use at most ${MAX_SECRET_LENGTH} characters.`;

export const tokenInputSchema = z.record(
  z.string(),
  // A custom form may ask for these. Longer numbers would already have lost digits.
  z.preprocess(
    (value) => (typeof value === "boolean" || Number.isSafeInteger(value) ? String(value) : value),
    z.string("Write the value as text, in quotes."),
  ),
);
/** A connection's secret values, by name. */
export type TokenInput = Record<string, string>;

export function secretText(what: string): z.ZodString {
  return z.string(`Enter the ${what}.`).max(MAX_SECRET_LENGTH, TOO_LONG);
}

/** A token as people paste it, with white space around it. */
export function pastedToken(what: string): z.ZodString {
  return z
    .string(`Enter the ${what}.`)
    .trim()
    .min(1, `Enter the ${what}.`)
    .max(MAX_SECRET_LENGTH, TOO_LONG)
    .regex(HEADER_VALUE, `The ${what} holds a line break or a character outside ASCII. Copy it again.`);
}

/** The value of a Basic header, and the forms in which a provider could echo it. */
export function basicAuth(username: string, password: string): { authorization: string; echoes: string[] } {
  const encoded = Buffer.from(`${username}:${password}`).toString("base64");
  return { authorization: `Basic ${encoded}`, echoes: [encoded, encoded.replace(/=+$/, "")] };
}

/** APIs that take their key as the user name ask for no password, or for a filler. */
export function secretOfLogin(username: string, password: string): string {
  return /^(?:x|api_token|x-oauth-basic)?$/i.test(password) ? username : password;
}

/** A secret may be typed with its scheme ("Bearer abc…"), and the provider may echo only what follows, or decode it. */
export function echoesOf(secret: string): string[] {
  const bare = secret.replace(/^\S+\s+/, "");
  const login = /^Basic\s/i.test(secret) ? Buffer.from(bare, "base64").toString() : "";
  const [, username = "", password = ""] = /^([^:]*):(.*)$/s.exec(login) ?? [];
  return [...new Set([secret, bare, secretOfLogin(username, password)])].filter(Boolean);
}
