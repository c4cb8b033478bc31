const tool = defineConnectionTool({
  name: "get_case",
  description:
    "Look up the number, subject, status and priority of one Salesforce case.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      caseId: {
        type: "string",
        pattern: "^500[A-Za-z0-9]{12}([A-Za-z0-9]{3})?$",
        description: "The case's id: 15 or 18 characters, starting with 500.",
      },
    },
    required: ["caseId"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      path: `/services/data/v68.0/sobjects/Case/${encodeURIComponent(input.caseId)}`,
      params: { fields: "CaseNumber,Subject,Status,Priority" },
    });
    return {
      CaseNumber: data.CaseNumber,
      Subject: data.Subject,
      Status: data.Status,
      Priority: data.Priority,
    };
  },
});
