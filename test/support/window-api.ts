import { once } from "node:events";
import { PASSPHRASE } from "./command.ts";

/** Signs in to `toolbooth serve` as a browser tab does, and calls the window's API. */
export async function signInAt(uiUrl, passphrase = PASSPHRASE) {
  const socket = new WebSocket(new URL("/api", uiUrl.replace("http", "ws")));
  await once(socket, "open");
  const underWay = new Map();
  let lastId = 0;
  socket.addEventListener("message", (event) => {
    const { id, data, failure } = JSON.parse(event.data);
    if (failure) underWay.get(id).reject(new Error(failure.message));
    else underWay.get(id).resolve(data);
    underWay.delete(id);
  });
  const send = (type) => (path, input) => {
    const id = (lastId += 1);
    underWay.set(id, Promise.withResolvers());
    socket.send(JSON.stringify({ type, id, path, input }));
    return underWay.get(id).promise;
  };
  const api = { query: send("query"), mutate: send("mutation"), close: () => socket.close() };
  await api.mutate("session.unlock", { passphrase });
  return api;
}
