const tool = defineConnectionTool({
  name: "find_contact_by_email",
  description:
    "Find up to five HubSpot contacts that have this email address. A new one may take a moment to appear.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      email: {
        type: "string",
        format: "email",
        maxLength: 254,
        description: "The whole email address.",
      },
    },
    required: ["email"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "POST",
      path: "/crm/objects/2026-09/contacts/search",
      data: {
        filterGroups: [
          {
            filters: [
              { propertyName: "email", operator: "EQ", value: input.email },
            ],
          },
        ],
        properties: ["firstname", "lastname", "company", "lifecyclestage"],
        limit: 5,
      },
    });
    const contacts = data.results.map(({ id, properties }) => ({
      id,
      name: [properties.firstname, properties.lastname]
        .filter(Boolean)
        .join(" "),
      company: properties.company,
      lifecyclestage: properties.lifecyclestage,
    }));
    return { contacts };
  },
});
