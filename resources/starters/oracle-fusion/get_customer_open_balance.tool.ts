const tool = defineConnectionTool({
  name: "get_customer_open_balance",
  description: "Look up what a customer account owes in Oracle Fusion.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      accountNumber: {
        type: "string",
        pattern: "^[^;,=]{1,30}$",
        description: "The customer's account number.",
      },
    },
    required: ["accountNumber"],
    additionalProperties: false,
  },
  handler: async (input, { connection, oracleFinder }) => {
    const { data } = await connection.http.request({
      path: "/fscmRestApi/resources/11.13.18.05/receivablesCustomerAccountActivities",
      params: {
        finder: oracleFinder`CustomerAccountActivitiesFinder;AccountNumber=${input.accountNumber}`,
        fields: "CustomerName,TotalOpenReceivablesForAccount",
        limit: 5,
        onlyData: true,
      },
    });
    return { accounts: data.items, hasMore: data.hasMore };
  },
});
