const tool = defineConnectionTool({
  name: "get_ticket",
  description:
    "Look up the subject, status and priority of one Zendesk ticket.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      ticketId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The ticket's number.",
      },
    },
    required: ["ticketId"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      path: `/api/v2/tickets/${encodeURIComponent(input.ticketId)}`,
    });
    const { subject, status, priority, updated_at } = data.ticket;
    return { subject, status, priority, updated_at };
  },
});
