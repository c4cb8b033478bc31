import type { ReactNode } from "react";
import type { Problem } from "../../../../main/tools/tool-kind.ts";
import { Fold, Form, SelectField, TextField } from "../../../ui/form.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { METHODS } from "./examples.ts";
import { setMethod, toDocumentText, toFormSource } from "./form-source.ts";
import { asObject, readObject, withValue } from "./json-fields.ts";
import { getFieldText, isInvalidObject, JsonObjectField } from "./json-object-field.tsx";
import { ParameterRows } from "./parameter-rows.tsx";

interface Props {
  text: string;
  baseUrl: string;
  problems: Problem[];
  /** `field` names the text field that was typed in, if any. */
  onChange: (text: string, field?: string) => void;
}

const JSON_FIELDS = ["config.headers", "input_schema", "output_schema"];
const NOT_AN_OBJECT = "This must be a JSON object, in curly brackets. The tool cannot be saved until it is.";

/** Edits a `.tool.json` field by field. It keeps no copy of the document, so the JSON view shows the same tool. */
export function HttpForm({ text, baseUrl, problems, onChange }: Props): ReactNode {
  const source = toFormSource(text);
  const file = readObject(source);
  const config = asObject(file?.config ?? {});
  if (!file || !config)
    return <Notice tone="warn">The form needs valid JSON. Fix the syntax under JSON, or choose Undo.</Notice>;

  const setSource = (changed: string, field?: string): void => onChange(toDocumentText(changed), field);
  const set = (name: string, value: unknown): void => setSource(withValue(source, name.split("."), value), name);
  const valueOf = (name: string): unknown =>
    name.startsWith("config.") ? config[name.slice("config.".length)] : file[name];
  const plain = (name: string): { name: string; value: string; onChange: (value: string) => void } => ({
    name,
    value: String((valueOf(name) as string | undefined) ?? ""),
    onChange: (value) => set(name, value === "" ? undefined : value),
  });
  const json = { source, onChange: setSource };

  const method = plain("config.method").value.toUpperCase() || "POST";
  const faults = [
    ...JSON_FIELDS.filter((name) => isInvalidObject(getFieldText(source, name))).map((field) => ({
      field,
      message: NOT_AN_OBJECT,
    })),
    ...problems,
  ];
  return (
    <Form onSubmit={() => undefined} error={null} faults={faults}>
      <TextField label="Name" hint="A function name, or a title from which one is made." {...plain("name")} />
      <TextField label="Description" rows={2} hint="Agents choose by it." {...plain("description")} />
      <div className="grid grid-cols-[7rem_minmax(0,1fr)_6.5rem] gap-3">
        <SelectField
          label="Method"
          name="config.method"
          options={METHODS}
          value={method}
          onChange={(chosen) => setSource(setMethod(source, chosen, config.query))}
        />
        <TextField
          label="Endpoint"
          mono
          placeholder="/orders/{id}"
          hint={`Under ${plain("config.base_url").value || baseUrl}`}
          {...plain("config.endpoint")}
        />
        <TextField
          label="Timeout (ms)"
          inputMode="numeric"
          placeholder="10000"
          {...plain("config.timeout_ms")}
          onChange={(typed) =>
            set("config.timeout_ms", /^[1-9]\d{0,8}$/.test(typed) ? Number(typed) : typed || undefined)
          }
        />
      </div>
      {method === "GRAPHQL" && <TextField label="GraphQL document" mono rows={6} {...plain("config.query")} />}
      <JsonObjectField
        label="Input schema"
        hint={`Each {name} takes an argument. ${method === "GRAPHQL" ? "The document's go under variables." : `The others go to the ${method === "GET" || method === "DELETE" ? "query" : "body"}.`}`}
        name="input_schema"
        {...json}
      />
      <JsonObjectField
        label="Headers"
        placeholder='{ "X-Region": "eu" }'
        hint="The connection adds its own credential."
        name="config.headers"
        {...json}
      />
      <Fold
        title="Place, rename or fix values"
        summary=""
        names={["config.parameters", "config.body_type"]}
        startsOpen={"parameters" in config}
      >
        <ParameterRows
          parameters={Array.isArray(config.parameters) ? config.parameters.map((each) => asObject(each) ?? {}) : []}
          onChange={(parameters, field) =>
            setSource(
              withValue(source, ["config", "parameters"], parameters.length > 0 ? parameters : undefined),
              field,
            )
          }
        />
        <SelectField
          label="Send the body as"
          options={{ "": "JSON", form: "A form", none: "No body" } as Record<string, string>}
          {...plain("config.body_type")}
        />
      </Fold>
      <Fold
        title="Result"
        summary=""
        names={["config.result", "output_schema"]}
        startsOpen={"result" in config || "output_schema" in file}
      >
        <TextField
          label="Pick fields (JMESPath)"
          mono
          placeholder="items[].{id: id, status: status}"
          hint="Left empty, the agent gets the whole reply."
          {...plain("config.result")}
        />
        <JsonObjectField
          label="Output schema"
          hint="It is published, and each result is checked against it."
          name="output_schema"
          {...json}
        />
      </Fold>
    </Form>
  );
}
