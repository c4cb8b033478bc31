import { useQuery } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { type CSSProperties, type ReactNode, useEffect, useLayoutEffect, useState } from "react";
import { Toaster } from "sonner";
import { channel } from "../api/channel.ts";
import { api } from "../api/client.ts";
import { useLiveUpdates } from "../api/live.ts";
import { useStatus } from "../api/queries.ts";
import { Disconnected, Gate } from "../features/session/gate.tsx";
import { useTheme } from "../ui/theme.ts";
import { router } from "./router.ts";

export function App(): ReactNode {
  const [isLost, setLost] = useState(false);
  useEffect(() => void channel.lost.then(() => setLost(true)), []);
  const { isSuccess } = useQuery(api.session.status.queryOptions());
  const theme = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  if (isLost) return <Disconnected />;
  return isSuccess && <ConnectedApp />;
}

function ConnectedApp(): ReactNode {
  const status = useStatus();
  const theme = useTheme();
  useLiveUpdates(status.signedIn);
  return (
    <>
      {status.signedIn && status.vault.state === "open" ? <RouterProvider router={router} /> : <Gate status={status} />}
      {/* Over the sidebar's free space, where it covers no button of the page. */}
      <Toaster
        position="bottom-left"
        theme={theme}
        offset={{ bottom: 112, left: 8 }}
        style={{ "--width": "13rem" } as CSSProperties}
        toastOptions={{ className: "items-start! p-3! font-sans wrap-anywhere" }}
      />
    </>
  );
}
