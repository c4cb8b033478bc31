import type { Bridge } from "../../preload/bridge.ts";

declare global {
  interface Window {
    /** Present in the desktop window. */
    toolbooth?: Bridge;
  }
}

export interface Channel extends Bridge {
  /** Resolves if main goes away, which only a browser tab can outlive. */
  lost: Promise<void>;
}

function overWebSocket(): Channel {
  const socket = new WebSocket(`ws://${location.host}/api`);
  const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
  return {
    send: (json) => void opened.then(() => socket.readyState === WebSocket.OPEN && socket.send(json)),
    onReceive: (listener) => socket.addEventListener("message", ({ data }: MessageEvent<string>) => listener(data)),
    lost: new Promise((resolve) => socket.addEventListener("close", () => resolve())),
  };
}

export const channel: Channel = window.toolbooth
  ? { ...window.toolbooth, lost: new Promise(() => undefined) }
  : overWebSocket();
