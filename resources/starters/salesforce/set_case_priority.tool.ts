const tool = defineConnectionTool({
  name: "set_case_priority",
  description: "Set the priority of one Salesforce case.",
  inputSchema: {
    type: "object",
    properties: {
      caseId: {
        type: "string",
        pattern: "^500[A-Za-z0-9]{12}([A-Za-z0-9]{3})?$",
        description: "The case's id: 15 or 18 characters, starting with 500.",
      },
      priority: {
        type: "string",
        enum: ["High", "Medium", "Low"],
        description: "The new priority.",
      },
    },
    required: ["caseId", "priority"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    await connection.http.request({
      method: "PATCH",
      path: `/services/data/v68.0/sobjects/Case/${encodeURIComponent(input.caseId)}`,
      data: { Priority: input.priority },
    });
    return { updated: true };
  },
});
