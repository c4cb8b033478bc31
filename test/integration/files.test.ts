import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { json, SECRET, startFakeApi } from "../fakes/api.ts";
import { SIGNATURE, STORAGE_HOST } from "../fakes/vendors/zendesk.ts";
import { until } from "../support/clock.ts";
import { PASSPHRASE, runCommand, startServe } from "../support/command.ts";
import { prepareDataDirectory } from "../support/data-directory.ts";
import { filesContaining, makeTempDir, removeDir, writeFiles } from "../support/files.ts";
import { runCommandInProcess } from "../support/in-process-command.ts";
import { connectClient } from "../support/mcp-client.ts";
import { toolSource } from "../support/sources.ts";
import { Toolbooth } from "../support/toolbooth.ts";
import { startVendor } from "../support/vendors.ts";

const MiB = 2 ** 20;
const MARK = "bytes-of-the-file";
const COPY = readFileSync("resources/starters/zendesk/copy_attachment_to_ticket.tool.ts", "utf8");
const LARGEST = Buffer.concat([Buffer.from(MARK), randomBytes(50 * MiB - MARK.length)]);
const SMALL = Buffer.from(MARK);

const app = await Toolbooth.shared();

/** A handler in which `get(n)` downloads the nth attachment, and `put(data)` uploads. */
function setUp(body, options) {
  const source = toolSource(
    "move",
    `const get = async (n) => (await http.request({ path: \`/attachments/token/tok\${n}/\`, params: { name: "a.pdf" }, responseType: "file" })).data;
     const put = async (data, headers = {}) => (await http.request({ method: "POST", path: "/api/v2/uploads.json", params: { filename: "a.pdf" }, data, headers })).status;
     ${body}`,
    { properties: { handle: { type: "object" } } },
  );
  return app.setUpVendor("zendesk", source, options);
}

const inChunks = (bytes) => (_, response) => {
  response.write(bytes);
  response.end();
};

test("50 MiB are copied byte for byte through a redirect, unseen by the log and the disk", async () => {
  const { call, vendor, network, agent } = await app.setUpVendor("zendesk", COPY);
  vendor.attach(LARGEST);
  expect((await call({ attachmentId: "1", ticketId: "2" })).text).toBe('{"filename":"scan.pdf","sizeBytes":52428800}');
  expect(vendor.uploads[0].bytes.equals(LARGEST)).toBe(true);
  expect(vendor.uploads[0].type).toBe("application/pdf");

  const [atStorage] = network.requests.filter(({ host }) => host === STORAGE_HOST);
  expect(Object.keys(atStorage.headers).sort()).toEqual([
    "accept",
    "accept-encoding",
    "connection",
    "host",
    "user-agent",
  ]);
  expect(app.callsOf(agent)[0].details.exchanges[2].request.body).toBe(
    '[the file "scan.pdf", application/pdf, 52428800 bytes]',
  );
  for (const text of [MARK, SIGNATURE]) expect(filesContaining(app.dataDir, text)).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "the memory of files is given back, whether they were uploaded or not",
  async () => {
    const { network, vendor, fields } = await startVendor("zendesk");
    const [dataDir, dir] = [prepareDataDirectory(), makeTempDir()];
    const env = { TOOLBOOTH_DATA_DIR: dataDir, TOOLBOOTH_PASSPHRASE: PASSPHRASE };
    const hold = toolSource("hold", 'await http.request({ path: "/attachments/token/tok1/", responseType: "file" });');
    const tools = { hold: { permission: "allow" }, copy_attachment_to_ticket: { permission: "allow" } };
    writeFiles(dir, {
      "desk/connection.json": { ...fields, ca_file: "ca.pem", tools },
      "desk/ca.pem": network.ca,
      "desk/a.tool.ts": COPY,
      "desk/b.tool.ts": hold,
    });
    expect((await runCommandInProcess(["apply", dir, "--publish"], env)).stdout).toContain("also trusting Test CA");
    const token = (await runCommand(["agent", "add", "A", "--connection", "desk"], env)).stdout.trim();
    const server = await startServe(env);
    const client = await connectClient(server.mcpUrl, token);
    onTestFinished(async () => {
      await Promise.all([client.close(), server.stop(), network.close()]);
      [dataDir, dir].forEach(removeDir);
    });
    const residentMiB = () => /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, "utf8"))[1] / 1024;

    vendor.attach(LARGEST);
    const levels = [];
    for (let round = 0; round < 5; round += 1) {
      expect((await client.call("copy_attachment_to_ticket", { attachmentId: "1", ticketId: "2" })).text).toContain(
        "52428800",
      );
      expect((await client.call("hold")).isError).toBe(false);
      vendor.uploads.length = network.requests.length = 0;
      levels.push(residentMiB());
    }
    // Keeping them would add 100 MiB in each round.
    expect(levels.at(-1) - levels[0]).toBeLessThan(75);
  },
);

