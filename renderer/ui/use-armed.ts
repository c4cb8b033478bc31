import { useEffect, useState } from "react";
import type { LIMITS } from "../../main/support/limits.ts";

const ARMING_DELAY_MS: (typeof LIMITS)["armingDelayMs"] = 700;

/**
 * False for a moment after the component appears and after the window comes forward, so that a click or a key
 * that was meant for something else cannot land on it. `isVisible` is for a control that appears later than its component.
 */
export function useArmed(isVisible = true): boolean {
  const [isArmed, setArmed] = useState(false);
  useEffect(() => {
    if (!isVisible) return undefined;
    let timer: number | undefined;
    const disarm = (): void => {
      clearTimeout(timer);
      setArmed(false);
    };
    const armSoon = (): void => {
      disarm();
      timer = window.setTimeout(() => setArmed(true), ARMING_DELAY_MS);
    };
    armSoon();
    window.addEventListener("focus", armSoon);
    return () => {
      disarm();
      window.removeEventListener("focus", armSoon);
    };
  }, [isVisible]);
  return isArmed;
}
