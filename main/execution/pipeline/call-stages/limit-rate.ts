import type { CallStage } from "../context.ts";

/** Applies the agent's rate limit and its limit of open calls. */
export const limitRate: CallStage = ({ principal, services }, next) => {
  if (!services || principal.type === "administrator") return next();
  const release = services.rateLimiter.acquire(principal.agent);
  return next().finally(release);
};
