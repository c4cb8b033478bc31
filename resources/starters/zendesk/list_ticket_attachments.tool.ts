const tool = defineConnectionTool({
  name: "list_ticket_attachments",
  description:
    "List the files attached to a Zendesk ticket's comments, 50 comments at a time.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      ticketId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The ticket's number.",
      },
      after: {
        type: "string",
        minLength: 1,
        maxLength: 500,
        description: "For the next 50: the value of after in the last result.",
      },
    },
    required: ["ticketId"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      path: `/api/v2/tickets/${encodeURIComponent(input.ticketId)}/comments`,
      params: { "page[size]": 50, "page[after]": input.after },
    });
    const attachments = data.comments
      .flatMap((comment) => comment.attachments)
      .map(({ id, file_name, size, content_type }) => ({
        id: String(id),
        file_name,
        size,
        content_type,
      }));
    return {
      attachments,
      after: data.meta.has_more ? data.meta.after_cursor : undefined,
    };
  },
});
