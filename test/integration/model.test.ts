import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { json, startFakeApi } from "../fakes/api.ts";
import { MODEL_KEY } from "../fakes/models.ts";
import { PROVIDERS, setUpModel } from "../support/models.ts";
import { Toolbooth } from "../support/toolbooth.ts";

const toolbooth = await Toolbooth.shared();
const api = toolbooth.windowApi().model;
const testSaved = async () => api.test({ ...(await api.get()), key: undefined });

describe.each(PROVIDERS)("%s", (provider) => {
  test("gets the saved key at the named host, whatever the environment says", async () => {
    const elsewhere = await startFakeApi();
    onTestFinished(elsewhere.close);
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "HTTPS_PROXY", "HTTP_PROXY"])
      vi.stubEnv(name, elsewhere.url);
    for (const name of ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "AI_GATEWAY_API_KEY"])
      vi.stubEnv(name, "from-the-environment");
    const globalFetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("Not through egress"));
    onTestFinished(() => globalFetch.mockRestore());
    const model = await setUpModel(toolbooth, provider, "OK");

    expect(await testSaved()).toMatchObject({ host: model.host });
    const [{ path, headers, body }] = model.requests;
    expect(path).toBe({ anthropic: "messages", openai: "responses", compatible: "chat/completions" }[provider]);
    expect(headers["x-api-key"] ?? headers.authorization).toContain(MODEL_KEY);
    expect(body.store).toBe(provider === "openai" ? false : undefined);
    expect([elsewhere.requests, globalFetch.mock.calls]).toEqual([[], []]);
  });

  test("each failure names its cause, and never the key", async () => {
    const model = await setUpModel(toolbooth, provider);
    const messages = [];
    for (const step of [
      { status: 401, message: `Incorrect key ${MODEL_KEY}` },
      { status: 429, message: "Slow down", headers: { "retry-after": "3600" } },
      { text: "I will not.", ending: "refusal" },
      { text: "Half", ending: "length" },
      { text: "Half", ending: "cut" },
      { text: "Half", ending: "early" },
      { text: "Half", ending: "error", message: `Overloaded for ${encodeURIComponent(MODEL_KEY)}` },
    ]) {
      model.script = [step];
      messages.push(await testSaved().catch(({ message }) => message.replace(model.host, "HOST")));
    }
    expect(messages).toEqual([
      "HOST answered HTTP 401. Check the API key in Settings. It said: Incorrect key [redacted]",
      "HOST answered HTTP 429. Try again later, or check the account's limits. It said: Slow down",
      "The model refused this request.",
      "The model reached its length limit before it had finished. Ask for less.",
      "The reply from HOST was cut off. Try again.",
      "The reply from HOST was cut off. Try again.",
      "The reply from HOST ended in an error: Overloaded for [redacted]",
    ]);
    expect(model.requests).toHaveLength(messages.length);
  });

  test("a 429 is tried again, four times at most", async () => {
    const busy = { status: 429, message: "Slow down", headers: { "retry-after": "0" } };
    const model = await setUpModel(toolbooth, provider, busy, "OK", busy);
    await testSaved();
    await expect(testSaved()).rejects.toThrow("HTTP 429");
    expect(model.requests).toHaveLength(2 + 4);
  });
});

test("the key is write-only, encrypted, and asked for again for another address, proxy or CA", async () => {
  const { network } = await setUpModel(toolbooth, "anthropic", "OK");
  const saved = { provider: "anthropic", name: "other", base_url: "https://api.anthropic.com/v1" };
  await api.save(saved);
  expect(await api.get()).toEqual({ ...saved, host: "api.anthropic.com", key: "saved" });
  const stored = readdirSync(toolbooth.dataDir).map((file) => readFileSync(join(toolbooth.dataDir, file), "latin1"));
  expect([stored.join().includes("Set the model to other"), stored.join().includes(MODEL_KEY)]).toEqual([true, false]);

  const moved = { ...saved, base_url: "https://models.example.com" };
  await expect(api.save(moved)).rejects.toThrow("Enter the API key for models.example.com.");
  await expect(api.test(moved)).rejects.toThrow("Enter the API key for models.example.com.");
  toolbooth.core.networkDefaults.set(network.settings);
  expect(await api.get()).toMatchObject({ key: "outdated" });
  expect(() => toolbooth.core.model.require("api.anthropic.com")).toThrow("enter the model's key again");
  expect(network.tunnels).toEqual([]);

  await api.remove();
  expect(await api.get()).toBeNull();
  expect(toolbooth.core.log.list({ text: "model", limit: 3 }).map(({ summary }) => summary)).toEqual([
    "Removed the model and its key",
    "Set the model to other at https://api.anthropic.com/v1",
    "Set the model to scripted at https://api.anthropic.com/v1, with a new key",
  ]);
});

test("a server at another address gets no key, follows no redirect, and must answer as a model", async () => {
  const model = await setUpModel(toolbooth, "compatible", "OK");
  const other = await startFakeApi((_, response) => response.writeHead(307, { location: model.url }).end());
  onTestFinished(other.close);
  const input = { provider: "compatible", name: "local", base_url: other.url };
  await expect(api.test(input)).rejects.toThrow("Redirects are not followed");
  other.answer = (_, response) => json(response, { hello: "world" });
  await expect(api.test(input)).rejects.toThrow("not with a model's stream");
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  expect(model.requests).toEqual([]);
});

test.each([
  ["localhost:11434", "http://localhost:11434/v1"],
  [" https://models.example.com/api/v1/chat/completions/ ", "https://models.example.com/api/v1"],
  ["api.anthropic.com/v1/messages", "https://api.anthropic.com/v1"],
])("reads the address %s", async (base_url, tidied) => {
  await api.save({ provider: "compatible", name: "local", base_url });
  expect(await api.get()).toMatchObject({ base_url: tidied, key: "none" });
});

test("refuses plain HTTP beyond this computer", async () => {
  const input = { provider: "compatible", name: "local", base_url: "http://models.example.com" };
  await expect(api.save(input)).rejects.toThrow("Use https://");
});
