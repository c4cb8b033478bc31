const OPERATIONS = 1200;
const TEXT = "What this is for, at about the length that a vendor's reference gives it. ";

/** An OpenAPI document of about 13 MB, shaped like a large vendor's: shared schemas, parameters and long examples. */
export function largeApiDocument() {
  const fields = (count, valueOf) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`field_${index}`, valueOf(index)]));
  const record = (number) => ({
    type: "object",
    properties: fields(30, (index) => ({ type: index % 3 ? "string" : "integer", description: `${TEXT}${number}` })),
  });
  const content = (number) => ({
    "application/json": {
      schema: { $ref: `#/components/schemas/record_${number % 900}` },
      example: fields(40, (index) => `example-${number}-${index}`),
    },
  });
  const operation = (number) => ({
    operationId: `records/update-${number}`,
    summary: `Update record ${number}`,
    description: TEXT.repeat(6),
    parameters: [{ name: "id", in: "path", required: true, schema: { type: "string" } }],
    requestBody: { content: content(number) },
    responses: { 200: { description: "Done", content: content(number + 1) } },
  });
  const numbered = (length, entryOf) => Object.fromEntries(Array.from({ length }, (_, number) => entryOf(number)));
  const document = {
    openapi: "3.0.3",
    info: { title: "Records", version: "1" },
    servers: [{ url: "https://api.invalid" }],
    paths: numbered(OPERATIONS, (number) => [`/records-${number}/{id}`, { put: operation(number) }]),
    components: { schemas: numbered(900, (number) => [`record_${number}`, record(number)]) },
  };
  return JSON.stringify(document, null, 2);
}
