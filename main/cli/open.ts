import { runInWindow } from "./window.ts";

export async function open(): Promise<void> {
  if (await runInWindow([])) return;
  const { serve } = await import("./serve.ts");
  await serve({});
}
