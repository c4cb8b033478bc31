import { App } from "./app.ts";

/** The first launch stores Electron's key in the keyring. Parallel first launches would overwrite each other's key. */
export default async function initializeKeyring({ projects }) {
  if (!projects.some(({ name }) => name === "electron")) return;
  const app = new App("electron");
  try {
    await app.open();
  } finally {
    await app.dispose();
  }
}
