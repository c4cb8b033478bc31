import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

const SOURCE_MAP_COMMENT = /^\/[/*]# sourceMappingURL=/m;
/** The constant, the dev server's nonce and client, React's hot reload and development JSX, and the DevTools menu item. */
const DEVELOPMENT_CODE =
  /DEV_SERVER_URL|vite-dev-server|\/@vite\/client|\/@react-refresh|jsxDEV\(|toggleDevTools|openDevTools/;

/** Asserts that the installation at `root` has no source map and no dev server code, and turns DevTools off. */
export function expectProductionBuild(root) {
  expect(readdirSync(root)).not.toContain(".dev");
  const paths = readdirSync(join(root, "dist"), { recursive: true });
  expect(paths.filter((path) => /\.map$|\.built-/.test(path))).toEqual([]);

  const files = paths
    .filter((path) => /\.(?:[cm]?js|css|html)$/.test(path))
    .map((path) => ({ path, text: readFileSync(join(root, "dist", path), "utf8") }));
  const findPaths = (pattern) => files.filter(({ text }) => pattern.test(text)).map(({ path }) => path);
  expect(findPaths(SOURCE_MAP_COMMENT)).toEqual([]);
  expect(findPaths(DEVELOPMENT_CODE)).toEqual([]);
  const mainText = files.flatMap(({ path, text }) => (path.startsWith("main") ? text : [])).join("\n");
  expect(mainText.match(/\bdevTools: [^,\n]*/g)).toEqual(["devTools: false"]);
}
