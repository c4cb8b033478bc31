import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { bashCommands } from "../../main/importers/curl/bash.ts";
import { cmdCommands, powerShellCommands } from "../../main/importers/curl/windows.ts";
import { readSource } from "../../main/importers/read-source.ts";
import { Refusal } from "../../main/support/refusal.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { importAll } from "../support/imports.ts";

const URL = "https://api.example/v1/invoices";
const TOKEN = "t0ken-9f8e7d6c5b4a";

/** How each shell's commands are quoted. cmd.exe has had two forms in browsers. */
const QUOTINGS = {
  bash: { read: bashCommands, start: "curl", joint: " \\\n  ", quote: (word) => `'${word.replaceAll("'", "'\\''")}'` },
  "bash, ANSI-C": {
    read: bashCommands,
    start: "curl",
    joint: " ",
    quote: (word) =>
      `$'${word.replaceAll(/[\\'\n!]/g, (each) => (each === "!" ? "\\u0021" : each === "\n" ? "\\n" : `\\${each}`))}'`,
  },
  "cmd, carets": {
    read: cmdCommands,
    start: "curl",
    joint: " ^\n  ",
    quote: (word) =>
      `^"${word
        .replaceAll(/[\\"]/g, "\\$&")
        .replaceAll(/[^\w\s:=+~'/.,?;()*`-]/gu, "^$&")
        .replaceAll(/%(?=\w)/g, "%^")
        .replaceAll("\n", "^\n\n")}^"`,
  },
  PowerShell: {
    read: powerShellCommands,
    start: "curl.exe",
    joint: " `\n  ",
    quote: (word) => `"${word.replaceAll(/[`"$]/g, "`$&")}"`,
  },
  "PowerShell, literal": {
    read: powerShellCommands,
    start: "curl.exe",
    joint: " ",
    quote: (word) => `'${word.replaceAll("'", "''")}'`,
  },
};
const commandIn = ({ start, joint, quote }, words) =>
  [start, ...words.map((word) => (/^-[\w-]+$/.test(word) ? word : quote(word)))].join(joint);

test("a JSON body gives a POST with its fields and their types", async () => {
  const { tool } = await importAll(
    `curl ${URL} -H 'Content-Type: application/json; charset=utf-8' -d '{"ref":"a=b","paid":false}'`,
  );
  expect(tool.properties).toEqual({ ref: { type: "string", examples: ["a=b"] }, paid: { type: "boolean" } });
  expect(await tool.requestFor({ ref: "a=b", paid: false })).toMatchObject({
    line: `POST ${URL}`,
    headers: { "content-type": "application/json" },
    body: '{"ref":"a=b","paid":false}',
  });
  await expect(tool.requestFor({ paid: true })).rejects.toThrow('"ref" is required');
});

test("--data-urlencode gives a form with the one field, and with -G a query", async () => {
  const { tools } = await importAll(
    `curl ${URL} --data-urlencode 'q=late & unpaid'\ncurl -G ${URL} --data-urlencode 'q=late & unpaid'`,
  );
  expect(await tools[0].requestFor({ q: "late & unpaid" })).toMatchObject({
    line: `POST ${URL}`,
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: "q=late%20%26%20unpaid",
  });
  expect((await tools[1].requestFor()).line).toBe(`GET ${URL}?q=late%20%26%20unpaid`);
});

const BODY = { note: 'It\'s "50%OFF%" & ^$HOME!\nC:\\new', lines: [{ price: 2 }] };
const HEADERS = [
  "accept: */*",
  `authorization: Bearer ${TOKEN}`,
  'sec-ch-ua: "Chromium";v="141"',
  "content-type: application/json",
  "x-tenant: acme",
];
const WORDS = [
  `${URL}?page%5Bsize%5D=5&tags\\[\\]=caf%C3%A9`,
  "-XPUT",
  ...HEADERS.flatMap((header) => ["-H", header]),
  "--data-raw",
  JSON.stringify(BODY, null, 1),
  "--compressed",
];

test.each(Object.keys(QUOTINGS))("a browser's command for %s gives the same tool", async (shell) => {
  const { tool, connection } = await importAll(commandIn(QUOTINGS[shell], WORDS).replaceAll("\n", "\r\n"));
  expect(connection.found).toEqual({ token: TOKEN });
  expect(tool.properties).toMatchObject({ note: { examples: [BODY.note] }, tags: { type: "array" } });
  expect(tool.notes).toEqual([expect.stringContaining("sec-ch-ua")]);
  expect(await tool.requestFor({ ...BODY, page_size: "5", tags: ["café"] })).toEqual({
    line: `PUT ${URL}?page%5Bsize%5D=5&tags%5B%5D=caf%C3%A9`,
    headers: { accept: "application/json", "content-type": "application/json", "x-tenant": "acme" },
    body: JSON.stringify(BODY),
  });
});

