const tool = defineConnectionTool({
  name: "copy_attachment_to_ticket",
  description:
    "Copy a Zendesk attachment to another ticket, in an internal note.",
  inputSchema: {
    type: "object",
    properties: {
      attachmentId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The attachment's id.",
      },
      ticketId: {
        type: "string",
        pattern: "^[0-9]{1,19}$",
        description: "The number of the ticket that gets the copy.",
      },
      note: {
        type: "string",
        minLength: 1,
        maxLength: 1000,
        default: "Copied attachment.",
        description: "The note's text.",
      },
    },
    required: ["attachmentId", "ticketId"],
    additionalProperties: false,
  },
  handler: async (input, { connection }) => {
    const found = await connection.http.request({
      path: `/api/v2/attachments/${encodeURIComponent(input.attachmentId)}`,
    });
    const { content_url, file_name, size, malware_scan_result } =
      found.data.attachment;
    if (malware_scan_result === "malware_found")
      throw new Error("Zendesk found malware in this attachment.");

    // Only the path and the query are used, so the request goes to this connection's own host.
    const url = new URL(content_url);
    if (!url.pathname.startsWith("/attachments/"))
      throw new Error("This attachment is not stored in Zendesk.");
    const { data: file } = await connection.http.request<Toolbooth.FileHandle>({
      path: url.pathname,
      params: Object.fromEntries(url.searchParams),
      responseType: "file",
    });
    if (file.sizeBytes !== size)
      throw new Error("What was downloaded is not the attachment.");
    const uploaded = await connection.http.request({
      method: "POST",
      path: "/api/v2/uploads.json",
      params: { filename: file_name },
      data: file,
    });
    await connection.http.request({
      method: "PUT",
      path: `/api/v2/tickets/${encodeURIComponent(input.ticketId)}`,
      data: {
        ticket: {
          comment: {
            body: input.note,
            public: false,
            uploads: [uploaded.data.upload.token],
          },
        },
      },
    });
    return { filename: file_name, sizeBytes: file.sizeBytes };
  },
});
