import { test as base, expect } from "@playwright/test";
import { freePort, startFakeApi } from "../../fakes/api.ts";
import { App } from "./app.ts";
import { NO_WINDOW } from "./choose-windows.ts";

export { expect };

export const test = base.extend({
  app: async ({}, provide, { project }) => {
    base.skip(project.name === "none", NO_WINDOW);
    const app = new App(project.name);
    await provide(app);
    await app.dispose();
    // This includes every violation of the content security policy.
    expect(app.consoleErrors).toEqual([]);
  },
  // The same for all the tests of a worker, so that `app.apply` can reuse its results.
  apiPort: [async ({}, provide) => provide(await freePort()), { scope: "worker" }],
  api: async ({ apiPort }, provide) => {
    const api = await startFakeApi(undefined, null, apiPort);
    await provide(api);
    await api.close();
  },
});
