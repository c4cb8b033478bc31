import { useEffect } from "react";
import { api, queryClient } from "../../api/client.ts";
import { EXAMPLE_SOURCE } from "./opening.ts";

const ONCE_PAGE_IS_DRAWN_MS = 300;

/** Loads Monaco and starts the checker while the user reads a page that leads to the editor. */
export function usePreparedEditor(): void {
  useEffect(() => {
    const timer = setTimeout(() => {
      void import("./tool-page.tsx");
      void queryClient.prefetchQuery(api.tools.validate.queryOptions({ kind: "code", source: EXAMPLE_SOURCE }));
    }, ONCE_PAGE_IS_DRAWN_MS);
    return () => clearTimeout(timer);
  }, []);
}