test.each([
  `curl "${URL}?a=1&b=x"%"20y" -H "Content-Type: application/json" --data-raw "{""ref"":""a b""}"`,
  `curl "${URL}?a=1&b=x^%^20y" ^\n  -H "Content-Type: application/json" ^\n  --data-raw "^{^\\^"ref^\\^":^\\^"a b^\\^"^}"`,
  `C:\\work>curl.exe -sXPOST "${URL}?a=1&b=x%20y" --json "{\\"ref\\":\\"a b\\"}" & echo done`,
  `curl.exe '${URL}?a=1&b=x%20y' -d '{\\"ref\\":\\"a b\\"}' | ConvertFrom-Json`,
  `& "C:\\Windows\\System32\\curl.exe" "${URL}?a=1&b=x%20y" -d '{"ref":"a b"}'`,
  `$reply = (curl.exe "${URL}?a=1&b=x%20y" -d '{"ref":"a b"}').Trim()`,
  `curl.exe "${URL}?a=1&b=x%20y" --json @'\n{"ref": "a b"}\n'@`,
  `curl.exe "${URL}?a=1&b=x%20y" --json @"\n{"ref": "a b"}\n"@`,
  `@echo off\n@curl "${URL}?a=1&b=x%20y" --json "{\\"ref\\":\\"a b\\"}"`,
  `\`\`\`sh\n# It's easy\n$ curl -sSL --url "${URL}?a=1" --url-query 'b=x y' \\ \n -d @- <<'END' | jq .\n{"ref": "a b",}\nEND\n\`\`\``,
])("other ways of writing a command: %s", async (command) => {
  const { tools, tool } = await importAll(command);
  expect(tools).toHaveLength(1);
  expect(tool.file.config).toEqual({
    method: "POST",
    endpoint: "/v1/invoices",
    parameters: [
      { from: "a", in: "query" },
      { from: "b", in: "query" },
    ],
  });
  expect(tool.properties).toMatchObject({
    a: { examples: ["1"] },
    b: { examples: ["x y"] },
    ref: { examples: ["a b"] },
  });
});

test.each(Object.keys(QUOTINGS))("any words come back from their quoting for %s", async (shell) => {
  const word = fc.string({ unit: fc.constantFrom(..."ab1 \n\"'\\^%$`&|;#(){}[]!<>*~é😀") });
  await fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 4 }), (words) => {
      // PowerShell's versions differ on what a backslash before a quote means.
      fc.pre(!shell.startsWith("PowerShell") || !words.some((each) => each.includes('\\"')));
      const command = commandIn(QUOTINGS[shell], words);
      expect(QUOTINGS[shell].read(`${command}\n${command}`)).toEqual([{ words }, { words }]);
    }),
  );
});

test.each([
  `curl.exe '${URL}' && curl.exe -X DELETE '${URL}/1'`,
  `curl.exe "${URL}"; curl.exe -X DELETE "${URL}/1"`,
  `curl.exe "${URL}"&&curl.exe -X DELETE "${URL}/1"`,
  `$all = curl.exe '${URL}'\ncurl.exe -X DELETE '${URL}/1'`,
])("commands for Windows stay apart: %s", async (text) => {
  const { tools } = await importAll(text);
  expect(tools.map(({ method, path }) => `${method} ${path}`)).toEqual([
    "GET /v1/invoices",
    "DELETE /v1/invoices/{invoice_id}",
  ]);
});

test.each([
  [`curl "${URL}?api_key=%API_KEY%"`, "api_key"],
  [`curl "${URL}" -u me:%PASSWORD%`, "basic_auth"],
  [`curl "${URL}" -H "Authorization: Bearer %token%"`, "bearer"],
  [`curl.exe "${URL}" -H "Authorization: Bearer $token"`, "bearer"],
])("the name of a Windows variable is not taken for the secret: %s", async (command, auth_type) => {
  expect((await importAll(command)).connection).toMatchObject({ settings: { auth_type }, found: null });
});

test("PowerShell's own curl is left out, and not taken for a GET", async () => {
  expect((await importAll(`curl -Uri "${URL}" -Method POST`)).tool.reason).toContain("Invoke-WebRequest");
});

