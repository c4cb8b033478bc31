export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] as const;
export type Method = (typeof METHODS)[number];

export type Effect = "read" | "write";

/** Paths are patterns, as `path-patterns.ts` reads them. */
export interface AllowedPaths {
  methods: readonly Method[];
  paths: readonly string[];
  /** Heads the rule where the policy is shown. */
  title?: string;
}

interface RefusedPaths {
  paths: readonly string[];
  /** Completes "…is refused, because it". */
  because: string;
}

interface FilePolicy {
  /** Where a download may be redirected to: `host`, `host:port` or `*.domain`. */
  storageHosts: readonly string[];
  /** Paths that may be read only as files. */
  filePaths: readonly string[];
}

export interface CallLimits {
  seconds: number;
  requests: number;
  request_bytes: number;
  reply_bytes: number;
  file_bytes: number;
}

/** What may be sent to one connection, and what of the replies its tools may see. */
export interface RequestPolicy {
  /** Whose policy a refusal names. */
  owner: string;
  methods: readonly Method[];
  /** Null allows every path under the base URL. */
  allowed: readonly AllowedPaths[] | null;
  /** The connection's own list, which a request must match as well. */
  narrowedTo: readonly AllowedPaths[] | null;
  refused: readonly RefusedPaths[];
  postsThatRead: readonly string[];
  /** What a `{name}` in a pattern stands for, with its leading slash. */
  placeholders: Readonly<Record<string, RegExp>>;
  /** An ending that the provider ignores, such as `.json`. */
  optionalEnding?: string;
  /** Refuses `;` and encoded slashes in paths, and form bodies. */
  isStrict: boolean;
  /** In lower case, as are the names of headers. */
  refusedParams: readonly string[];
  /** Null allows every header that carries no credential and does not steer the request. */
  requestHeaders: readonly string[] | null;
  defaultHeaders?: Readonly<Record<string, string>>;
  /** A name that ends in `*` passes every header that starts with it. */
  replyHeaders: readonly string[];
  /** Text fields that are taken out of every reply. */
  hiddenFields?: readonly string[];
  /** Finds the provider's own words in the JSON of an error reply. */
  readError?: (body: unknown) => string;
  files: FilePolicy | null;
  limits: CallLimits;
}

/** A connection's credential, ready to be put on a request. Only this folder ever sends one. */
export interface Credential {
  /** A null is not sent, but keeps tools from using that name. */
  headers: Record<string, string | null>;
  params: Record<string, string | null>;
  /** Goes between the host and the request's own path. */
  path?: string;
  /** The values to mask wherever a provider echoes them. */
  secrets: string[];
  /** The account's name, where the credential itself tells it. */
  account?: string;
}

export const NO_CREDENTIAL: Credential = { headers: {}, params: {}, secrets: [] };

/** Credentials that expire. `current` and `replace` reject with a `RequestError` if there is none to be had. */
export interface TokenSource {
  current(): Promise<Credential>;
  /** Gives another credential in place of one that met a 401. */
  replace(rejected: Credential): Promise<Credential>;
  /** Told when a credential has got a 2xx. */
  noteAccepted(credential: Credential): void;
}

/** How HTTPS requests leave this computer. Either part may be empty. */
export interface Route {
  /** With its user name and password. */
  proxyUrl: string;
  /** Certificates to trust besides the usual ones, as PEM. */
  ca: string;
}

/** Everything that a request needs to know about its connection. */
export interface Destination {
  baseUrl: URL;
  policy: RequestPolicy;
  route: Route;
  credential: Credential;
  /** If present, its credentials are sent in place of `credential`. */
  tokens?: TokenSource;
}
