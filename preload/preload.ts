import { contextBridge, ipcRenderer } from "electron";
import { API_CHANNEL, type Bridge } from "./bridge.ts";

const bridge: Bridge = {
  send: (json) => ipcRenderer.send(API_CHANNEL, json),
  onReceive: (listener) => void ipcRenderer.on(API_CHANNEL, (_, json: string) => listener(json)),
};

contextBridge.exposeInMainWorld("toolbooth", bridge);
