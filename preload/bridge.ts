export const API_CHANNEL = "api";

/** All that the page can do outside itself: exchange the API's messages, as text. */
export interface Bridge {
  send(json: string): void;
  onReceive(listener: (json: string) => void): void;
}
