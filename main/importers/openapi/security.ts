import type { PathSecret } from "../../connections/path-secret.ts";
import { type Pairs, type SignIn, signInFor } from "../../connections/sign-in-for.ts";
import { basicAuth } from "../../connections/token-input.ts";
import type { JsonObject } from "../../support/json.ts";
import { listIn, objectIn, orLeftOut, textIn } from "../description.ts";
import type { References } from "../references.ts";

/** Many documents list a credential as an ordinary parameter. An agent must never be asked for one. */
const CREDENTIAL_NAME =
  /^(?:x[-_])?(?:authorization|h?api[-_]?key|(?:api|access|o?auth|private)[-_]?token|(?:ocp-apim-)?subscription-key)$/i;

const BEARER: Pairs[number] = ["Authorization", "Bearer {{token}}"];

/** How a document's operations sign in. */
export class Security {
  readonly notes = new Set<string>();
  readonly #schemes: Map<string, JsonObject>;

  constructor(
    private readonly document: JsonObject,
    references: References,
  ) {
    const stated = objectIn(objectIn(document.components).securitySchemes ?? document.securityDefinitions);
    this.#schemes = new Map(
      Object.entries(stated).map(([name, scheme]) => [name, { ...orLeftOut(() => references.require(scheme)) }]),
    );
  }

  /** Says in `notes` if the parameter is one, unless the document itself makes that plain. */
  isCredential(parameter: JsonObject, notes: string[]): boolean {
    const name = textIn(parameter.name);
    const isDeclared = this.#schemes
      .values()
      .some((scheme) => scheme.in === parameter.in && textIn(scheme.name).toLowerCase() === name.toLowerCase());
    if (isDeclared || !seemsCredential(parameter)) return isDeclared;
    notes.push(`The parameter "${name}" is left out: credentials come from the connection.`);
    return true;
  }

  signInOf(operation: JsonObject, parameters: JsonObject[], path: PathSecret | undefined): SignIn | null {
    const stated = operation.security ?? this.document.security;
    const alternatives = stated
      ? listIn(stated).map((each) => Object.entries(objectIn(each)))
      : Array.from(this.#schemes.keys(), (name): [string, unknown][] => [[name, []]]);
    const usable = alternatives.map((needs) => this.#signInWith(needs, path)).find(Boolean);
    if (usable) return usable;
    for (const [name] of alternatives.flat())
      this.notes.add(`The sign-in "${name}" is of a kind that cannot be imported.`);
    const keys = parameters.filter((each) => each.in !== "formData" && seemsCredential(each));
    return signInSending(
      keys.map((each) =>
        /^authorization$/i.test(textIn(each.name)) ? { scheme: "bearer" } : { ...each, type: "apiKey" },
      ),
      path,
    );
  }

  #signInWith(needs: [scheme: string, scopes: unknown][], path: PathSecret | undefined): SignIn | null {
    const schemes = needs.map(([name]) => this.#schemes.get(name) ?? {});
    const [{ flows, flow, tokenUrl } = {}] = schemes;
    const token_url = textIn(flow === "application" ? tokenUrl : objectIn(objectIn(flows).clientCredentials).tokenUrl);
    if (schemes.length === 1 && token_url.startsWith("https://") && !token_url.includes("{")) {
      if (needs.some(([, scopes]) => listIn(scopes).length > 0))
        this.notes.add("OAuth scopes are not imported. Add those that your tools need in the connection's settings.");
      const token_input = { client_id: "{{client_id}}", client_secret: "{{client_secret}}" };
      return { auth_type: "oauth2", auth_options: { grant: "client_credentials", token_url }, token_input };
    }
    if (schemes.some(({ type }) => type === "oauth2" || type === "openIdConnect")) {
      this.notes.add(
        "The API signs in with OAuth. Give an access token, or set up OAuth in the connection's settings.",
      );
    }
    return signInSending(schemes, path);
  }
}

function seemsCredential({ in: place, name, description }: JsonObject): boolean {
  if (place !== "header" && place !== "query" && place !== "formData") return false;
  const isSaidToBe = name === "token" && /^(?:auth|api |access )/i.test(textIn(description));
  return isSaidToBe || (place !== "formData" && CREDENTIAL_NAME.test(textIn(name)));
}

function signInSending(schemes: JsonObject[], path: PathSecret | undefined): SignIn | null {
  const sent = { headers: new Map<string, string>(), params: new Map<string, string>() };
  for (const { type, scheme, in: place, name } of schemes) {
    const kind = textIn(scheme ?? type).toLowerCase();
    if (type === "apiKey" && place === "cookie") sent.headers.set("Cookie", `${textIn(name)}={{cookie}}`);
    else if (type === "apiKey") sent[place === "query" ? "params" : "headers"].set(textIn(name), "{{key}}");
    else if (kind === "basic")
      sent.headers.set("Authorization", basicAuth("{{username}}", "{{password}}").authorization);
    else if (["bearer", "oauth2", "openidconnect"].includes(kind)) sent.headers.set(...BEARER);
    else return null;
  }
  return schemes.length === 0 && !path
    ? null
    : signInFor({ headers: [...sent.headers], params: [...sent.params], path });
}
