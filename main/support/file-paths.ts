import { homedir } from "node:os";
import { systemCodeOf } from "./refusal.ts";

const FILE_ERROR_CAUSES: Partial<Record<string, string>> = {
  EISDIR: "it is a directory, not a file",
  ENOTDIR: "a part of the path is a file, not a directory",
  EEXIST: "a file already exists on that path",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is exceeded",
  ENAMETOOLONG: "the path is too long",
  ELOOP: "its symbolic links form a loop",
  EBUSY: "another program has locked it",
};

/** Removes the quotes that a file manager or terminal puts around a copied path, and expands a leading `~`. */
export function expandPath(path: string): string {
  return path
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2")
    .replace(/^~(?=$|[/\\])/, () => homedir());
}

/** A sentence that names `path` and the cause of a file system error. Only a rare cause is given by its code. */
export function describeFileError(error: unknown, path: string, operation: "read" | "written" | "executed"): string {
  const code = systemCodeOf(error) ?? "unknown";
  if (code === "ENOENT" && operation !== "written") return `${path} does not exist.`;
  const cause = code === "ENOENT" ? "its directory does not exist" : FILE_ERROR_CAUSES[code];
  return `${path} cannot be ${operation}: ${cause ?? `system error ${code}`}.`;
}
