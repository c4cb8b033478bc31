import { SANDBOX_LIMITS } from "../../sandbox/limits.ts";
import type { AuthType } from "../connections/auth.ts";
import type { Grant } from "../connections/oauth/options.ts";
import type { RequestPolicy } from "../egress/policy.ts";
import { isJsonObject } from "../support/json.ts";
import { LIMITS } from "../support/limits.ts";

/** One way to sign in to a provider, with what the form says about it. */
interface SignInMethod {
  auth_type: AuthType;
  grant?: Grant;
  title: string;
  /** What to do at the vendor first. */
  steps?: string[];
  /** The vendor's words for fields of the form, by their names in the API. */
  labels?: Record<string, string>;
  /** Asked for unless the connection names its own. */
  scopes?: string[];
}

/** Where a vendor's OAuth differs from a custom API's, for which the administrator gives every address. */
interface OAuthProfile {
  /** Both are relative to the sign-in host: that of `token_url` if one is given, or else the API's. */
  authorizePath: string;
  tokenPath: string;
  /** The hosts besides the API's that `token_url` may name. */
  signInHosts?: RegExp;
  /** Set where the API's own host issues no tokens. */
  signInHostExample?: string;
  callbackHost: "localhost" | "127.0.0.1";
  clientAuth: "basic" | "body";
  /** Sends a request to `tokenPath` as JSON, with these fields as well. */
  jsonFields?: Record<string, number>;
  jwt?: { audienceFor: (baseUrl: URL) => string; signsClientToo?: boolean };
  /** The field of a token reply that names the API to which the token belongs. */
  originField?: string;
}

export interface TestRequest {
  path: string;
  params?: Record<string, string | string[]>;
}

export interface SignInTest {
  /** Absent where the administrator names the path. */
  request?: TestRequest;
  /** Asked after `request`, if that does not tell who is signed in. It may fail. */
  whoAmI?: TestRequest;
  /** Who is signed in, or null if the reply shows that nobody is. `account` is what the credential says. */
  identify: (data: unknown, account: string | undefined) => string | null | undefined;
}

export interface Provider {
  id: string;
  title: string;
  address: { label: string; example: string; hint: string };
  policy: RequestPolicy;
  /** The first is the one that the form starts with. */
  signIn: SignInMethod[];
  /** Why a grant that people may expect is not offered. */
  unusableGrants?: Partial<Record<Grant, string>>;
  oauth?: OAuthProfile;
  tidyUsername?: (username: string) => string;
  test: SignInTest & {
    /** What a 403 means. */
    forbidden: string;
  };
  /** For a second API on the same host, whose credentials `test` turns down. */
  otherApiTest?: SignInTest;
}

export interface BuiltInProvider extends Provider {
  /** Matches the provider's name as people spell it, reduced to lower-case letters and digits. */
  names: RegExp;
  /** Hosts that must never be reached under another policy. */
  vendorHosts: RegExp;
  apiHosts: RegExp;
  /** The API's host for what people paste: a bare name, the host of a link to the UI, or nothing. */
  apiHostFor: (pasted: string) => string;
}

/** What every policy starts from. */
export const BASE_POLICY = {
  narrowedTo: null,
  postsThatRead: [],
  placeholders: {},
  refusedParams: ["_method", "_httpmethod", "access_token", "oauth_token", "hapikey"],
  files: null,
  limits: {
    seconds: LIMITS.callMs / 1000,
    requests: SANDBOX_LIMITS.requests,
    request_bytes: LIMITS.requestBodyBytes,
    reply_bytes: LIMITS.replyBytes,
    file_bytes: LIMITS.fileBytes,
  },
} satisfies Partial<RequestPolicy>;

export const USUAL_REQUEST_HEADERS = ["accept", "content-type"];
export const USUAL_REPLY_HEADERS = ["content-type", "etag", "last-modified", "retry-after"];

/** The texts and numbers at a dotted path of a reply, in order. Arrays are entered, and `*` stands for every key. */
export function textsAt(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsAt(item, path));
  if (path === "") return (typeof value === "string" && value !== "") || typeof value === "number" ? [`${value}`] : [];
  if (!isJsonObject(value)) return [];
  const [key = "", ...rest] = path.split(".");
  return textsAt(key === "*" ? Object.values(value) : value[key], rest.join("."));
}

/** Reads error replies in which the provider's words stand at any of these paths. */
export function errorFrom(...paths: string[]): (body: unknown) => string {
  return (body) => [...new Set(paths.flatMap((path) => textsAt(body, path)))].join(": ");
}
