const tool = defineConnectionTool({
  name: "get_item",
  description: "Look up one item by its id.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      id: { type: "string", maxLength: 100, description: "The item's id." },
    },
    required: ["id"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "GET",
      path: `/items/${encodeURIComponent(input.id)}`,
    });
    // Return only what the agent needs.
    return { id: data.id, name: data.name };
  },
});
