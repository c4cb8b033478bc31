const ID = { type: "string", maxLength: 100, description: "The item's id." };
const asFile = (tool: object): string => `${JSON.stringify(tool, null, 2)}\n`;

export const HTTP_EXAMPLE = asFile({
  name: "get_item",
  description: "Look up one item by its id.",
  config: { endpoint: "/items/{id}", method: "GET", result: "{id: id, name: name}" },
  input_schema: { type: "object", properties: { id: ID }, required: ["id"] },
});

export const GRAPHQL_EXAMPLE = asFile({
  name: "get_item",
  description: "Look up one item by its id.",
  config: { endpoint: "/graphql", method: "GRAPHQL", query: "query ($id: ID!) {\n  item(id: $id) { id name }\n}" },
  input_schema: {
    type: "object",
    properties: { variables: { type: "object", properties: { id: ID }, required: ["id"] } },
    required: ["variables"],
  },
});

export const METHODS: Record<string, string> = {
  GET: "GET",
  POST: "POST",
  PUT: "PUT",
  PATCH: "PATCH",
  DELETE: "DELETE",
  GRAPHQL: "GraphQL",
};
