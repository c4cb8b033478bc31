import { registerSecrets } from "../platform/log/secret-registry.ts";
import { hashToken, newToken } from "../support/tokens.ts";

/** The browser tabs that may act as the administrator. They last until the app stops. */
export class SignIns {
  readonly #tokens = new Set<string>();
  readonly #codes = new Set<string>();

  /** A code for a link that signs one tab in, once. */
  issueCode(): string {
    const code = newToken();
    registerSecrets("browser sign-ins", [code]);
    this.#codes.add(hashToken(code));
    return code;
  }

  redeem(code: string): string | null {
    return this.#codes.delete(hashToken(code)) ? this.issueToken() : null;
  }

  issueToken(): string {
    const token = newToken();
    registerSecrets("browser sign-ins", [token]);
    this.#tokens.add(hashToken(token));
    return token;
  }

  isValid(token: string): boolean {
    return this.#tokens.has(hashToken(token));
  }

  /** Signs out every tab, and voids every link, that did not prove the present passphrase. */
  revokeAllBut(token: string | null): void {
    const isKept = token !== null && this.isValid(token);
    this.#codes.clear();
    this.#tokens.clear();
    if (isKept) this.#tokens.add(hashToken(token));
  }
}
