const tool = defineConnectionTool({
  name: "get_opportunity",
  description:
    "Look up the name, stage, revenue and status of one opportunity in Oracle Fusion.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      opportunityNumber: {
        type: "string",
        pattern: "^[A-Za-z0-9_-]{1,30}$",
        description: "The opportunity's number.",
      },
    },
    required: ["opportunityNumber"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      path: `/crmRestApi/resources/11.13.18.05/opportunities/${encodeURIComponent(input.opportunityNumber)}`,
      params: { fields: "Name,SalesStage,Revenue,StatusCode", onlyData: true },
    });
    return {
      Name: data.Name,
      SalesStage: data.SalesStage,
      Revenue: data.Revenue,
      StatusCode: data.StatusCode,
    };
  },
});
