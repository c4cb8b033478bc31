const tool = defineConnectionTool({
  name: "add_ticket_note",
  description:
    "Add an internal note to a ticket. The customer does not see it.",
  inputSchema: {
    type: "object",
    properties: {
      ticket: {
        type: "string",
        pattern: "^[0-9]{1,10}$",
        description: "The ticket's number.",
        examples: ["4812"],
      },
      note: {
        type: "string",
        minLength: 1,
        maxLength: 500,
        examples: ["Called the customer."],
      },
    },
    required: ["ticket", "note"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "POST",
      path: `/tickets/${input.ticket}/notes`,
      data: { text: input.note, internal: true },
    });
    return { noteId: data.id };
  },
});
