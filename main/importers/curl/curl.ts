import type { Pairs } from "../../connections/sign-in-for.ts";
import { basicAuth } from "../../connections/token-input.ts";
import { JSON_TYPE } from "../../support/media-types.ts";
import { Refusal } from "../../support/refusal.ts";
import { counted } from "../../support/text.ts";
import type { SecretOverride } from "../../tools/http/request-values.ts";
import { reasonAgainstBody } from "../body.ts";
import type { Description } from "../description.ts";
import { IMPORT_LIMITS } from "../limits.ts";
import { operationOf, type Recorded } from "../recorded/recorded.ts";
import { SchemaReader } from "../schema/schema-reader.ts";
import { bashCommands } from "./bash.ts";
import { optionsOf } from "./options.ts";
import { settingsOf } from "./settings.ts";
import type { ShellCommand } from "./shell-command.ts";
import { cmdCommands, powerShellCommands } from "./windows.ts";

const DATA = /^(?:data(?:-raw|-ascii|-binary|-urlencode)?|json)$/;
const CARRIED_OVER = /^(?:url|url-query|request|header|get|head|user|oauth2-bearer|cookie|user-agent|referer)$/;
const READS_A_FILE = "It takes its data from a file, which an import never reads. Put the data in the command.";
/** In Windows PowerShell, `curl` is another name of Invoke-WebRequest, whose options would be misread. */
const OF_WEB_REQUEST = /^-(?:Uri|Method|Headers|Body)$/;
const IS_NOT_CURL = "Its options are those of PowerShell's Invoke-WebRequest. Copy it as cURL instead.";

/** Reads curl commands as text. Nothing is run, no variable is looked up, and no file is opened. */
export function readCurl(source: string, secretOverride?: SecretOverride): Description {
  const text = source
    .replaceAll(/\r\n?/g, "\n")
    .replaceAll(/^```.*$/gm, "")
    .replaceAll(/^[ \t]*(?:[$%>]|PS [^>\n]*>|[A-Z]:\\[^>\n]*>) ?(?=curl)/gm, "")
    // Web pages leave these behind, and would break a line's continuation.
    .replaceAll(/(?<= [\\^`])[ \t]+$/gm, "")
    .replaceAll(/^[ \t]*\u00A0[ \t\u00A0]*/gm, " ");
  const requests = commandsIn(text).flatMap(splitAtNext).map(requestsOf);
  const withoutUrl = requests.filter((each) => each.length === 0).length;
  return {
    format: "curl",
    title: "",
    operations: requests.flat().map((request) => operationOf(request, {}, secretOverride)),
    schemas: new SchemaReader(),
    notes: withoutUrl > 0 ? [`${counted(withoutUrl, "command")} with no URL left out.`] : [],
  };
}

