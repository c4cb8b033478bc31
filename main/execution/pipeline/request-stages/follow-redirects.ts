import type { RequestStage } from "../context.ts";

/** Each redirect is a new attempt, which is authorized and authenticated like the first. */
export const followRedirects: RequestStage = async (request, _call, next) => {
  for (;;) {
    try {
      return await next();
    } catch (error) {
      if (!request.followRedirect?.()) throw error;
      request.resetAttempt();
    }
  }
};
