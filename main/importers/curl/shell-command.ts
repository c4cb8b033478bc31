/** The arguments of one curl command. Whatever a shell would have expanded stands as a `{{variable}}`. */
export interface ShellCommand {
  words: string[];
  /** The text of a here-document. */
  stdin?: string;
}

export function variable(name: string): string {
  return `{{${name}}}`;
}

/** In place of a command's output. */
export const COMPUTED = variable("value");

export function isCurl(program: string): boolean {
  return /(?:^@?|[/\\])curl(?:\.exe)?$/i.test(program);
}