/** Tells the shell by what stands outside quotes. */
function commandsIn(text: string): ShellCommand[] {
  const start = text.slice(0, 64 * 1024);
  const outline = start.replaceAll(
    /(?<=^|\s)#.*|\$'(?:\\.|[^'\\])*'?|'[^']*'|"(?:\\[^]|[^"\\])*"?/g,
    (part) => part.replace("$", "")[0] ?? "",
  );
  if (/\s\^["\n]/.test(outline)) return cmdCommands(text);
  if (/\s\\\n/.test(outline)) return bashCommands(text);
  const isExe = /curl\.exe/i.test(outline);
  const isOnlyPowerShell = /\s`\n|^[ \t]*(?:\$\w+ *=|& )/m.test(outline) || /\s@['"]\n/.test(start);
  const hasEnv = /\$env:/i.test(outline) || (/\$env:/i.test(start) && (isExe || !outline.includes("'")));
  const isNotCmd =
    /'|;\s*curl/.test(outline) || /`"/.test(start) || (/ \$[a-z_]\w*"/i.test(start) && !start.includes('\\"'));
  if (isOnlyPowerShell || hasEnv || (isExe && isNotCmd)) return powerShellCommands(text);
  const hasCmdMarks =
    !outline.includes("'") && /[{[,:]""\w|"%"|"\^[{[\n]|\^%|[ "/=:]%[A-Z_]{3,}%|Bearer %\w+%|^@curl/m.test(start);
  return isExe || hasCmdMarks ? cmdCommands(text) : bashCommands(text);
}

function splitAtNext({ words, stdin }: ShellCommand): ShellCommand[] {
  if (words.length > IMPORT_LIMITS.wordsPerCommand) {
    throw new Refusal("invalid", `A command has more than ${IMPORT_LIMITS.wordsPerCommand} arguments.`);
  }
  const parts: string[][] = [[]];
  for (const word of words) {
    if (word === "--next" || word === "-:") parts.push([]);
    else parts.at(-1)?.push(word);
  }
  return parts.map((part) => ({ words: part, stdin }));
}

function requestsOf({ words, stdin }: ShellCommand): Recorded[] {
  const options = optionsOf(words);
  const all = (name: string): string[] => options.flatMap(([option, value]) => (option === name ? value : []));
  const has = (name: string): boolean => all(name).length > 0;

  const data = options.filter(([name]) => DATA.test(name)).map(([name, value]) => dataOf(name, value, stdin));
  const added = all("url-query").map((value) =>
    value.startsWith("+") ? value.slice(1) : dataOf("data-urlencode", value),
  );
  const text = data.join(has("json") ? "" : "&");
  const isMultipart = has("form") || has("form-string");
  const hasBody = data.length > 0 && !has("get");
  const implied = has("head") ? "HEAD" : has("upload-file") ? "PUT" : hasBody || isMultipart ? "POST" : "GET";

  const headers = all("header").flatMap((line): Pairs => {
    // `Name;` is how curl is told to send an empty header.
    const [, name, value = ""] = /^([^:]+)(?::(.*)|;)$/s.exec(line) ?? [];
    return name ? [[name.trim(), value.trim()]] : [];
  });
  const [cookies, login, token] = [
    all("cookie").filter((value) => /=|\{\{/.test(value)),
    all("user").at(-1),
    all("oauth2-bearer").at(-1),
  ];
  const [username = "", password = "{{password}}"] = login?.split(/:(.*)/s) ?? [];
  const optional = (name: string, value: string | false | undefined): Pairs => (value ? [[name, value]] : []);

  const named = all("url");
  const urls = named.some((url) => url.includes("://"))
    ? named.filter((url) => url.includes("://"))
    : named.slice(0, 1);
  // They are counted and not quoted, since one may be an unknown option's secret.
  const strays = named.length - urls.length + all("header").filter((line) => !/^@|.:|.;$/s.test(line)).length;
  const { timeoutMs, notes } = settingsOf(options.filter(([name]) => !DATA.test(name) && !CARRIED_OVER.test(name)));
  const obstacles: [applies: boolean, reason: string][] = [
    [words.some((word) => OF_WEB_REQUEST.test(word)), IS_NOT_CURL],
    [isMultipart, reasonAgainstBody("multipart/form-data")],
    [[...data, ...added].includes(null) || has("upload-file") || has("config"), READS_A_FILE],
  ];
  const request: Omit<Recorded, "url"> = {
    method: all("request").at(-1)?.toUpperCase() ?? implied,
    headers: [
      ...optional("Content-Type", has("json") && JSON_TYPE),
      ...optional("User-Agent", all("user-agent").at(-1)),
      ...optional("Referer", all("referer").at(-1)),
      ...headers,
    ],
    query: [...new URLSearchParams([has("get") ? text : "", ...added].join("&"))],
    body: hasBody ? { text } : undefined,
    credentials: {
      headers: [
        ...optional("Authorization", login && basicAuth(username, password).authorization),
        ...optional("Authorization", token && `Bearer ${token}`),
        ...optional("Cookie", cookies.join("; ")),
      ],
      params: [],
    },
    isLiteral: true,
    timeoutMs,
    whyNot: obstacles.find(([applies]) => applies)?.[1],
    notes: [
      ...notes,
      ...(strays > 0 ? [`${counted(strays, "word")} left out, being no option, header or whole URL.`] : []),
      ...(all("header").some((line) => line.startsWith("@")) || cookies.length < all("cookie").length
        ? ["Headers or cookies in a file are not read."]
        : []),
      ...(words.some((word) => word.includes("{{"))
        ? ["Variables and substitutions are not expanded. They became arguments, or credentials to enter."]
        : []),
    ],
  };
  // Browsers escape the brackets that curl would take for a range.
  return urls.map((url) => ({ ...request, url: url.replaceAll(/\\([[\]{}])/g, "$1") }));
}

/** What one option adds to the body. Null if that is a file's content. */
function dataOf(option: string, value: string, stdin?: string): string | null {
  if (option === "data-urlencode") {
    const [, name = "", mark, content = value] =
      /^([^=]*)(=)(.*)$/s.exec(value) ?? /^([^@]*)(@)(.*)$/s.exec(value) ?? [];
    return mark === "@" ? null : (name && `${name}=`) + encodeURIComponent(content.toWellFormed());
  }
  if (option === "data-raw" || !value.startsWith("@")) return value;
  return value === "@-" ? (stdin?.trim() ?? null) : null;
}