test("a handler sees a name, a type and a size, and no more", async () => {
  const { call, vendor } = await setUp(
    "const file = await get(1); const { $toolboothFile, ...rest } = file; return [rest, $toolboothFile.length];",
  );
  const headers = {
    "content-type": "Text/Plain; charset=utf-8",
    "content-encoding": "gzip",
    "content-disposition": "attachment; filename*=UTF-8''..%2F..%2Fr%C3%A9sum%C3%A9.txt",
  };
  vendor.attach(SMALL, { serve: (_, response) => response.writeHead(200, headers).end(gzipSync(SMALL)) });
  expect(JSON.parse((await call()).text)).toEqual([
    { filename: "résumé.txt", mimeType: "text/plain", sizeBytes: SMALL.length },
    43,
  ]);
});

describe("budgets", () => {
  const tooLarge = Buffer.concat([LARGEST, Buffer.from("!")]);

  test.each([
    ["stated", undefined],
    ["not stated", inChunks(tooLarge)],
    [
      "hidden by compression",
      (_, response) =>
        response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(Buffer.alloc(50 * MiB + 1))),
    ],
  ])("one byte more is refused, with its length %s", async (_, serve) => {
    const { call, vendor } = await setUp("return put(await get(1));");
    vendor.attach(tooLarge, { serve });
    expect((await call()).text).toBe("The file is larger than 50 MiB.");
    expect(vendor.uploads).toEqual([]);
  });

  test("held files and those in flight have 50 MiB together, and an upload makes room", async () => {
    const { call, vendor } = await setUp(`
      const both = await Promise.allSettled([get(1), get(2)]);
      const [kept] = both.filter((each) => each.status === "fulfilled");
      return [both.flatMap((each: any) => each.reason?.message ?? []), await put(kept.value), (await get(1)).sizeBytes];`);
    const half = LARGEST.subarray(0, 25 * MiB + 1);
    for (const _ of [1, 2]) vendor.attach(half, { serve: inChunks(half) });
    const [refusals, ...rest] = JSON.parse((await call()).text.split("\n")[0]);
    expect([refusals, rest]).toEqual([[expect.stringContaining("may hold 50 MiB")], [201, half.length]]);
  });

  test("a call moves 100 MiB down and up, and not a byte more", async () => {
    const { call, vendor } = await setUp("await put(await get(1)); return get(2);");
    vendor.attach(LARGEST);
    vendor.attach(Buffer.from("!"));
    expect((await call()).text).toMatch(/^One call may move 100 MiB.*\n.*already succeeded.*uploads/);
  });

  test("a connection can lower the limit, or move no files", async () => {
    const { call, vendor, connection } = await setUp("return put(await get(1));", {
      connection: { policy: { limits: { file_bytes: 10 } } },
    });
    vendor.attach(SMALL);
    expect((await call()).text).toBe("The file is larger than 10 bytes.");
    app.amend(connection, { policy: { files: false } });
    expect((await call()).text).toContain("nothing was sent");
  });
});

describe("downloads", () => {
  /** With Zendesk's own, that makes `count` redirects. */
  const redirecting =
    (count) =>
    ({ query, path }, response, plainly) => {
      const done = Number(query.get("hop") ?? 1);
      return done < count ? response.writeHead(307, { location: `${path}?hop=${done + 1}` }).end() : plainly();
    };

  test("follow five redirects and not a sixth", async () => {
    const { call, vendor } = await setUp("await put(await get(1)); return get(2);");
    for (const count of [5, 6]) vendor.attach(SMALL, { serve: redirecting(count) });
    expect((await call()).text).toMatch(/^The download was stopped: it was redirected more than 5 times/);
    expect(vendor.uploads).toHaveLength(1);
  });

  test.each([
    [
      "a foreign host",
      (_, response) => response.writeHead(302, { location: `https://files.example.com/?t=${SIGNATURE}` }).end(),
      "files.example.com, which is not a storage host",
    ],
    [
      "a storage host's error page",
      ({ url }, response) => response.writeHead(403).end(`No ${url.href}`),
      `HTTP 403 from the storage host ${STORAGE_HOST}`,
    ],
    [
      "a file that is cut off",
      (_, response) => response.writeHead(200, { "content-length": 99 }).write("a", () => response.destroy()),
      `The connection to ${STORAGE_HOST} failed`,
    ],
  ])("stop at %s, and keep the signed URL to themselves", async (_, serve, error) => {
    const { call, vendor, network, agent } = await setUp("return put(await get(1));");
    vendor.attach(SMALL, { serve });
    expect((await call()).text).toContain(error);
    expect(JSON.stringify(app.callsOf(agent))).not.toContain(SIGNATURE);
    expect(new Set(network.tunnels.map(({ target }) => target))).toEqual(
      new Set([`${vendor.host}:443`, `${STORAGE_HOST}:443`]),
    );
  });
});

