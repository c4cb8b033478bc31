import type { Principal } from "../principal.ts";
import type { CallPolicy } from "./policy.ts";

/** Pause all stops every call but those that wait for a person, which are held until Resume. */
export const pausePolicy: CallPolicy = ({ lifecycle }, { pause }) => {
  if (!pause.isPaused || lifecycle.isWaiting) return null;
  const message = "The administrator has paused all calls, so this call was stopped.";
  return { permission: "deny", reason: "all calls were paused", message };
};

/** For a call that is made during Pause all. */
export function getPausedMessage({ type }: Principal): string {
  return type === "administrator"
    ? "All calls are paused. Choose Resume calls, and run it again."
    : "The administrator has paused all calls. Tell the user, and try again later.";
}
