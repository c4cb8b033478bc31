import { connect } from "node:net";
import { generate } from "selfsigned";
import { onTestFinished } from "vitest";
import { startFakeApi } from "../fakes/api.ts";
import { MODEL_KEY, scriptedModel, startFakeModel } from "../fakes/models.ts";
import { startFakeNetwork } from "../fakes/network.ts";

export const PROVIDERS = ["anthropic", "openai", "compatible"];

/** Gives the app a scripted model for one test. A vendor is reached under its real name, through the default proxy. */
export async function setUpModel(toolbooth, provider, ...script) {
  const save = (base_url) => toolbooth.windowApi().model.save({ provider, name: "scripted", base_url, key: MODEL_KEY });
  if (provider === "compatible") {
    const model = await startFakeModel(...script);
    onTestFinished(model.close);
    await save(model.url);
    return model;
  }
  const [model, host] = [scriptedModel(...script), `api.${provider}.com`];
  const extensions = [{ name: "subjectAltName", altNames: [{ type: 2, value: host }] }];
  const { cert, private: key } = await generate([{ name: "commonName", value: host }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions,
  });
  const [server, network] = [await startFakeApi(model.answer, { key, cert }), await startFakeNetwork()];
  network.proxyAnswer = (socket) => {
    const upstream = connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => socket.destroy());
    socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
    socket
      .on("close", () => upstream.destroy())
      .pipe(upstream)
      .pipe(socket);
  };
  toolbooth.core.networkDefaults.set({ proxy_url: network.settings.proxy_url, ca_file: cert });
  onTestFinished(async () => {
    toolbooth.core.networkDefaults.set({});
    await Promise.all([network.close(), server.close()]);
  });
  await save(host);
  return Object.assign(model, { host, network });
}
