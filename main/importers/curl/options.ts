import { parseArgs, type ParseArgsOptionsConfig } from "node:util";

/** Each is its long name, and after a slash its letter. The value of an unlisted option would be taken for a URL. */
const WITH_VALUE = `
  request/X header/H data/d data-raw data-ascii data-binary data-urlencode json form/F form-string url url-query user/u
  oauth2-bearer cookie/b cookie-jar/c user-agent/A referer/e upload-file/T config/K output/o output-dir dump-header/D
  write-out/w max-time/m connect-timeout retry retry-delay retry-max-time max-redirs max-filesize limit-rate range/r
  continue-at/C proxy/x proxy-user/U proxy-header noproxy cert/E cert-type key key-type pass cacert capath ciphers
  pinnedpubkey resolve connect-to interface unix-socket abstract-unix-socket aws-sigv4 netrc-file trace trace-ascii stderr
  time-cond/z speed-limit/Y speed-time/y keepalive-time tls-max proto proto-redir request-target variable socks5`;
const SWITCHES = `
  get/G head/I globoff/g silent/s show-error/S verbose/v include/i location/L fail/f insecure/k remote-name/O
  no-buffer/N netrc/n progress-bar/#`;

function optionsIn(list: string, type: "string" | "boolean"): ParseArgsOptionsConfig {
  const entries = list
    .trim()
    .split(/\s+/)
    .map((entry) => entry.split("/"));
  return Object.fromEntries(entries.map(([name, short]) => [name, short ? { type, short } : { type }]));
}

const OPTIONS = { ...optionsIn(WITH_VALUE, "string"), ...optionsIn(SWITCHES, "boolean") };

/** A command's options in their order, by their long names. Each other word is a `url`. */
export function optionsOf(words: string[]): [name: string, value: string][] {
  const { tokens } = parseArgs({ args: words, options: OPTIONS, strict: false, allowPositionals: true, tokens: true });
  return tokens.flatMap((token): [string, string][] => {
    if (token.kind === "option") return [[token.name, token.value ?? ""]];
    return token.kind === "positional" && token.value.trim() !== "" ? [["url", token.value]] : [];
  });
}
