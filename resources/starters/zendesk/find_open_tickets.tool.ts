const tool = defineConnectionTool({
  name: "find_open_tickets",
  description:
    "Find up to ten unsolved Zendesk tickets of the requester with this email address.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      email: {
        type: "string",
        format: "email",
        maxLength: 254,
        description: "The whole email address.",
      },
    },
    required: ["email"],
    additionalProperties: false,
  },
  handler: async (input, { connection, zendeskSearch }) => {
    const { data } = await connection.http.request({
      path: "/api/v2/search",
      params: {
        query: zendeskSearch`type:ticket status<solved requester:${input.email}`,
        per_page: 10,
      },
    });
    return {
      tickets: data.results.map(({ id, subject, status }) => ({
        id: String(id),
        subject,
        status,
      })),
      total: data.count,
    };
  },
});
