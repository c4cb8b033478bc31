const tool = defineConnectionTool({
  name: "get_supplier_invoice_status",
  description:
    "Look up whether a supplier's invoice is validated, approved and paid in Oracle Fusion.",
  readOnly: true,
  inputSchema: {
    type: "object",
    properties: {
      invoiceNumber: {
        type: "string",
        minLength: 1,
        maxLength: 50,
        description: "The number on the invoice.",
      },
      supplier: {
        type: "string",
        minLength: 1,
        maxLength: 360,
        description: "The supplier's exact name.",
      },
    },
    required: ["invoiceNumber", "supplier"],
    additionalProperties: false,
  },
  handler: async (input, { connection, oracleQ }) => {
    const { data } = await connection.http.request({
      path: "/fscmRestApi/resources/11.13.18.05/invoices",
      params: {
        q: oracleQ`InvoiceNumber=${input.invoiceNumber} and Supplier=${input.supplier}`,
        fields:
          "InvoiceId,InvoiceAmount,InvoiceCurrency,ValidationStatus,ApprovalStatus,PaidStatus",
        limit: 5,
        onlyData: true,
      },
    });
    return { invoices: data.items, hasMore: data.hasMore };
  },
});
