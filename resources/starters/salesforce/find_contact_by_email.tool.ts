const tool = defineConnectionTool({
  name: "find_contact_by_email",
  description:
    "Find up to five Salesforce contacts that have this email address.",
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
  handler: async (input, { connection, soql }) => {
    const { data } = await connection.http.request({
      path: "/services/data/v68.0/query",
      params: {
        q: soql`SELECT Id, Name, Title, AccountId FROM Contact WHERE Email = ${input.email} LIMIT 5`,
      },
    });
    return {
      contacts: data.records.map(({ Id, Name, Title, AccountId }) => ({
        Id,
        Name,
        Title,
        AccountId,
      })),
    };
  },
});
