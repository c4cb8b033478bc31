import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the ephemeral range of every operating system, so no socket is given one of these ports unasked. */
const FIRST_PORT = 20_000;
const BLOCK_COUNT = 60;
const BLOCK_SIZE = 200;

let reservedBlock;
let allocatedCount = 0;

/** Resolves to the listening server, or to undefined if `port` is in use. */
async function tryListen(port) {
  const server = createServer().unref();
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return server;
  } catch (error) {
    if (error.code !== "EADDRINUSE") throw error;
    return undefined;
  }
}

/** A process owns a block of ports for as long as it listens on the first, which is until it exits. */
async function reserveBlock() {
  for (;;) {
    const firstPort = FIRST_PORT + randomInt(BLOCK_COUNT) * BLOCK_SIZE;
    if (await tryListen(firstPort)) return firstPort;
  }
}

/** A free port that no test process running in parallel can take before the caller listens on it. */
export async function freePort() {
  const firstPort = await (reservedBlock ??= reserveBlock());
  for (let attempt = 1; attempt < BLOCK_SIZE; attempt += 1) {
    const port = firstPort + 1 + (allocatedCount++ % (BLOCK_SIZE - 1));
    const server = await tryListen(port);
    if (!server) continue;
    await once(server.close(), "close");
    return port;
  }
  throw new Error(`Every port from ${firstPort} to ${firstPort + BLOCK_SIZE - 1} is in use.`);
}
