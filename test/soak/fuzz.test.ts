import { EventEmitter } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Script } from "node:vm";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { casesFileSchema } from "../../main/cases/test-case.ts";
import { checkRequest } from "../../main/egress/request.ts";
import { RequestError } from "../../main/egress/request-error.ts";
import { launchSandbox } from "../../main/isolation/launch.ts";
import { SandboxProcess } from "../../main/isolation/sandbox-process.ts";
import { CUSTOM_API } from "../../main/providers/custom-api.ts";
import { readJsonAs } from "../../main/support/read-json-as.ts";
import { checkSource } from "../../main/tools/code/checker/check-source.ts";
import { checkFile } from "../../main/tools/http/check-file.ts";
import { requestBuilder } from "../../main/tools/http/place-values.ts";
import { readConnectionFile } from "../../main/workspace/connection-file.ts";
import { ROOT } from "../support/command.ts";
import { IS_FULL, TIME_LIMIT_MS } from "./scale.ts";

// A process that has been taken over can say anything, and a real one cannot be made to.
vi.mock("../../main/isolation/launch.ts");

const runs = (short) => ({ numRuns: IS_FULL ? 40 * short : short });
const read = (pattern) => globSync(pattern, { cwd: ROOT }).map((path) => readFileSync(join(ROOT, path), "utf8"));
const DOCS_JSON = read("docs/**/*.md").flatMap((page) =>
  Array.from(page.matchAll(/```json\n([^]*?)```/g), ([, json]) => json),
);

const SPLINTERS = [
  ..."{}[]()<>,:;.`'\"\\/*%?#@=-\n\0\u2028\ud800é",
  "${",
  "*/",
  "..",
  "__proto__",
  "null",
  "1e999",
  "-1",
  '""',
  "[]",
  "{}",
  "input",
  "await ",
  "import ",
];

/** A real text, with a few pieces cut out, repeated or replaced. */
function mutationsOf(texts) {
  const edit = fc.tuple(
    fc.double({ min: 0, max: 1, noNaN: true }).chain(() => fc.nat(9973)),
    fc.nat(12),
    fc.option(fc.constantFrom("", ...SPLINTERS)),
  );
  return fc.tuple(fc.constantFrom(...texts), fc.array(edit, { minLength: 1, maxLength: 3 })).map(([text, edits]) =>
    edits.reduce((changed, [place, length, splinter]) => {
      const start = (place * 7919) % (changed.length + 1);
      return (
        changed.slice(0, start) +
        (splinter ?? changed.slice(start, start + length).repeat(2)) +
        changed.slice(start + length)
      );
    }, text),
  );
}

/** The same, by putting any value in the place of one, which gets past the parser. */
function jsonMutationsOf(texts) {
  return fc
    .tuple(
      fc.constantFrom(...texts),
      fc.nat(40),
      fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(...SPLINTERS)),
    )
    .map(([text, place, value]) => {
      let seen = 0;
      return JSON.stringify(JSON.parse(text), (_, own) => (seen++ === place ? value : own), 2);
    });
}

const filesLike = (word) => {
  const texts = DOCS_JSON.filter((json) => json.includes(word));
  return fc.oneof(mutationsOf(texts), jsonMutationsOf(texts));
};

function expectPlaced(text, findings) {
  const lineCount = text.split(/\r\n?|[\n\u2028\u2029]/).length;
  expect(
    findings.filter(({ line, column, message }) => !(line >= 1 && line <= lineCount && column >= 1 && message)),
  ).toEqual([]);
}

test(
  "a code tool is built into JavaScript that parses, or refused with a place",
  async () => {
    const property = fc.property(mutationsOf(read("resources/{starters,demo}/*/*.tool.ts")), (source) => {
      const { problems, advice, build } = checkSource(source);
      expectPlaced(source, [...problems, ...advice]);
      expect(build === null).toBe(problems.length > 0);
      expect(() => new Script(`(function () { "use strict";\n${build?.program.code}\n})`)).not.toThrow();
    });
    await fc.assert(property, runs(150));
  },
  TIME_LIMIT_MS,
);

