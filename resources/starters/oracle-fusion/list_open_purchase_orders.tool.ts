const tool = defineConnectionTool({
  name: "list_open_purchase_orders",
  description:
    "List a supplier's open purchase orders in Oracle Fusion, 25 at a time.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      supplier: {
        type: "string",
        minLength: 1,
        maxLength: 360,
        description: "The supplier's exact name.",
      },
      offset: {
        type: "integer",
        minimum: 0,
        maximum: 10000,
        default: 0,
        description: "How many to skip.",
      },
    },
    required: ["supplier"],
    additionalProperties: false,
  },
  handler: async (input, { connection, oracleQ }) => {
    const { data } = await connection.http.request({
      path: "/fscmRestApi/resources/11.13.18.05/purchaseOrders",
      params: {
        q: oracleQ`Supplier=${input.supplier} and StatusCode='OPEN'`,
        fields: "OrderNumber,Status,Total,CurrencyCode",
        orderBy: "OrderNumber",
        offset: input.offset,
        limit: 25,
        onlyData: true,
      },
    });
    return { orders: data.items, hasMore: data.hasMore };
  },
});
