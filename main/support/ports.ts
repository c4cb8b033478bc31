/** The browser UI takes the port between these two. */
export const DEFAULT_PORT = 7823;
export const DEFAULT_CALLBACK_PORT = 7825;