describe("a handle", () => {
  test.each([
    ["used twice", "await put(file); return put(file);", "used up", 1],
    ["used twice at once", "return Promise.all([put(file), put(file)]);", "used up", 1],
    [
      "used after a failed upload",
      'await http.request({ method: "POST", path: "/api/v2/uploads", data: file }).catch(() => 0); return put(file);',
      "used up",
      0,
    ],
    ["with another name", 'return put({ ...file, filename: "b.exe" });', "was altered", 0],
    ["with another size", "file.sizeBytes = 1; return put(file);", "was altered", 0],
    ["with a field more", "return put({ ...file, more: 1 });", "was altered", 0],
    ["that is forged", 'return put({ ...file, $toolboothFile: "guess" });', "not a file handle of this call", 0],
    [
      "that is imitated",
      "return put({ filename: file.filename, mimeType: file.mimeType, sizeBytes: file.sizeBytes });",
      "not a file handle of this call",
      0,
    ],
    ["inside a body", "return put({ upload: [file] });", 'the whole of "data"', 0],
    ["under another type", 'return put(file, { "Content-Type": "image/png" });', "the file is application/pdf", 0],
    ["that is returned", "return { copied: [file] };", "The result holds a file handle", 0],
  ])("%s is an error", async (_, body, error, uploadCount) => {
    const { call, vendor } = await setUp(`const file = await get(1); ${body}`);
    vendor.attach(SMALL);
    expect(await call()).toMatchObject({ isError: true, text: expect.stringContaining(error) });
    expect(vendor.uploads).toHaveLength(uploadCount);
  });

  test("from another call is an error, while that call runs and after", async () => {
    const { call, vendor, network } = await setUp(`
      if (input.handle) return put(input.handle);
      const file = await get(1);
      await http.request({ path: "/api/v2/search", params: { handle: JSON.stringify(file) } });`);
    vendor.attach(SMALL);
    const usual = network.hosts[vendor.host];
    let search;
    network.hosts[vendor.host] = (request, response) =>
      request.path.endsWith("search") ? (search = { request, response }) : usual(request, response);
    const owner = call();
    await until(() => search);
    const handle = JSON.parse(search.request.query.get("handle"));
    expect((await call({ handle })).text).toContain("not a file handle of this call");
    json(search.response, {});
    await owner;
    expect((await call({ handle })).text).toContain("not a file handle of this call");
    expect(vendor.uploads).toEqual([]);
  });

  test("outlasts a 401 that cuts its upload short, and may name its own type", async () => {
    const { call, vendor, network } = await setUp('return put(await get(1), { "Content-Type": "Application/PDF" });');
    const bytes = LARGEST.subarray(0, 20 * MiB);
    vendor.attach(bytes);
    network.hosts[vendor.host].answersEarly = ({ path }, response) =>
      path.includes("uploads") && vendor.oauth.tokenRequests.length === 1 && response.writeHead(401).end();
    expect((await call()).text).toBe("201");
    expect(vendor.uploads.map((upload) => upload.bytes.equals(bytes))).toEqual([true]);
  });

  test("of a form is not uploaded, since its fields could change the method", async () => {
    const { call, vendor } = await setUp("return put(await get(1));");
    vendor.attach(Buffer.from("_method=DELETE"), { type: "application/x-www-form-urlencoded" });
    expect((await call()).text).toContain("as a form");
  });
});

test("a custom API moves files only once it opts in, and its storage host gets no credential or header", async () => {
  const storage = await startFakeApi((_, response) =>
    response.writeHead(200, { "content-type": "image/png" }).end(MARK),
  );
  onTestFinished(storage.close);
  const source = toolSource(
    "copy",
    `const { data } = await http.request({ path: "/files/my%20logo.png", headers: { "X-Tenant": "acme" }, responseType: "file" });
     await http.request({ method: "PUT", path: "/copies/1", data });
     return data.filename;`,
  );
  const { call, api, connection } = await app.setUp(source, {
    connection: { token_input: { key: SECRET }, auth_options: { in: "query", name: "key" } },
  });
  api.answer = ({ method }, response) =>
    method === "GET" ? response.writeHead(302, { location: `${storage.url}/signed` }).end() : json(response, {});
  expect((await call()).text).toContain("this connection moves no files");
  app.amend(connection, { policy: { files: true } });
  expect((await call()).text).toContain("not a storage host (none is set)");
  app.amend(connection, { policy: { files: true, redirect_hosts: [new URL(storage.url).host] } });
  expect((await call()).text).toBe('"my logo.png"');
  expect(api.requests.at(-1)).toMatchObject({ body: MARK, headers: { "content-type": "image/png" } });
  expect(storage.requests).toMatchObject([
    { url: "/signed", headers: expect.not.objectContaining({ "x-tenant": "acme" }) },
  ]);
});
