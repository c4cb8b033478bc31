import type { Connection } from "../../connections/connection.ts";
import { parseJsonReply, type Reply } from "../../egress/reply.ts";
import { isJsonMediaType, JSON_TYPE } from "../../support/media-types.ts";
import { messageOf } from "../../support/refusal.ts";
import { clip } from "../../support/text.ts";
import { failureIn, type GraphQlPlan, graphQlRequest } from "../../tools/graphql/operation.ts";
import { requestBuilder } from "../../tools/http/place-values.ts";
import type { HttpConfig } from "../../tools/http/tool-file.ts";
import type { Build } from "../../tools/tool.ts";
import type { CallContext } from "../pipeline/context.ts";
import { createHttpClient } from "./http-client.ts";
import { ToolFailure, type ToolOutput, type ToolRuntime } from "./runtime.ts";

type FieldPicker = (data: unknown) => unknown;

interface PreparedProgram {
  config: HttpConfig;
  graphql: GraphQlPlan | null;
  buildRequest: ReturnType<typeof requestBuilder>;
  pickFields: Promise<FieldPicker> | null;
}

/** Runs HTTP and GraphQL tools, which describe one request and so need no sandbox. */
export class HttpRuntime implements ToolRuntime {
  readonly isSingleRequest = true;
  readonly #preparedPrograms = new WeakMap<Build["program"], PreparedProgram>();

  getTimeoutMs(program: Build["program"]): number {
    return this.#prepareProgram(program).config.timeout_ms;
  }

  async run(program: Build["program"], connection: Connection, call: CallContext): Promise<ToolOutput> {
    const { graphql, buildRequest, pickFields } = this.#prepareProgram(program);
    const { base_url } = connection.settings;
    using http = createHttpClient(call, connection);
    const options = graphql
      ? await graphQlRequest(graphql, call.input, (placed) => buildRequest(placed, base_url))
      : buildRequest(call.input, base_url);
    const requestOptions = { isQuery: graphql?.isMutation === false, isBodyPrivate: pickFields !== null };
    const received = await http.request(options, requestOptions);
    const response = graphql || pickFields ? parseMislabeledJson(received) : received;
    const picker = await pickFields;
    const graphQlError = graphql && failureIn(graphql, response, picker);
    return graphQlError ? { text: graphQlError, json: undefined, isError: true } : createOutput(response, picker);
  }

  #prepareProgram(program: Build["program"]): PreparedProgram {
    let prepared = this.#preparedPrograms.get(program);
    if (!prepared) {
      const config = JSON.parse(program.config ?? "") as HttpConfig;
      const graphql = JSON.parse(program.graphql ?? "null") as GraphQlPlan | null;
      const pickFields = config.result ? createFieldPicker(config.result) : null;
      prepared = { config, graphql, buildRequest: requestBuilder(config), pickFields };
      this.#preparedPrograms.set(program, prepared);
    }
    return prepared;
  }
}

/** Some APIs send JSON as `text/plain` or `text/html`. */
function parseMislabeledJson(response: Reply): Reply {
  const { data, headers } = response;
  if (typeof data !== "string" || isJsonMediaType(headers["content-type"] ?? "")) return response;
  try {
    return { ...response, data: parseJsonReply(data, null), headers: { ...headers, "content-type": JSON_TYPE } };
  } catch {
    return response;
  }
}

function createOutput({ status, headers, data }: Reply, pickFields: FieldPicker | null): ToolOutput {
  if (data === null) {
    return { text: "null", json: "null", note: `The provider answered HTTP ${status}, with no content.` };
  }
  const contentType = headers["content-type"] ?? "";
  if (typeof data === "string" && !isJsonMediaType(contentType)) {
    const note = `The provider answered HTTP ${status} with ${clip(contentType, 100) || "text"}, not JSON.`;
    if (pickFields) throw new ToolFailure(`${note} So no fields could be picked from it.`);
    return { text: data, json: JSON.stringify(data), note };
  }
  const json = JSON.stringify(pickFields ? pickFields(data) : data);
  return { text: json, json };
}

async function createFieldPicker(expression: string): Promise<FieldPicker> {
  const { compile, TreeInterpreter } = await import("@jmespath-community/jmespath");
  const tree = compile(expression);
  return (data) => {
    try {
      const picked = TreeInterpreter.search(tree, data as never);
      // The library reads inherited names, such as `constructor`.
      return typeof picked === "function" ? null : picked;
    } catch (error) {
      throw new ToolFailure(`The reply does not fit the tool's result expression: ${messageOf(error)}`);
    }
  };
}
