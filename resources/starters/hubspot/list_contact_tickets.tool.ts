const tool = defineConnectionTool({
  name: "list_contact_tickets",
  description: "List the ids of a HubSpot contact's tickets, 20 at a time.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      contactId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The contact's record id.",
      },
      after: {
        type: "string",
        minLength: 1,
        maxLength: 200,
        description: "For the next 20: the value of after in the last result.",
      },
    },
    required: ["contactId"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      path: `/crm/objects/2026-09/contacts/${encodeURIComponent(input.contactId)}/associations/tickets`,
      params: { limit: 20, after: input.after },
    });
    return {
      ticketIds: data.results.map(({ toObjectId }) => String(toObjectId)),
      after: data.paging?.next?.after,
    };
  },
});
