const tool = defineConnectionTool({
  name: "refund_order",
  description: "Refund part or all of an order, up to 500 dollars.",
  inputSchema: {
    type: "object",
    properties: {
      order: {
        type: "string",
        pattern: "^ORD-[0-9]{1,10}$",
        examples: ["ORD-1042"],
      },
      amount: {
        type: "number",
        exclusiveMinimum: 0,
        maximum: 500,
        description: "In dollars.",
        examples: [5],
      },
      reason: { type: "string", maxLength: 200, examples: ["Late delivery"] },
    },
    required: ["order", "amount", "reason"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "POST",
      path: `/orders/${input.order}/refunds`,
      data: { cents: Math.round(input.amount * 100), reason: input.reason },
    });
    return {
      refundId: data.id,
      refunded: data.cents / 100,
      remaining: data.remainingCents / 100,
    };
  },
});
