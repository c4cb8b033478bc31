/** The source of a tool with this handler body, in which `input` and `http` are at hand. */
export function toolSource(name, body, { properties = {}, required = [], extra = "" } = {}) {
  const inputSchema = { type: "object", properties, required, additionalProperties: false };
  return `const tool = defineConnectionTool({
  name: "${name}", description: "A tool for a test.", ${extra}
  inputSchema: ${JSON.stringify(inputSchema)},
  handler: async (input, { connection: { http } }) => {
${body}
  },
});
`;
}

/** The line of `toolSource` on which the body starts. */
export const BODY_LINE = 5;

export const REFUND_TOOL = toolSource(
  "refund",
  `const { data } = await http.request({ method: "POST", path: "/refunds", data: input });
   return { refundId: data.id };`,
  { properties: { amount: { type: "number" }, note: { type: "string", maxLength: 500 } }, required: ["amount"] },
);

/** Sends whatever request the agent describes, and returns the reply. */
export const ANY_REQUEST_TOOL = toolSource("send", "return http.request(input.options as any);", {
  properties: { options: { type: "object" } },
});

/** The text of a `.tool.json`. Each of `properties` may be just a type. */
export function httpTool(config, properties = {}, fields = {}) {
  const described = Object.entries(properties).map(([name, schema]) => [
    name,
    schema.constructor === Object ? schema : { type: schema },
  ]);
  return JSON.stringify(
    { name: "send", config, input_schema: { properties: Object.fromEntries(described) }, ...fields },
    null,
    2,
  );
}

/** Reads a ticket, and then writes twice. */
export const CLOSE_TICKET_TOOL = toolSource(
  "close_ticket",
  `const { data } = await http.request({ method: "GET", path: "/tickets/" + input.id });
   await http.request({ method: "POST", path: "/notes", params: { notify: false }, data: { ticket: input.id, read: data.id } });
   await http.request({ method: "PUT", path: "/tickets/" + input.id, data: { status: "closed" } });
   return "closed";`,
  { properties: { id: { type: "integer" } }, required: ["id"] },
);
