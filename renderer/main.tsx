import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/client.ts";
import { logRendererError, logUncaughtErrors } from "./api/error-reporting.ts";
import { App } from "./app/app.tsx";
import { resumeSession } from "./features/session/tab-session.ts";
import { ignoreRepeatedInput } from "./ui/repeated-input.ts";
import "./styles.css";

logUncaughtErrors();
ignoreRepeatedInput();
await resumeSession();

createRoot(document.getElementById("root") ?? document.body, {
  onCaughtError: (error) => {
    console.error(error);
    logRendererError(error);
  },
}).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
