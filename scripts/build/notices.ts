// Third-party notices, from the packages that the bundler really read and those that ship whole.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import manifest from "../../package.json" with { type: "json" };

const NOTICE_FILE = /^(?:licen[sc]e|copying|notice|third-?party-?notice)/i;
const RULE = "=".repeat(80);

/** Adds to `directories` each package that has code, styles or fonts in the bundle. */
export function recordPackages(directories: Set<string>): Plugin {
  return {
    name: "record-packages",
    enforce: "pre",
    // A style sheet's imports are inlined without ever becoming modules.
    transform: {
      filter: { id: /\.css$/ },
      handler(css) {
        for (const [, name] of css.matchAll(/^@import "((?:@[\w-]+\/)?\w[\w-]*)/gm))
          directories.add(`node_modules/${name}`);
      },
    },
    generateBundle(_, bundle) {
      const ids = Object.values(bundle).flatMap((file) => (file.type === "chunk" ? file.moduleIds : []));
      for (const id of ids) {
        const directory = /node_modules\/(?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+/.exec(id.replaceAll("\\", "/"));
        if (directory) directories.add(directory[0]);
      }
    },
  };
}

export function createNotices(bundled: string[]): string {
  // The bundlers add helpers of their own to the output.
  const whole = [...Object.keys(manifest.dependencies), "node-gyp-build"];
  const shipped = [...whole, "vite", "rolldown"].map((name) => `node_modules/${name}`);
  const notices = new Set([...bundled, ...shipped].map(readNotice));
  const preface =
    "Toolbooth includes the software below. The source of each is the npm package of that name and version.\n" +
    "In the desktop app, the notices of Electron, Chromium and Node.js are in LICENSE.electron.txt and LICENSES.chromium.html.";
  return `${[preface, ...[...notices].sort()].join(`\n\n${RULE}\n`)}\n`;
}

function readNotice(directory: string): string {
  const read = (file: string): string => readFileSync(join(directory, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string | undefined>;
  const texts = readdirSync(directory)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  if (texts.length === 0 && !license) throw new Error(`${directory} states no license, so it cannot be shipped.`);
  const body = texts.join("\n\n") || "The package names this license, and comes with no text of it.";
  return `${name} ${version}${license ? ` (${license})` : ""}\n${RULE}\n\n${body}`;
}
