import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export function makeTempDir() {
  return mkdtempSync(join(tmpdir(), "toolbooth-test-"));
}

export function removeDir(path) {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}

/** Writes files by their relative paths. A plain object is written as JSON. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const isText = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(root, name), isText ? content : JSON.stringify(content, null, 2));
  }
  return root;
}

/** The files under `root` that hold `text`, as UTF-8, UTF-16, hex or base64. */
export function filesContaining(root, text) {
  const bytes = Buffer.from(text);
  const needles = [bytes, Buffer.from(text, "utf16le"), bytes.toString("hex"), bytes.toString("base64").slice(0, -4)];
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => needles.some((needle) => readFileSync(path).includes(needle)));
}
