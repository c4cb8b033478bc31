import { isJsonObject, type JsonObject } from "../../support/json.ts";
import { readTypedJson } from "../../support/typed-json.ts";
import { placeholdersIn } from "./endpoint.ts";
import type { QuickForm } from "./quick-tool.ts";
import type { ClassifiedValue } from "./request-values.ts";
import { getOverrideKey, listRequestValues, replaceUrlSegments } from "./separate-secrets.ts";

type RequestFields = Pick<QuickForm, "endpoint" | "headers" | "input_schema" | "secretOverrides">;

export interface QuickToolValue extends Pick<ClassifiedValue, "in" | "name"> {
  key: string;
  role: "secret" | "plain";
  text: string;
  /** For an id in the path, the fields of the form with an argument in its place. */
  asArgument?: Pick<QuickForm, "endpoint" | "input_schema">;
}

/** The values of the form that can be marked secret. The form may be half typed. */
export function listQuickToolValues(form: RequestFields): QuickToolValue[] {
  const values = listRequestValues(form.endpoint, parseObject(form.headers) ?? {}, form.secretOverrides ?? {});
  const views = values.map((value): QuickToolValue => ({
    key: getOverrideKey(value),
    in: value.in,
    name: value.name,
    role: value.role === "plain" ? "plain" : "secret",
    text: value.value,
    asArgument: replaceWithArgument(form, value),
  }));
  return [...new Map(views.map((view) => [view.key, view])).values()];
}

function replaceWithArgument(form: RequestFields, segment: ClassifiedValue): QuickToolValue["asArgument"] {
  const schema = parseObject(form.input_schema);
  if (!segment.parameterName || !schema) return undefined;
  let name = segment.parameterName;
  for (let number = 2; placeholdersIn(form.endpoint).includes(name); number += 1)
    name = `${segment.parameterName}_${number}`;
  const properties = { [name]: { type: "string" }, ...(isJsonObject(schema.properties) && schema.properties) };
  const required = [...new Set([schema.required ?? [], name].flat())];
  return {
    endpoint: replaceUrlSegments(form.endpoint, [segment], `{${name}}`),
    input_schema: JSON.stringify({ ...schema, properties, required }, null, 2),
  };
}

function parseObject(json: string): JsonObject | undefined {
  const { value } = readTypedJson(json.trim() || "{}");
  return isJsonObject(value) ? value : undefined;
}
