import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { agentPolicySchema } from "../agents/agent.ts";
import { logError } from "../platform/logger.ts";
import type { Service } from "../service.ts";
import { LIMITS } from "../support/limits.ts";
import { messageOf } from "../support/refusal.ts";
import { VERSION } from "../support/version.ts";

const REFUND = { order: "ORD-1042", amount: 49, reason: "Charged twice (ticket 4812)" };

export interface DemoAgent {
  mcpUrl: string;
  token: string;
}

/** Gives a throwaway app its connection, its tools and an agent. */
export async function prepareDemo({ core, demo, mcp }: Service): Promise<DemoAgent> {
  const connection = await demo.install();
  const policy = { name: "Demo agent", connectionIds: [connection.id], waitSeconds: LIMITS.parkedMs / 1000 };
  return { mcpUrl: mcp.address?.url ?? "", token: core.agents.create(agentPolicySchema.parse(policy)).token };
}

/** Plays an agent through a real MCP client: one call that is allowed, then one that waits for a person. */
export async function playDemoAgent({ mcpUrl, token }: DemoAgent): Promise<void> {
  const client = new Client({ name: "toolbooth-demo", version: VERSION });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const call = async (name: string, input: Record<string, unknown>, onWaiting?: () => void): Promise<void> => {
    console.log(`\nThe agent calls ${name} ${JSON.stringify(input)}`);
    const options = {
      onprogress: ({ progress }: { progress: number }) => progress === 1 && onWaiting?.(),
      resetTimeoutOnProgress: true,
    };
    const { content } = await client.callTool({ name, arguments: input }, options);
    for (const part of content) if (part.type === "text") console.log(`  → ${part.text}`);
  };
  console.log("The demo runs until you close it, and then leaves nothing behind.");
  console.log(`To try your own client, give it ${mcpUrl} and the header "Authorization: Bearer ${token}".`);
  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
    await call("get_ticket", { ticket: "4812" });
    await call("refund_order", REFUND, () => console.log("  … waiting for you. Approve or deny it under Approvals."));
  } catch (error) {
    logError("The demo's agent stopped.", error);
    console.log(`The demo's agent has stopped: ${messageOf(error)}`);
  } finally {
    await client.close();
  }
}
