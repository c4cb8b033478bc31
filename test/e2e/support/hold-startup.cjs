// Preloaded into Electron. It delays the app until Playwright has attached, which otherwise races with the first window.
const { app } = require("electron");

const attached = Promise.withResolvers();
const ready = app.whenReady();
app.whenReady = () => attached.promise.then(() => ready);
globalThis.resumeStartup = attached.resolve;
// Removes `--require FILE`, so that the app gets its usual arguments.
process.argv.splice(process.argv.indexOf("--require"), 2);
