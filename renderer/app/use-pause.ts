import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { useSettings } from "../api/queries.ts";

export function usePause(): { isPaused: boolean; label: string; toggle: () => void } {
  const { isPaused } = useSettings();
  const { mutate } = useMutation(api.settings.setPaused.mutationOptions());
  return { isPaused, label: isPaused ? "Resume calls" : "Pause all", toggle: () => mutate(!isPaused) };
}
