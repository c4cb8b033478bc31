import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort, SECRET } from "../fakes/api.ts";
import { until } from "../support/clock.ts";
import { ROOT } from "../support/command.ts";
import { makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { importAll } from "../support/imports.ts";
import { jsonBody, openApi } from "../support/openapi.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const app = await Toolbooth.shared();

const FORM = "application/x-www-form-urlencoded";
// Each schema allows only the one value, so that Prism passes a request only if it decodes to that.
const only = (value) => ({ type: typeof value === "number" ? "integer" : typeof value, enum: [value] });
const VALUES = {
  text: ["blue", only("blue")],
  list: [
    ["blue", "black"],
    { type: "array", minItems: 2, maxItems: 2, items: { type: "string", enum: ["blue", "black"] } },
  ],
  object: [
    { r: 100, g: 200 },
    { type: "object", required: ["r", "g"], properties: { r: only(100), g: only(200) } },
  ],
  // Prism crashes on a comma in a path, never splits at a space, and keeps only the last of a form's repeated fields.
  // It gets single items there, and import-openapi.test.ts checks the exact text for several.
  item: [["blue"], { type: "array", minItems: 1, items: only("blue") }],
  field: [{ r: 100 }, { type: "object", required: ["r"], properties: { r: only(100) } }],
};
const ALL = ["text", "list", "object"];
const holding = (schema) => ({ type: "object", required: ["color"], properties: { color: schema } });

/** Each is a route, its operation, and the arguments to call it with. */
function styled(place, styles, kinds, explodes = [false, true]) {
  return styles.flatMap((style) =>
    kinds.flatMap((kind) =>
      explodes.map((explode) => {
        const [color, schema] = VALUES[kind];
        const path = `/${place}/${style}/${kind}/${explode}${place === "path" ? "/{color}" : ""}`;
        const content = { [FORM]: { schema: holding(schema), encoding: { color: { style, explode } } } };
        return place === "body"
          ? [`POST ${path}`, { requestBody: { required: true, content } }, { color }]
          : [
              `GET ${path}`,
              { parameters: [{ name: "color", in: place, required: true, style, explode, schema }] },
              { color },
            ];
      }),
    ),
  );
}

const [color, colorSchema] = VALUES.object;
const asJson = (place) => ({
  parameters: [{ name: "color", in: place, required: true, content: { "application/json": { schema: colorSchema } } }],
});
const answering = (type) => ({ responses: { 200: { description: "It", content: { [type]: { example: "1" } } } } });
const CASES = [
  ...styled("path", ["simple", "label", "matrix"], ["text", "item"]),
  ...styled("path", ["simple", "label", "matrix"], ["field"], [true]),
  ...styled("path", ["label", "matrix"], ["list"], [true]),
  ...styled("query", ["form"], ALL),
  ...styled("query", ["pipeDelimited"], ["list"]),
  ...styled("query", ["spaceDelimited"], ["item"]),
  ...styled("query", ["deepObject"], ["object"], [true]),
  ...styled("header", ["simple"], ALL),
  ...styled("body", ["form"], ["text", "item"]),
  ...styled("body", ["form", "pipeDelimited"], ["list"], [false]),
  ...styled("body", ["spaceDelimited"], ["item"], [false]),
  ...styled("body", ["deepObject"], ["object"], [true]),
  ["GET /content/query", asJson("query"), { color }],
  ["POST /json", { requestBody: jsonBody(holding(colorSchema)) }, { color }],
  ["DELETE /json", { requestBody: jsonBody(holding(colorSchema)) }, { color }],
  ["PATCH /json", { requestBody: jsonBody(holding(colorSchema), "application/merge-patch+json") }, { color }],
  ["PUT /array", { requestBody: jsonBody(VALUES.list[1]) }, { body: VALUES.list[0] }],
  ["PUT /choice", { requestBody: jsonBody({ oneOf: [colorSchema, VALUES.list[1]] }) }, { body: color }],
  ["POST /form", { requestBody: jsonBody(holding(only("a&b=c d+é")), FORM) }, { color: "a&b=c d+é" }],
  ["POST /nothing", {}, {}],
  ["GET /csv", answering("text/csv"), {}],
];
const SECURED = {
  security: [{ bearer: [] }],
  components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
};
const operationsOf = (cases) => Object.fromEntries(cases.map(([route, operation]) => [route, operation]));

const collected = (place, collectionFormat, kind = "list") => [
  `${place === "formData" ? "POST" : "GET"} /${place}/${collectionFormat}${place === "path" ? "/{color}" : ""}`,
  {
    consumes: [FORM],
    parameters: [{ name: "color", in: place, required: true, collectionFormat, ...VALUES[kind][1] }],
  },
  { color: VALUES[kind][0] },
];
const SWAGGER_CASES = [
  ...["csv", "pipes"].flatMap((format) => [collected("query", format), collected("formData", format)]),
  collected("query", "multi"),
  collected("query", "ssv", "item"),
  collected("formData", "multi", "item"),
  collected("formData", "ssv", "item"),
  collected("path", "csv", "item"),
  collected("header", "csv"),
  [
    "POST /json",
    {
      consumes: ["application/json"],
      parameters: [{ name: "body", in: "body", required: true, schema: holding(colorSchema) }],
    },
    { color },
  ],
];
const { paths, info } = openApi(operationsOf(SWAGGER_CASES));

async function startPrism(document) {
  const dir = writeFiles(makeTempDir(), { "api.json": document });
  const port = await freePort();
  const program = join(ROOT, "node_modules/@stoplight/prism-cli/dist/index.js");
  const child = fork(program, ["mock", join(dir, "api.json"), "--errors", "--host", "127.0.0.1", "--port", `${port}`], {
    silent: true,
    execArgv: [],
  });
  onTestFinished(async () => {
    if (child.kill()) await once(child, "exit");
    removeDir(dir);
  });
  const prism = { url: `http://127.0.0.1:${port}`, log: "" };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (prism.log += chunk));
  await until(() => prism.log.includes("Prism is listening") || child.exitCode !== null);
  return prism;
}

test.each([
  ["3", openApi(operationsOf(CASES), SECURED), CASES],
  ["2.0", { swagger: "2.0", info, paths }, SWAGGER_CASES],
])(
  "tools from OpenAPI %s call Prism's validating mock with no violation",
  { timeout: 60_000 },
  async (_, document, cases) => {
    const prism = await startPrism(document);
    const { tools } = await importAll(document, { baseUrl: prism.url });
    const tool_prefix = `p${new URL(prism.url).port}_`;
    const connection = await app.addConnection({ base_url: prism.url, tool_prefix, token_input: { token: SECRET } });
    for (const { source } of tools) await app.publish(connection, source, { permission: "allow" });
    const client = await app.connect(app.addAgent({ connectionIds: [connection.id] }));

    const failures = [];
    for (const [route, , input] of cases) {
      const { name } = tools.find(({ method, path }) => `${method} ${path}` === route);
      const result = await client.call(tool_prefix + name, input);
      if (result.isError) failures.push([route, result.text]);
    }
    expect(failures).toEqual([]);
    expect(prism.log).not.toMatch(/violation/i);

    const wrong = {
      method: "POST",
      headers: { "content-type": "application/json", authorization: "Bearer a" },
      body: '{"color": {"r": 1}}',
    };
    expect((await fetch(`${prism.url}/json`, wrong)).status).toBe(422);
  },
);
