import { z } from "zod";
import { SANDBOX_LIMITS } from "./limits.ts";

/** Main to the sandbox process. `json` is the input or an `Answer`, which only the guest parses. */
export type ToSandbox =
  | { type: "run"; call: number; code: string; json: string }
  | { type: "answer"; call: number; request: number; json: string }
  | { type: "cancel"; call: number };

/** The outcome of one request, as the guest receives it. */
export type Answer = { head: object; data: unknown } | { failure: { message: string; status?: number } };

const call = z.int();
const text = z.string().max(SANDBOX_LIMITS.textLength);

/** The sandbox process to main, which trusts none of it. The last three each end a call. */
export const fromSandboxSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("request"), call, request: z.int(), options: z.string() }),
  z.object({ type: z.literal("log"), call, text }),
  z.object({ type: z.literal("returned"), call, json: z.string() }),
  z.object({ type: z.literal("threw"), call, message: text, stack: text }),
  z.object({ type: z.literal("cancelled"), call }),
]);
export type FromSandbox = z.infer<typeof fromSandboxSchema>;

/** The guest's one way out. Only strings and numbers pass. */
export interface GuestSend {
  (type: "request", options: string, request: number): void;
  (type: "log" | "returned", text: string): void;
  (type: "threw", message: string, stack: string): void;
}
