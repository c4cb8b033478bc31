import { CUSTOM_API } from "./custom-api.ts";
import type { Provider } from "./provider.ts";

/** Another MCP server, whose tools pass through. Its one address is all that is ever requested. */
export const MCP_SERVER: Provider = {
  ...CUSTOM_API,
  id: "mcp",
  title: "MCP server",
  address: { label: "Server URL", example: "https://mcp.example.com/mcp", hint: "Its Streamable HTTP endpoint." },
  signIn: [
    { auth_type: "none", title: "None" },
    {
      auth_type: "oauth2",
      grant: "authorization_code",
      title: "OAuth: sign in with a browser",
      steps: [
        "Most servers need nothing filled in. If yours gives you a client ID, register this callback URL with it.",
      ],
    },
    ...CUSTOM_API.signIn.filter(({ auth_type, grant }) => auth_type !== "none" && grant !== "authorization_code"),
  ],
};
