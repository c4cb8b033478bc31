const tool = defineConnectionTool({
  name: "get_deal",
  description:
    "Look up the name, amount, stage and close date of one HubSpot deal.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      dealId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The deal's record id.",
      },
    },
    required: ["dealId"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      // 0-3 is the type id of deals.
      path: `/crm/objects/2026-09/0-3/${encodeURIComponent(input.dealId)}`,
      params: { properties: "dealname,amount,dealstage,closedate" },
    });
    const { dealname, amount, dealstage, closedate } = data.properties;
    return { dealname, amount, dealstage, closedate };
  },
});
