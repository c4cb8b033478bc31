const tool = defineConnectionTool({
  name: "set_ticket_priority",
  description: "Set the priority of one HubSpot ticket.",
  inputSchema: {
    type: "object",
    properties: {
      ticketId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The ticket's record id.",
      },
      priority: {
        type: "string",
        enum: ["LOW", "MEDIUM", "HIGH", "URGENT"],
        description: "The new priority.",
      },
    },
    required: ["ticketId", "priority"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "PATCH",
      path: `/crm/objects/2026-09/tickets/${encodeURIComponent(input.ticketId)}`,
      data: { properties: { hs_ticket_priority: input.priority } },
    });
    return { id: data.id, priority: data.properties.hs_ticket_priority };
  },
});
