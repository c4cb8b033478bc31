import { z } from "zod";
import type { RefusalCode, RefusalDetails } from "../support/refusal.ts";

/** The UI to main, over IPC or a WebSocket. */
export const apiRequestSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.enum(["query", "mutation", "subscription"]),
    id: z.int(),
    path: z.string(),
    input: z.unknown().optional(),
  }),
  z.object({ type: z.literal("stop"), id: z.int() }),
]);
export type ApiRequest = z.infer<typeof apiRequestSchema>;

export interface ApiFailure extends RefusalDetails {
  code: RefusalCode | "unexpected";
  message: string;
}

/** Failures travel as data, since Electron's bridge strips an error of its fields. A subscription replies many times. */
export type ApiReply = { id: number; data: unknown } | { id: number; failure: ApiFailure };
