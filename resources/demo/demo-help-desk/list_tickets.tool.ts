const tool = defineConnectionTool({
  name: "list_tickets",
  description: "List the help desk's tickets that have one status.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      status: {
        type: "string",
        enum: ["open", "pending", "solved"],
        default: "open",
      },
    },
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      path: "/tickets",
      params: { status: input.status },
    });
    return data.tickets.map((ticket) => ({
      id: ticket.id,
      subject: ticket.subject,
    }));
  },
});
