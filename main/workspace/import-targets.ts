import { commandLineOf } from "../connections/command.ts";
import type { Connection, ConnectionSettings } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import { fileOf } from "./apply.ts";
import type { CheckedFolder } from "./check-folders.ts";
import { isRetargeted } from "./compare-folder.ts";

/**
 * The ways to import `directory`, each under the key of the connection that it would create or update. The first is the
 * default. A key is only a directory's name, so it can match an unrelated connection: the default never changes a
 * connection's origin. `reservedKeys` are the lowercase keys of all directories in the import.
 */
export function listImportTargets(
  connections: Connections,
  directory: CheckedFolder,
  reservedKeys: Set<string>,
): [CheckedFolder, ...CheckedFolder[]] {
  const file = fileOf(directory);
  const existing = connections.findByKey(directory.key);
  if (!existing || !isRetargeted(existing.settings, file.settings)) return [directory];

  // An earlier import of this directory may already have created a connection under a numbered key.
  const isUsable = (connection?: Connection): boolean =>
    !connection || !isRetargeted(connection.settings, file.settings);
  let key = directory.key;
  for (let number = 2; reservedKeys.has(key.toLowerCase()) || !isUsable(connections.findByKey(key)); number += 1) {
    key = `${directory.key}-${number}`;
  }
  const earlier = connections.findByKey(key);
  const account_alias = earlier?.settings.account_alias ?? connections.createUniqueName(file.input.account_alias);
  const separate = { ...directory, key, connection: { ...file, input: { ...file.input, account_alias } } };
  const isSameOrigin = getOrigin(existing.settings) === getOrigin(file.settings);
  return isSameOrigin && !earlier ? [directory, separate] : [separate, directory];
}

function getOrigin(settings: ConnectionSettings): string {
  return URL.parse(settings.base_url)?.origin ?? commandLineOf(settings);
}
