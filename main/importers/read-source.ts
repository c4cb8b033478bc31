import { isJsonObject } from "../support/json.ts";
import { Refusal } from "../support/refusal.ts";
import type { SecretOverride } from "../tools/http/request-values.ts";
import { type Description, objectIn } from "./description.ts";
import { Import } from "./import.ts";
import { IMPORT_LIMITS } from "./limits.ts";
import { readOpenApi } from "./openapi/openapi.ts";
import { parseData, startsAsJson } from "./parse-data.ts";
import { type Load, References } from "./references.ts";

const OPENAPI_IN_YAML = /^[ \t]*["']?(?:openapi|swagger)["']?[ \t]*:[ \t]*["']?\d/m;
const CURL_COMMAND = /(?:^|[\s(;&|$>@=/\\])curl(?:\.exe)?["']?[ \t]+\S/i;
const GRAPHQL_DEFINITION = /(?:^|[\s}])(?:schema\s*[{@]|type[ \t]+\w+\s*(?:[{@]|implements\b))/;

const KNOWN_FORMATS = "Toolbooth imports OpenAPI, Postman collections, curl commands and GraphQL schemas.";

export interface Origin {
  /** A `file:` or web address, against which relative references and servers are resolved. */
  location?: string;
  /** Given only if references to other documents are to be followed. */
  load?: Load;
  secretOverride?: SecretOverride;
}

/** Tells what kind of source a text is, and reads it. Each kind's parser is loaded only for that kind. */
export async function readSource(text: string, origin: Origin = {}): Promise<Import> {
  try {
    const description = await describe(text.replace(/^\uFEFF/, ""), origin);
    const count = description.operations.length;
    if (count === 0)
      throw new Refusal(
        "invalid",
        [`This ${description.format} source has no operation.`, ...description.notes].join(" "),
      );
    if (count > IMPORT_LIMITS.operations) {
      throw new Refusal("invalid", `The source has more than ${IMPORT_LIMITS.operations} operations. Split it.`);
    }
    return new Import(description);
  } catch (error) {
    throw error instanceof RangeError ? new Refusal("invalid", "The source nests too deeply.") : error;
  }
}

async function describe(text: string, origin: Origin): Promise<Description> {
  // A document's descriptions may show a command, and a command may send a document.
  const startsAsCommand = /^\W*curl\b/i.test(text.slice(0, 100)) && !startsAsJson(text);
  if (!startsAsCommand) {
    if (startsAsJson(text) || OPENAPI_IN_YAML.test(text)) return describeData(await parseData(text), origin);
    if (GRAPHQL_DEFINITION.test(text)) return (await import("./graphql/schema.ts")).readGraphQl(text);
  }
  if (CURL_COMMAND.test(text)) return (await import("./curl/curl.ts")).readCurl(text, origin.secretOverride);
  const what = /^\s*</.test(text)
    ? "This is a web page or XML. "
    : text.trim() === ""
      ? "The source is empty. "
      : "This is no known kind of source. ";
  throw new Refusal("invalid", what + KNOWN_FORMATS);
}

async function describeData(data: unknown, { location, load, secretOverride }: Origin): Promise<Description> {
  const root = objectIn(data);
  if ("openapi" in root || "swagger" in root) {
    const references = new References(root);
    if (load) await references.follow(location, load);
    return readOpenApi(root, references, location);
  }
  // Postman's own API wraps a collection, and a server wraps its introspection.
  const collection = objectIn(root.collection ?? root);
  if (Array.isArray(collection.item))
    return (await import("./recorded/postman.ts")).readPostman(collection, secretOverride);
  const introspection = objectIn(root.data ?? root);
  if (isJsonObject(introspection.__schema)) return (await import("./graphql/schema.ts")).readGraphQl(introspection);
  const isOld = Array.isArray(root.requests);
  throw new Refusal(
    "invalid",
    isOld ? "This is a Postman v1 collection. Export it as v2.1." : `This is no known kind of JSON. ${KNOWN_FORMATS}`,
  );
}
