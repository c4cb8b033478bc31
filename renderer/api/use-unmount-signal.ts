import { useEffect, useRef } from "react";

/** Returns a getter for a signal that aborts when the component unmounts, so that closing a dialog cancels its request. */
export function useUnmountSignal(): () => AbortSignal | undefined {
  const controller = useRef<AbortController>(null);
  useEffect(() => {
    const current = (controller.current = new AbortController());
    return () => current.abort();
  }, []);
  return () => controller.current?.signal;
}
