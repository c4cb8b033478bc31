// The steps that electron-builder.yml cannot state.
import { cpSync, globSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { extractAll } from "@electron/asar";
import { type AfterPackContext, Arch } from "electron-builder";
import { BUNDLED_NODE_PATH } from "../../main/support/installation.ts";

/** Says that nothing is to be rebuilt or collected: the add-ons are prebuilt, and `files` names every package. */
export const beforeBuild = (): boolean => false;

/** Makes `runtime`, which the bundled Node runs: a copy of the archive, with the sandbox and the command added. */
export function afterPack({ packager, appOutDir, electronPlatformName: platform, arch }: AfterPackContext): void {
  const resources = packager.getResourcesDir(appOutDir);
  const runtime = join(resources, "runtime");
  const system = `${platform}-${Arch[arch]}`;
  if (system !== `${process.platform}-${process.arch}`)
    throw new Error(`Build the ${system} app on that system. It bundles the Node that runs the packaging.`);
  copyNode(join(runtime, BUNDLED_NODE_PATH));

  extractAll(join(resources, "app.asar"), runtime);
  const packages = [
    "isolated-vm/package.json",
    "isolated-vm/isolated-vm.js",
    `isolated-vm/prebuilds/${system}`,
    "node-gyp-build",
  ];
  for (const path of ["dist/sandbox", ...packages.map((part) => `node_modules/${part}`)])
    cpSync(join(packager.projectDir, path), join(runtime, path), { recursive: true });

  const command = platform === "win32" ? "toolbooth.cmd" : "toolbooth";
  cpSync(join(import.meta.dirname, command), join(runtime, "bin", command));
  if (platform === "linux") symlinkSync("resources/runtime/bin/toolbooth", join(appOutDir, "toolbooth"));
}

/** Copies the running Node to `destination`, with the license file that its distribution has beside or above it. */
function copyNode(destination: string): void {
  const sharedLibraries = Object.entries(process.config.variables)
    .filter(([name, value]) => name.startsWith("node_shared") && value === true)
    .map(([name]) => name);
  if (sharedLibraries.length > 0)
    throw new Error(
      `${process.execPath} cannot be bundled: it was built with ${sharedLibraries.join(", ")}. Use a Node from nodejs.org.`,
    );
  cpSync(process.execPath, destination);
  const nodeDirectory = dirname(process.execPath);
  for (const license of globSync(["LICENSE", "../LICENSE"], { cwd: nodeDirectory }))
    cpSync(join(nodeDirectory, license), join(destination, "..", "..", "LICENSE"));
}
