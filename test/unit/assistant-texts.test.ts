import * as fc from "fast-check";
import { expect, test } from "vitest";
import { excerpt } from "../../main/assistant/page/excerpt.ts";
import { pageText } from "../../main/assistant/page/page-text.ts";
import { readReply } from "../../main/assistant/read-reply.ts";

const read = (text, job) => pageText({ text, contentType: "text/html", fragment: "", focus: "", ...job });

test("a page keeps its headings, lists, tables and code, and loses its furniture", () => {
  const html = `<!doctype html><html><head><title>Docs</title><style>p{}</style></head><body><nav>Home</nav><p>Cookies</p>
    <main><h2>Add a <em>comment</em></h2><section id="comments"><p>Needs a&nbsp;ticket &amp; a body.</p><!-- old -->
    <ul><li><p>One</p></li><li>Two</li></ul>
    <table><tr><th>Name</th><th>Type</th></tr><tr><td><code>body</code></td><td><p>string</p></td></tr></table>
    <pre><code><span>POST /comments</span><br>{\n  "body": "&lt;b&gt;"\n}</code></pre><script>track()</script></section></main>`;
  expect(read(html).text.split("\n")).toEqual([
    "## Add a comment",
    "Needs a ticket & a body.",
    "- One",
    "- Two",
    "| Name | Type",
    "| body | string",
    "```",
    "POST /comments",
    "{",
    '  "body": "<b>"',
    "}",
    "```",
  ]);
});

test("a page need not have html, head or body tags, nor close its own", () => {
  expect(read("<h1>Tickets</h1><p>GET /tickets<p>Lists them").text).toBe("# Tickets\nGET /tickets\nLists them");
  expect(read("<html><head><title>Docs</title><body><p>GET /tickets").text).toBe("GET /tickets");
});

test.each([
  ['{ "paths": { "/a": "<b>" } }', "application/json"],
  ["paths:\n  /a:\n    get: {}", "text/html"],
  ["<h1>Title</h1>\n\n    GET /a/<id>", "text/markdown"],
  ["GET  /a", ""],
])("%j is read as it is", (text, contentType) => {
  expect(read(text, { contentType })).toEqual({ text, isExcerpt: false });
});

test("of a long page, the part that was asked for or pointed at is kept", () => {
  const section = (name, id) =>
    `<h2 id="${id}">${name}</h2><p>${"Returns the list for an account. ".repeat(30)}</p><p>End of ${id}.</p>`;
  const sections = Array.from({ length: 600 }, (_, index) =>
    section(index === 400 ? "Void invoice" : "Thing", `s${index}`),
  );
  const { text, isExcerpt } = read(sections.join(""), { focus: "Voids the invoices of an account", fragment: "s500" });
  expect(isExcerpt).toBe(true);
  for (const id of ["s0", "s400", "s500"]) expect(text).toContain(`End of ${id}.`);
  expect(text).not.toContain("End of s300.");
});

test("an excerpt fits, and is made of the text's own pieces in order", async () => {
  const texts = fc.array(
    fc.string({ unit: "grapheme" }).map((line) => line.repeat(90)),
    { minLength: 10, size: "medium" },
  );
  await fc.assert(
    fc.property(texts, fc.string(), (lines, focus) => {
      const text = lines.join("\n");
      const kept = excerpt(text, 5000, focus, "[mark]");
      expect(kept.length).toBeLessThanOrEqual(5000);
      let from = 0;
      for (const piece of kept.split("\n[…]\n")) expect((from = text.indexOf(piece, from))).toBeGreaterThanOrEqual(0);
    }),
    { numRuns: 40 },
  );
});

const TOOL = '{ "name": "a", "config": {} }';
const CODE = "const tool = defineConnectionTool({ description: `Use ``` here` });";

test.each([
  [`Sure.\r\n\`\`\`JSON\r\n${TOOL}\r\n\`\`\`\r\nCall it with:\n\`\`\`json\n{ "id": 1 }\n\`\`\``, "http", TOOL],
  [`\`\`\`sh\ncurl /a\n\`\`\`\n\`\`\`\n${CODE}\n\`\`\``, "code", CODE],
  [`<think>\n\`\`\`json\n{ "config": 1 }\n\`\`\`\n</think>\n${TOOL}`, "http", TOOL],
  [CODE, "code", CODE],
  [`\`\`\`\`ts\n/*\n\`\`\`\n*/\n${CODE}\n\`\`\`\``, "code", `/*\n\`\`\`\n*/\n${CODE}`],
  [`\`\`\`json\n${TOOL}`, "http", TOOL],
])("finds the draft in %j", (reply, kind, source) => {
  expect(readReply(reply).draft).toEqual({ kind, source: `${source}\n` });
});

test("a reply with no tool has no draft", () => {
  expect(readReply("Do you mean this?\n```sh\ncurl /a\n```").draft).toBeNull();
});
