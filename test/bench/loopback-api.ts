// The API that both servers call. It echoes the id, so that every reply can be checked.
import { createServer } from "node:http";

const line = (index) => ({
  sku: `SKU-${index}`,
  description: "A line of an invoice, of a usual length.",
  quantity: 2,
  price: 19.99,
});
/** About 900 KB. */
const LINES = JSON.stringify(Array.from({ length: 9400 }, (_, index) => line(index)));

const server = createServer((request, response) => {
  const id = request.url.split("/").at(-1);
  response.writeHead(200, { "content-type": "application/json" });
  const invoice = JSON.stringify({
    id,
    status: "paid",
    total: 129.5,
    customer: { name: "Example Ltd", country: "GB" },
  });
  response.end(id.startsWith("LARGE") ? `${invoice.slice(0, -1)},"lines":${LINES}}` : invoice);
});
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