test("nothing is run, expanded or read", async () => {
  const dir = writeFiles(makeTempDir(), { "body.json": { from_file: 1 } });
  onTestFinished(() => removeDir(dir));
  vi.stubEnv("IMPORT_CANARY", "expanded-value");
  onTestFinished(() => void vi.unstubAllEnvs());
  const marker = join(dir, "ran");
  const { tools, connection } = await importAll(
    [
      `curl "${URL}/$IMPORT_CANARY" -H "Authorization: Bearer \${IMPORT_CANARY}" -H "X-A: $(touch ${marker})" -d "b=\`touch ${marker}\`"; touch ${marker}`,
      ...["-d @", "--json @", "--data-urlencode a@", "-T ", "-K ", "-F a=@"].map(
        (option) => `curl ${URL} ${option}${dir}/body.json`,
      ),
    ].join("\n"),
  );
  expect(existsSync(marker)).toBe(false);
  expect(Object.keys(tools[0].properties)).toEqual(["IMPORT_CANARY", "X-A", "b"]);
  expect(connection).toMatchObject({ settings: { auth_type: "bearer" }, found: null });
  expect(tools.slice(1).map(({ reason }) => /never reads|multipart/.test(reason))).toEqual(Array(6).fill(true));
  expect(JSON.stringify([tools, connection])).not.toMatch(/expanded-value|from_file/);

  for (const command of [
    `curl "${URL}/%IMPORT_CANARY%" ^\n -v`,
    `curl.exe "${URL}/$env:IMPORT_CANARY"`,
    `curl "${URL}/$env:IMPORT_CANARY"`,
  ]) {
    expect((await importAll(command)).tool.file.config.endpoint).toBe("/v1/invoices/{IMPORT_CANARY}");
  }
});

test.each([
  [`-u ann:${TOKEN} ${URL}`, { username: "ann", password: TOKEN }],
  [`-u ${TOKEN}: ${URL}`, { username: TOKEN, password: "" }],
  [URL.replace("//", `//ann:${TOKEN}@`), { username: "ann", password: TOKEN }],
  [`'${URL}?limit=1&api_key=${TOKEN}'`, { key: TOKEN }],
  [`-G -d access_token=${TOKEN} ${URL}`, { key: TOKEN }],
  [`--oauth2-bearer ${TOKEN} ${URL}`, { token: TOKEN }],
  [`-b 'sid=${TOKEN}' -H 'X-CSRF-Token: ${TOKEN}' ${URL}`, { secret_1: `sid=${TOKEN}`, secret_2: TOKEN }],
  [`-H 'X-Acme-Key: ${TOKEN}' -H 'Idempotency-Key: 5f0c1d2e3a4b5c6d7e8f' ${URL}`, { key: TOKEN }],
  [`--oauth2-bearer ${TOKEN} ${URL} --json '{"echo": "${TOKEN}"}'`, { token: TOKEN }],
  [`--oauth2-bearer ${TOKEN} ${URL}/${TOKEN}`, { secret_1: TOKEN, secret_2: `Bearer ${TOKEN}` }],
  [`--oauth2-bearer ${TOKEN} -H 'X-Copy: ${TOKEN}' ${URL}`, { secret_1: `Bearer ${TOKEN}`, secret_2: TOKEN }],
  [`-H 'Authorization: Bearer <your token>' ${URL}`, null],
  [`-H 'X-Api-Key: YOUR_API_KEY' ${URL}`, null],
  [`-d password=${TOKEN} ${URL}`, null],
  [`--json '{"user": {"client_secret": "${TOKEN}"}}' ${URL}`, null],
  [`-U proxy:${TOKEN} -x proxy.example --pass ${TOKEN} ${URL}`, null],
  [`https://hooks.example/services/T01/B02/${TOKEN} -d a=1`, { secret_1: TOKEN }],
  [`https://hooks.example/services/T01/B02/${"X".repeat(24)} -d a=1`, null],
  [`'https://hooks.example/trigger/{event}/with/key/${TOKEN}'`, null],
])("a secret goes to the connection or nowhere: %s", async (rest, found) => {
  const { read, tools, connection } = await importAll(`curl ${rest}`);
  expect(connection.found).toEqual(found);
  expect(JSON.stringify([tools, read.list(), read.addresses, connection.settings, connection.notes])).not.toContain(
    TOKEN,
  );
});

test("one host's credential is never offered for another", async () => {
  const text = `curl ${URL}\ncurl ${URL}/1\ncurl https://other.example/me -H 'Authorization: Bearer ${TOKEN}'`;
  const { tools, connection } = await importAll(text);
  expect(connection).toMatchObject({ settings: { base_url: "https://api.example" }, found: null });
  expect(tools[2].reason).toContain("another host");
  expect((await importAll(text, { baseUrl: "https://other.example" })).connection.found).toEqual({ token: TOKEN });
});

