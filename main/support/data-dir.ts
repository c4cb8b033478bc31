import { resolve } from "node:path";
import envPaths from "env-paths";

export function dataDir(): string {
  return resolve(process.env.TOOLBOOTH_DATA_DIR || envPaths("toolbooth", { suffix: "" }).data);
}
