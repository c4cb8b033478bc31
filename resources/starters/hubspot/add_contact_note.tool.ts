const NOTE_TO_CONTACT = 202;

/** HubSpot shows a note's body as HTML. */
function asHtml(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("\n", "<br>");
}

const tool = defineConnectionTool({
  name: "add_contact_note",
  description: "Add a note to a HubSpot contact.",
  inputSchema: {
    type: "object",
    properties: {
      contactId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The contact's record id.",
      },
      note: {
        type: "string",
        minLength: 1,
        maxLength: 5000,
        description: "Plain text.",
      },
    },
    required: ["contactId", "note"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const { data } = await connection.http.request({
      method: "POST",
      path: "/crm/objects/2026-09/notes",
      data: {
        properties: {
          hs_note_body: asHtml(input.note),
          hs_timestamp: new Date().toISOString(),
        },
        associations: [
          {
            to: { id: input.contactId },
            types: [
              {
                associationCategory: "HUBSPOT_DEFINED",
                associationTypeId: NOTE_TO_CONTACT,
              },
            ],
          },
        ],
      },
    });
    return { noteId: data.id };
  },
});