test("a GraphQL request keeps its document fixed", async () => {
  const query = "query Other { a } mutation Pay($id: ID!, $note: Note) { pay(id: $id, note: $note) { id } }";
  const body = { operationName: "Pay", query, variables: { id: 7, note: { text: "Hi" } } };
  const { tool } = await importAll(`curl https://api.example/graphql --json '${JSON.stringify(body)}'`);
  expect(tool).toMatchObject({ name: "pay", method: "MUTATION" });
  expect(JSON.parse((await tool.requestFor({ variables: { id: "8" } })).body)).toEqual({
    query: expect.stringMatching(/^mutation Pay[^]*\}$/),
    variables: { id: "8" },
  });
  await expect(tool.requestFor({ query: "{ secrets }", variables: { id: "8" } })).rejects.toThrow("not a known field");
});

test("a secret in a GraphQL request becomes a variable without its value, and is noted", async () => {
  const query = `mutation ($token: String) { login(token: $token, as: { name: "ann", password: "${TOKEN}" }) }`;
  const { tool } = await importAll(`curl ${URL} --json '${JSON.stringify({ query, variables: { token: TOKEN } })}'`);
  expect(JSON.stringify(tool)).not.toContain(TOKEN);
  expect(tool.notes).toEqual([expect.stringContaining('"password"'), expect.stringContaining('"token"')]);
  const { body } = await tool.requestFor({ variables: { password: "mine" } });
  expect(JSON.parse(body).query).toContain('{ name: "ann", password: "mine" }');
});

test("any text gives tools, reasons or a refusal", async () => {
  const part = fc.constantFrom(
    ..." \n\"'\\^%$`&|;#({[=@:/?",
    " -H ",
    " -d ",
    " -u ",
    " -G",
    " -X",
    "a",
    "{{x}}",
    "curl ",
    "\uD800",
    URL,
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: part, maxLength: 25 }), async (rest) => {
      const failure = await importAll(`curl ${URL} ${rest}`, { baseUrl: URL }).then(
        () => null,
        (error) => error,
      );
      expect(failure instanceof Refusal ? null : failure).toBeNull();
    }),
  );
  await expect(readSource(`curl ${URL} \\\n -d '{"a":`)).rejects.toThrow("Line 2");
});

test.each([
  ["-sS --compressed --http1.1 -o out.json", []],
  ["-L", ["Options that are not carried over: --location. A tool follows no redirects."]],
  ["--retry 3", ["Options that are not carried over: --retry. A tool retries only reads, on 429 and 503."]],
  [
    "--connect-timeout 2 --http2 -m soon",
    ["Options that are not carried over: --connect-timeout, --http2, --max-time."],
  ],
  ["-H 'X-Empty;' -H 'X-Gone:'", ["Headers with no value are left out: X-Empty, X-Gone."]],
  ["api.example/second -H 'X-Tenant acme'", ["2 words left out, being no option, header or whole URL."]],
  [`--json '{"query": "{ a }", "extensions": {}}'`, ["Fields beside its GraphQL document are left out: extensions."]],
  [`-X PUT --json '{"query": "{ a }"}'`, ["It is sent as a POST of JSON, as every GraphQL tool is."]],
  ["-H 'Content-Type: application/graphql' -d '{ a }'", ["It is sent as a POST of JSON, as every GraphQL tool is."]],
])("what a tool does otherwise is listed: %s", async (options, notes) => {
  const { tool } = await importAll(`curl ${URL} ${options}`);
  expect(tool).toMatchObject({ notes, source: expect.any(String) });
});

test.each([
  ["25", 25_000, []],
  ["2.5", 2500, []],
  ["0.2", 1000, [expect.stringContaining("timeout is 1 s")]],
  ["120", 30_000, [expect.stringContaining("timeout is 30 s")]],
  ["0", 30_000, [expect.stringContaining("timeout is 30 s")]],
])("--max-time %s gives a timeout of %i ms", async (seconds, timeout_ms, notes) => {
  const { tool } = await importAll(`curl --max-time ${seconds} ${URL}`);
  expect(tool).toMatchObject({ file: { config: { timeout_ms } }, notes });
});

test("a command with no URL is listed", async () => {
  const { read } = await importAll(`curl ${URL}\ncurl -K request.txt`);
  expect(read.description.notes).toEqual(["1 command with no URL left out."]);
});

test("a JSON type keeps its parameters", async () => {
  const { tool } = await importAll(`curl ${URL} -H 'Content-Type: application/json;odata=verbose' -d '{"a":1}'`);
  expect((await tool.requestFor({ a: 1 })).headers["content-type"]).toBe("application/json;odata=verbose");
});
