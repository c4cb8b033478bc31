import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { api } from "../api/client.ts";

const DARK = "(prefers-color-scheme: dark)";
// Only listened to: Chromium drops the change event of a list whose `matches` was read just before it.
const systemPrefersDark = matchMedia(DARK);

function onSystemChange(listener: () => void): () => void {
  systemPrefersDark.addEventListener("change", listener);
  return () => systemPrefersDark.removeEventListener("change", listener);
}

/** The theme in force: the chosen one, or else the system's. */
export function useTheme(): "light" | "dark" {
  const theme = useQuery(api.session.status.queryOptions()).data?.theme ?? "system";
  const isSystemDark = useSyncExternalStore(onSystemChange, () => matchMedia(DARK).matches);
  if (theme !== "system") return theme;
  return isSystemDark ? "dark" : "light";
}
