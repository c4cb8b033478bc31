/**
 * All that the packaged app may be started with. Chromium, V8 and Node have hundreds of switches, and many let
 * another program read or drive the app, so the harmless ones are listed and the rest refused.
 */
const ACCEPTED = new Set([
  "--demo",
  "--hidden",
  // For the screen, the keyboard and the keyring of a Linux desktop.
  "--disable-gpu",
  "--enable-wayland-ime",
  "--force-device-scale-factor",
  "--force-renderer-accessibility",
  "--lang",
  "--no-sandbox",
  "--ozone-platform",
  "--password-store",
  // Windows adds these, after an upgrade and for a click on a notification.
  "--updated",
  "-Embedding",
]);

/** The name of the first argument that the packaged app does not accept. */
export function refusedArgument(args: string[]): string | undefined {
  return args.map((argument) => argument.replace(/=.*/s, "")).find((name) => !ACCEPTED.has(name));
}
