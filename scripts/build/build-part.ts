// Builds a part, unless its stamp shows that its inputs and outputs are those of its last complete build.
import { hash } from "node:crypto";
import { existsSync, globSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import type { InlineConfig, Plugin } from "vite";
import { recordPackages } from "./notices.ts";
import type { BuildOptions, Part } from "./parts.ts";

interface Stamp {
  /** The project's files that the bundler read. They may lie outside the part's `sourceDirectories`. */
  modulePaths: string[];
  /** The directories of the bundled packages. */
  packages: string[];
  inputDigest: string;
  outputDigest: string;
}

/** Inputs of every part. npm rewrites the last one whenever it changes node_modules. */
const COMMON_INPUTS = ["package.json", "tsconfig.json", "scripts/build/*", "node_modules/.package-lock.json"];

export const SOURCE_DIRECTORIES = ["main", "preload", "renderer", "resources", "sandbox"];

export const getStampName = (part: Part): string => `.built-${part.name}.json`;

/** `onStale` runs before the old output is deleted. Resolves to the directories of the packages that `part` bundles. */
export async function buildPart(part: Part, options: BuildOptions, onStale: () => unknown): Promise<string[]> {
  const { projectDirectory, outputDirectory, devServerUrl } = options;
  // Hashed before the build, so that a file that is saved during it leaves the stamp stale.
  const sourceHashes = hashFiles(projectDirectory, COMMON_INPUTS, SOURCE_DIRECTORIES);
  const ownPaths = listFiles(projectDirectory, COMMON_INPUTS, part.sourceDirectories);
  const getInputDigest = (modulePaths: string[]): string =>
    hashJson([
      devServerUrl,
      [...ownPaths, ...modulePaths].map((path) => [path, sourceHashes.get(path) ?? hashFile(projectDirectory, path)]),
    ]);
  const getOutputDigest = (): string => hashJson([...hashFiles(outputDirectory, [], part.outputNames)]);

  const stampPath = join(outputDirectory, getStampName(part));
  const previous = existsSync(stampPath) ? (JSON.parse(readFileSync(stampPath, "utf8")) as Stamp) : undefined;
  if (
    previous &&
    previous.inputDigest === getInputDigest(previous.modulePaths) &&
    previous.outputDigest === getOutputDigest()
  )
    return previous.packages;

  await onStale();
  for (const name of [getStampName(part), ...part.outputNames])
    rmSync(join(outputDirectory, name), { recursive: true, force: true });
  const { modulePaths, packages } = await bundlePart(part, options);
  const stamp: Stamp = {
    modulePaths,
    packages,
    inputDigest: getInputDigest(modulePaths),
    outputDigest: getOutputDigest(),
  };
  // Renamed into place, so that an interrupted write leaves no partial stamp.
  writeFileSync(`${stampPath}.tmp`, JSON.stringify(stamp));
  renameSync(`${stampPath}.tmp`, stampPath);
  return packages;
}

async function bundlePart(part: Part, options: BuildOptions): Promise<Pick<Stamp, "modulePaths" | "packages">> {
  const { build, mergeConfig } = await import("vite");
  const [modulePaths, packages] = [new Set<string>(), new Set<string>()];
  const createPlugins = (): Plugin[] => [
    recordPackages(packages),
    recordModules(modulePaths, options.projectDirectory),
  ];
  const common: InlineConfig = {
    configFile: false,
    envDir: false,
    logLevel: "warn",
    plugins: createPlugins(),
    worker: { plugins: createPlugins },
    build: { emptyOutDir: false, reportCompressedSize: false },
  };
  for (const config of await part.createConfigs(options)) await build(mergeConfig(common, config));
  return { modulePaths: [...modulePaths], packages: [...packages] };
}

/** Adds to `paths` each module outside node_modules, including one that is inlined or tree-shaken. */
function recordModules(paths: Set<string>, projectDirectory: string): Plugin {
  return {
    name: "record-modules",
    buildEnd() {
      for (const id of this.getModuleIds()) {
        const path = relative(projectDirectory, id.replace(/\?.*/s, ""));
        if (isAbsolute(id) && !path.includes("node_modules")) paths.add(path);
      }
    },
  };
}

/** The sorted paths, relative to `root`, of the files that match `patterns` or lie under `directories`. */
function listFiles(root: string, patterns: string[], directories: string[]): string[] {
  return globSync([...patterns, ...directories.map((directory) => `${directory}/**/{*,.*}`)], { cwd: root })
    .filter((path) => statSync(join(root, path), { throwIfNoEntry: false })?.isFile())
    .sort();
}

/** Content is compared, because timestamps miss a deletion, a rename and a restored file. */
function hashFiles(root: string, patterns: string[], directories: string[]): Map<string, string | null> {
  return new Map(listFiles(root, patterns, directories).map((path) => [path, hashFile(root, path)]));
}

function hashFile(root: string, path: string): string | null {
  const absolutePath = resolve(root, path);
  return existsSync(absolutePath) ? hash("sha256", readFileSync(absolutePath)) : null;
}

function hashJson(value: unknown): string {
  return hash("sha256", JSON.stringify(value));
}