test(
  "an HTTP tool is built or refused with a place, and no argument takes it out of its base URL",
  async () => {
    const baseUrl = new URL("https://api.example.com/v1");
    const destination = { baseUrl, policy: CUSTOM_API.policy, credential: { headers: {}, params: {}, secrets: [] } };
    const argument = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.array(fc.constantFrom(...SPLINTERS)).map((parts) => parts.join("")),
    );
    const property = fc.asyncProperty(filesLike('"config"'), argument, async (source, value) => {
      const { problems, advice, build } = await checkFile(source);
      expectPlaced(source, [...problems, ...advice]);
      expect(build === null).toBe(problems.length > 0);
      if (!build || build.program.graphql) return;
      const input = Object.fromEntries(
        Object.keys(build.definition.inputSchema.properties ?? {}).map((name) => [name, value]),
      );
      let href = `${baseUrl.href}/refused`;
      try {
        ({ href } = checkRequest(
          requestBuilder(JSON.parse(build.program.config))(input, baseUrl.href),
          destination,
        ).url);
      } catch (error) {
        if (!(error instanceof RequestError)) throw error;
      }
      expect(href).toMatch(/^https:\/\/api\.example\.com\/v1(?:[/?]|$)/);
    });
    await fc.assert(property, runs(600));
  },
  TIME_LIMIT_MS,
);

test(
  "a connection's file and a file of cases are read, or refused with a place",
  async () => {
    const property = fc.property(filesLike('"token_input"'), filesLike('"cases"'), (text, cases) => {
      const file = readConnectionFile({ path: join(ROOT, "connection.json"), text }, "key", null);
      expectPlaced(text, "message" in file ? [file] : []);
      expectPlaced(cases, [readJsonAs(casesFileSchema, cases).fault ?? []].flat());
    });
    await fc.assert(property, runs(600));
  },
  TIME_LIMIT_MS,
);

test(
  "whatever a sandbox process says, each call ends once, and hears only what was said of it",
  async () => {
    const call = fc.oneof(fc.constantFrom(1, 2), fc.jsonValue({ maxDepth: 0 }));
    const message = fc
      .tuple(
        fc.constantFrom("request", "log", "returned", "threw", "cancelled", "__proto__"),
        call,
        fc.dictionary(fc.constantFrom("request", "text", "json", "stack"), fc.jsonValue({ maxDepth: 1 }), {
          maxKeys: 1,
        }),
      )
      .map(([type, id, spoilt]) => {
        const said = `of ${JSON.stringify(id)}`;
        const line = JSON.stringify({
          type,
          call: id,
          request: 1,
          options: said,
          text: said,
          json: said,
          message: said,
          stack: "",
          ...spoilt,
        });
        return type === "returned" && !("json" in spoilt) ? `${line}\t${said}` : line;
      });
    const property = fc.asyncProperty(
      fc.array(fc.oneof({ weight: 9, arbitrary: message }, fc.string())),
      fc.integer({ min: 1, max: 200 }),
      async (lines, chunkLength) => {
        const child = Object.assign(new EventEmitter(), {
          stdin: new PassThrough(),
          stdout: new PassThrough(),
          stderr: new PassThrough(),
          exitCode: null,
          signalCode: null,
          kill: () => true,
        });
        vi.mocked(launchSandbox).mockReturnValue(child);
        const [sandbox, heard] = [new SandboxProcess(), [[], []]];
        const outcomes = heard.map((own) =>
          sandbox.run({
            code: "",
            input: "",
            signal: new AbortController().signal,
            onLog: (text) => own.push(text),
            onRequest: async (text) => String(own.push(text)),
          }),
        );
        const bytes = Buffer.from(`${lines.join("\n")}\n`);
        for (let start = 0; start < bytes.length; start += chunkLength)
          child.stdout.write(bytes.subarray(start, start + chunkLength));
        await nextTurn();
        child.emit("close", 1, null);
        for (const [index, outcome] of (await Promise.all(outcomes)).entries()) {
          const texts = [...heard[index], outcome.json ?? "", outcome.message ?? ""];
          expect(texts.filter((text) => typeof text !== "string" || text === `of ${2 - index}`)).toEqual([]);
        }
      },
    );
    await fc.assert(property, runs(500));
  },
  TIME_LIMIT_MS,
);
