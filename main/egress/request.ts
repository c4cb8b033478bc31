import { z } from "zod";
import { FORM_TYPE, isJsonMediaType, JSON_TYPE, mediaTypeOf } from "../support/media-types.ts";
import { formatBytes } from "../support/text.ts";
import { type FileBody, holdsHandle, isMeantAsHandle } from "./files.ts";
import { checkHeaders } from "./headers.ts";
import { checkPathRules } from "./path-rules.ts";
import { type Destination, type Effect, type Method, METHODS, type RequestPolicy } from "./policy.ts";
import { refuse } from "./request-error.ts";
import { buildUrl, checkFieldKeys, Delimited, encodeFields } from "./url.ts";

/** A request that the policy allows, exactly as it will be sent, short of the credential. */
export interface CheckedRequest {
  method: Method;
  url: URL;
  headers: Record<string, string>;
  body: string | FileBody | undefined;
  responseType: "json" | "text" | "file";
  effect: Effect;
  /** The tool picks fields from the response, so an error must not quote the rest. */
  isBodyPrivate?: boolean;
}

/** As a `path`, the base URL with no slash after it. An empty path is refused, since it mostly means a missing value. */
export const BASE_URL_ITSELF = Symbol("the base URL itself");

const fieldValue = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const fieldsSchema = z.record(
  z.string(),
  z.union(
    [fieldValue, z.array(fieldValue), z.instanceof(Delimited)],
    "must be text, a number, a boolean or an array of those",
  ),
  "must be an object",
);

const optionsSchema = z.strictObject(
  {
    method: z
      .string("must be text")
      .toUpperCase()
      .pipe(z.enum(METHODS, `must be one of ${METHODS.join(", ")}`))
      .default("GET"),
    path: z.union(
      [z.string().min(1, 'is empty. Use "/" for the base URL itself'), z.symbol().transform(() => "")],
      "is required",
    ),
    params: fieldsSchema.default({}),
    headers: z.record(z.string(), z.string("must be text"), "must be an object").default({}),
    data: z.unknown().optional(),
    responseType: z.enum(["json", "text", "file"], 'must be "json", "text" or "file"').default("json"),
  },
  {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `"${issue.keys[0]}" is not an option. The options are method, path, params, headers, data and responseType`
        : "request() takes one object of options",
  },
);

/** Turns a tool's options into the request to send, or refuses them by naming the rule. It opens no socket. */
export function checkRequest(
  options: unknown,
  { baseUrl, policy, credential }: Destination,
  findFile: (handle: unknown) => FileBody,
): CheckedRequest {
  const { method, path, params, data, responseType, ...authored } = parseOptions(optionsSchema, options);
  const reservedKeys = [...policy.refusedParams, ...Object.keys(credential.params)];
  checkFieldKeys(params, reservedKeys);
  const url = buildUrl(baseUrl, path, encodeFields(params));
  const [isDownload, isUpload] = [responseType === "file", isMeantAsHandle(data, policy.files !== null)];
  const pathUnderBase = url.pathname.slice(baseUrl.pathname.replace(/\/$/, "").length);
  const effect = checkPathRules(policy, method, pathUnderBase, isDownload);
  const headers = checkHeaders(authored.headers, Object.keys(credential.headers), policy);
  if ((isDownload || isUpload) && !policy.files) refuse("this connection moves no files.");
  if (isDownload && method !== "GET") refuse('only a GET can have responseType "file".');

  let body: CheckedRequest["body"];
  if (data !== undefined) {
    if (method === "GET" || method === "HEAD") refuse(`a ${method} request has no body. Use "params", not "data".`);
    const authoredType = headers.get("content-type");
    body = isUpload ? findFile(data) : encodeBody(data, authoredType ?? JSON_TYPE, reservedKeys, policy);
    const type = typeof body === "string" ? (authoredType ?? JSON_TYPE) : uploadTypeOf(body, authoredType);
    headers.set("content-type", type);
  }
  const defaults = { accept: responseType === "json" ? JSON_TYPE : "*/*", ...policy.defaultHeaders };
  for (const [name, value] of Object.entries(defaults)) if (!headers.has(name)) headers.set(name, value);
  return { method, url, headers: Object.fromEntries(headers), body, responseType, effect };
}

function encodeBody(data: unknown, contentType: string, reservedKeys: string[], policy: RequestPolicy): string {
  // With two types in one header, a server may read as a form what was checked as JSON.
  const isOneType = !contentType.includes(",");
  let body: string;
  if (isOneType && isJsonMediaType(contentType)) {
    body = JSON.stringify(data);
    if (holdsHandle(body)) refuse('a file handle must be the whole of "data", not a part of it.');
  } else if (isOneType && !policy.isStrict && mediaTypeOf(contentType) === FORM_TYPE) {
    const fields = parseOptions(z.object({ data: fieldsSchema }), { data }).data;
    checkFieldKeys(fields, reservedKeys);
    body = encodeFields(fields);
  } else {
    refuse(`"data" is sent as JSON${policy.isStrict ? "" : ` or as ${FORM_TYPE}`}, not as ${contentType}.`);
  }
  const limit = policy.limits.request_bytes;
  return Buffer.byteLength(body) <= limit ? body : refuse(`the body is larger than ${formatBytes(limit)}.`);
}

function uploadTypeOf({ handle: { mimeType } }: FileBody, authoredType: string | undefined): string {
  if (authoredType !== undefined && mediaTypeOf(authoredType) !== mimeType) {
    refuse(`the file is ${mimeType}, so Content-Type cannot be ${authoredType}. Leave it out.`);
  }
  // Nobody has checked its fields, and one of them could change the method.
  if (mimeType === FORM_TYPE || mimeType.startsWith("multipart/")) refuse(`a server would read ${mimeType} as a form.`);
  return mimeType;
}

function parseOptions<T>(schema: z.ZodType<T>, options: unknown): T {
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const subject = issue?.path.length ? `"${issue.path.join(".")}" ` : "";
  return refuse(`${subject}${issue?.message}.`);
}
