const tool = defineConnectionTool({
  name: "get_item_on_hand",
  description:
    "Look up how much of an item each subinventory of an organization holds in Oracle Fusion.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      organizationCode: {
        type: "string",
        minLength: 1,
        maxLength: 18,
        description: "The inventory organization's code.",
      },
      itemNumber: {
        type: "string",
        minLength: 1,
        maxLength: 300,
        description: "The item's number.",
      },
    },
    required: ["organizationCode", "itemNumber"],
    additionalProperties: false,
  },
  handler: async (input, { connection, oracleQ }) => {
    const { data } = await connection.http.request({
      path: "/fscmRestApi/resources/11.13.18.05/inventoryOnhandBalances",
      params: {
        q: oracleQ`OrganizationCode=${input.organizationCode} and ItemNumber=${input.itemNumber}`,
        fields: "SubinventoryCode,PrimaryQuantity",
        limit: 100,
        onlyData: true,
      },
    });
    return { balances: data.items, hasMore: data.hasMore };
  },
});
