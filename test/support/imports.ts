import { readSource } from "../../main/importers/read-source.ts";
import { checkRequest } from "../../main/egress/request.ts";
import { NO_CREDENTIAL } from "../../main/egress/policy.ts";
import { CUSTOM_API } from "../../main/providers/custom-api.ts";
import { graphQlRequest } from "../../main/tools/graphql/operation.ts";
import { checkFile } from "../../main/tools/http/check-file.ts";
import { requestBuilder } from "../../main/tools/http/place-values.ts";
import { checkArguments } from "../../main/tools/schema/check-value.ts";

/** Converts every operation. `requestFor` gives what a tool would send for some arguments, and opens no socket. */
export async function importAll(source, { baseUrl, choices, origin } = {}) {
  const read = await readSource(typeof source === "string" ? source : JSON.stringify(source), origin);
  const connection = read.suggestConnection(baseUrl ?? (read.addresses[0].url || "https://api.example"));
  const tools = [];
  for (const index of read.description.operations.keys()) {
    const tool = await read.convert({ index, choices }, connection.settings);
    const file = tool.source && JSON.parse(tool.source);
    const requestFor = (input = {}) => requestOf(tool, connection.settings.base_url, input);
    tools.push({ ...tool, file, properties: file?.input_schema.properties, requestFor });
  }
  return { read, connection, tools, tool: tools[0] };
}

async function requestOf({ source, reason }, baseUrl, given) {
  if (reason) throw new Error(reason);
  const { definition, program } = (await checkFile(source)).build;
  const input = checkArguments(definition.inputSchema, given);
  const build = (values) => requestBuilder(JSON.parse(program.config))(values, baseUrl);
  const options = program.graphql ? await graphQlRequest(JSON.parse(program.graphql), input, build) : build(input);
  const destination = { baseUrl: new URL(baseUrl), policy: CUSTOM_API.policy, credential: NO_CREDENTIAL };
  const { method, url, headers, body } = checkRequest(options, destination);
  return { line: `${method} ${url.href}`, headers, body };
}
