import { requestApproval } from "../approval-gate.ts";
import type { CallStage } from "../context.ts";

/** Asks before the call. `awaitRequestApproval` asks at the other points. */
export const awaitCallApproval: CallStage = (call, next) =>
  call.approval.point === "call" ? requestApproval(call).then(next) : next();
