const tool = defineConnectionTool({
  name: "list_open_opportunities",
  description:
    "List an account's open Salesforce opportunities: the 20 that close first.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      accountId: {
        type: "string",
        pattern: "^001[A-Za-z0-9]{12}([A-Za-z0-9]{3})?$",
        description:
          "The account's id: 15 or 18 characters, starting with 001.",
      },
    },
    required: ["accountId"],
    additionalProperties: false,
  },
  handler: async (input, { connection, soql }) => {
    // One more than is shown tells whether there are others.
    const q = soql`SELECT Name, StageName, Amount, CloseDate FROM Opportunity
      WHERE AccountId = ${input.accountId} AND IsClosed = false ORDER BY CloseDate LIMIT 21`;
    const { data } = await connection.http.request({
      path: "/services/data/v68.0/query",
      params: { q },
    });
    const found = data.records.map(
      ({ Name, StageName, Amount, CloseDate }) => ({
        Name,
        StageName,
        Amount,
        CloseDate,
      }),
    );
    return { opportunities: found.slice(0, 20), hasMore: found.length > 20 };
  },
});
