// What is built, and with which Vite configuration.
import type { InlineConfig } from "vite";
import manifest from "../../package.json" with { type: "json" };

export interface BuildOptions {
  /** This and `outputDirectory` are absolute paths. */
  projectDirectory: string;
  outputDirectory: string;
  /** Set only by `npm run dev`. It also turns on source maps. */
  devServerUrl?: string;
}

/** A unit that is rebuilt as a whole. */
export interface Part {
  name: string;
  /** Every file in these is an input, and so is any other file that the bundler reads. */
  sourceDirectories: string[];
  /** Names in `outputDirectory` that only this part writes. */
  outputNames: string[];
  createConfigs(options: BuildOptions): InlineConfig[] | Promise<InlineConfig[]>;
}

/** Everything else is bundled, which makes starting quicker and the installed package smaller. */
const EXTERNAL = ["electron", ...Object.keys(manifest.dependencies)];

const NODE_TARGET = "node26";
/** The Node of the oldest Electron that `peerDependencies` accepts. */
const ELECTRON_TARGET = "node24";

const MAIN_ENTRIES = {
  cli: "main/cli/cli.ts",
  desktop: "main/desktop/desktop.ts",
  checker: "main/tools/checker-worker.ts",
  importer: "main/importers/worker.ts",
  keeper: "main/upstream/keeper.ts",
  "page-reader": "main/assistant/page/worker.ts",
};

function createNodeConfig(
  { outputDirectory, devServerUrl }: BuildOptions,
  name: string,
  input: Record<string, string>,
  target: string,
  extension: string,
): InlineConfig {
  return {
    ssr: { noExternal: true, external: EXTERNAL },
    // jsonc-parser's default build is UMD, whose requires no bundler can follow.
    resolve: { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } },
    define: { DEV_SERVER_URL: JSON.stringify(devServerUrl ?? null) },
    build: {
      ssr: true,
      outDir: `${outputDirectory}/${name}`,
      target,
      sourcemap: devServerUrl !== undefined,
      rolldownOptions: {
        input,
        output: {
          format: extension === "cjs" ? "cjs" : "esm",
          entryFileNames: `[name].${extension}`,
          chunkFileNames: `chunks/[name].${extension}`,
        },
      },
    },
  };
}

function createGuestConfig({ outputDirectory }: BuildOptions, name: string): InlineConfig {
  return {
    build: {
      outDir: `${outputDirectory}/sandbox`,
      target: NODE_TARGET,
      lib: { entry: `sandbox/guest/${name}.ts`, name: "guest", formats: ["iife"], fileName: () => `${name}.js` },
    },
  };
}

/** The configuration that the renderer's build and its dev server share. */
export async function createRendererConfig(): Promise<InlineConfig> {
  // Imported here, so that a build with nothing to do loads neither.
  const [react, tailwind] = await Promise.all([import("@vitejs/plugin-react"), import("@tailwindcss/vite")]);
  return { root: "renderer", plugins: [react.default(), tailwind.default()], worker: { format: "es" } };
}

export const MAIN: Part = {
  name: "main",
  sourceDirectories: ["main", "preload"],
  outputNames: ["main", "preload"],
  createConfigs: (options) => [
    // The commands share their chunks with the desktop app, so they have its target too.
    createNodeConfig(options, "main", MAIN_ENTRIES, ELECTRON_TARGET, "js"),
    createNodeConfig(options, "preload", { preload: "preload/preload.ts" }, ELECTRON_TARGET, "cjs"),
  ],
};

export const SANDBOX: Part = {
  name: "sandbox",
  sourceDirectories: ["sandbox"],
  outputNames: ["sandbox"],
  createConfigs: (options) => [
    createNodeConfig(options, "sandbox", { process: "sandbox/process.ts" }, NODE_TARGET, "mjs"),
    ...["prelude", "web-globals", "frozen-prototypes"].map((name) => createGuestConfig(options, name)),
  ],
};

export const RENDERER: Part = {
  name: "renderer",
  sourceDirectories: ["renderer"],
  outputNames: ["renderer"],
  createConfigs: async ({ outputDirectory }) => [
    {
      ...(await createRendererConfig()),
      base: "./",
      build: {
        outDir: `${outputDirectory}/renderer`,
        // The content security policy allows no inlined fonts.
        assetsInlineLimit: 0,
        // Each file is a round trip to main, so all that the first screen needs is one.
        rolldownOptions: { output: { codeSplitting: { groups: [{ name: "shell", tags: ["$initial"] }] } } },
        chunkSizeWarningLimit: Infinity,
      },
    },
  ],
};
