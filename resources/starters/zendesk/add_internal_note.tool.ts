const tool = defineConnectionTool({
  name: "add_internal_note",
  description:
    "Add an internal note to a Zendesk ticket. The customer does not see it.",
  inputSchema: {
    type: "object",
    properties: {
      ticketId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The ticket's number.",
      },
      note: {
        type: "string",
        minLength: 1,
        maxLength: 5000,
        description: "Plain text.",
      },
    },
    required: ["ticketId", "note"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "PUT",
      path: `/api/v2/tickets/${encodeURIComponent(input.ticketId)}`,
      // Without `public: false`, Zendesk may email the comment to the customer.
      data: { ticket: { comment: { body: input.note, public: false } } },
    });
    return { ticketId: String(data.ticket.id), status: data.ticket.status };
  },
});
