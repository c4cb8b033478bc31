const tool = defineConnectionTool({
  name: "get_ticket",
  description: "Read one ticket: its subject, status, order and notes.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      ticket: {
        type: "string",
        pattern: "^[0-9]{1,10}$",
        description: "The ticket's number.",
        examples: ["4812"],
      },
    },
    required: ["ticket"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      path: `/tickets/${input.ticket}`,
    });
    // The customer's address stays behind: the agent does not need it.
    return {
      id: data.id,
      subject: data.subject,
      status: data.status,
      order: data.order,
      notes: data.notes,
    };
  },
});
