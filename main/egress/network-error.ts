import { systemCodeOf } from "../support/refusal.ts";
import { RequestError, type RequestFailure } from "./request-error.ts";

/** Describes a failure from its code alone, since the rest of the error may hold the credential. */
export function networkError(error: unknown, host: string, wasStopped = false): RequestError {
  if (error instanceof RequestError) return error;
  const code = systemCodeOf(error) ?? "no error code";
  const describe = (failure: RequestFailure, cause: string): RequestError =>
    new RequestError(failure, `${cause} (${code}).`);
  if (wasStopped) return new RequestError("network", `The request was stopped before ${host} had answered.`);
  if (code === "ENOTFOUND" || code === "EAI_AGAIN") return describe("dns", `The name ${host} was not found`);
  if (/CERT|TLS|SSL|SIGNATURE|^EPROTO$/.test(code)) return describe("tls", `No trusted TLS connection to ${host}`);
  if (code === "ECONNREFUSED") return describe("network", `${host} refused the connection`);
  if (/^(?:Z_|ERR__|ZSTD_)/.test(code)) return describe("reply", "The reply could not be decompressed");
  return describe("network", `The connection to ${host} failed`);
}

export function proxyError(
  host: string,
  { statusCode, error }: { statusCode?: number; error?: unknown },
): RequestError {
  if (statusCode === undefined)
    return new RequestError("proxy", `The proxy failed. ${networkError(error, host).message}`);
  const cause = statusCode === 407 ? "wants another user name or password" : "would not connect to the provider";
  return new RequestError("proxy", `The proxy ${host} ${cause} (HTTP ${statusCode}).`);
}
