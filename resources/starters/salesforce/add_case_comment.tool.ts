const tool = defineConnectionTool({
  name: "add_case_comment",
  description:
    "Add an internal comment to a Salesforce case. The customer does not see it.",
  inputSchema: {
    type: "object",
    properties: {
      caseId: {
        type: "string",
        pattern: "^500[A-Za-z0-9]{12}([A-Za-z0-9]{3})?$",
        description: "The case's id: 15 or 18 characters, starting with 500.",
      },
      comment: {
        type: "string",
        minLength: 1,
        maxLength: 4000,
        description: "Plain text.",
      },
    },
    required: ["caseId", "comment"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "POST",
      path: "/services/data/v68.0/sobjects/CaseComment",
      data: {
        ParentId: input.caseId,
        CommentBody: input.comment,
        IsPublished: false,
      },
    });
    return { commentId: data.id };
  },
});
