import type { ModelMessage } from "ai";
import type { Activity } from "../activity/activity.ts";
import type { Connection } from "../connections/connection.ts";
import type { Connections } from "../connections/connections.ts";
import type { NetworkDefaults } from "../connections/network-defaults.ts";
import type { VaultSecrets } from "../connections/vault-secrets.ts";
import { Refusal, refuseField } from "../support/refusal.ts";
import type { Authoring } from "../tools/authoring.ts";
import { authoringGuide } from "../tools/authoring-guide.ts";
import { rejectedWhole, type Validation } from "../tools/tool-kind.ts";
import { askModel, type Reply, type ReplyEvent } from "./model/ask-model.ts";
import type { ModelSettings } from "./model/settings.ts";
import { withoutSecrets } from "./model/withheld.ts";
import { readPage } from "./page/read-page.ts";
import { type DraftKind, FORMATS, repairPrompt, requestPrompt, type Source, TASK } from "./prompts.ts";
import { readReply } from "./read-reply.ts";

const MAX_REPAIRS = 3;

interface Parts {
  activity: Activity;
  authoring: Authoring;
  connections: Connections;
  model: ModelSettings;
  networkDefaults: NetworkDefaults;
  vaultSecrets: VaultSecrets;
}

export interface DraftRequest {
  connectionId: string;
  /** The model's host, as the screen named it. */
  host: string;
  url: string;
  description: string;
  /** Left out for the model to choose. */
  kind?: DraftKind;
  /** The text to revise. */
  current?: string;
  /** The model wrote `current`, so a key in it is a sample and not the administrator's. */
  isCurrentFromModel?: boolean;
}

export interface Proposal extends Source, Pick<Validation, "problems" | "advice" | "whyNotSaved"> {
  remarks: string;
}

/** Each `draft` replaces the one before, so the last stands even if a repair fails. */
export type DraftEvent =
  | ReplyEvent
  | { type: "reading" }
  | { type: "read"; length: number; isExcerpt: boolean }
  | { type: "asking"; repair: number; maxRepairs: number }
  | { type: "draft"; proposal: Proposal }
  | { type: "done" };

/** Has the model draft a tool, and repair it against Validate. The model has no tools, and nothing is saved. */
export async function* draftTool(parts: Parts, request: DraftRequest, signal: AbortSignal): AsyncGenerator<DraftEvent> {
  const { url, kind, host } = request;
  const connection = parts.connections.get(request.connectionId);
  if (connection.settings.provider === "mcp") throw new Refusal("invalid", "An MCP server lists its own tools.");
  if (url === "" && request.description === "") {
    refuseField("description", "Describe the tool, give the address of its documentation, or both.");
  }
  const model = parts.model.require(host);
  const masker = parts.vaultSecrets.getMatcher();
  const description = withoutSecrets(request.description, masker, "description", "This");
  const current =
    request.current &&
    (request.isCurrentFromModel
      ? masker.mask(request.current)
      : withoutSecrets(request.current, masker, "current", "The tool's text"));

  let page;
  if (url !== "") {
    yield { type: "reading" };
    const { text, isExcerpt } = await readPage(url, description, parts.networkDefaults.route(), signal);
    page = { text: masker.mask(text), isExcerpt };
    yield { type: "read", length: text.length, isExcerpt };
  }

  parts.activity.recordChange(`Asked ${model.name} at ${host} to draft a tool`, { connection });
  const instructions = `${TASK}\n\n${authoringGuide(connection)}`;
  const messages: ModelMessage[] = [{ role: "user", content: requestPrompt({ description, kind, current, page }) }];
  for (let repair = 0; repair <= MAX_REPAIRS; repair += 1) {
    yield { type: "asking", repair, maxRepairs: MAX_REPAIRS };
    let reply: Reply | undefined;
    for await (const event of askModel(parts.model.require(host), { instructions, messages }, signal)) {
      if (event.type === "reply") reply = event;
      else yield event;
    }
    const { draft, remarks } = readReply(reply?.text ?? "");
    if (!reply || !draft) throw new Refusal("unavailable", "The model wrote no tool.");
    const { problems, advice, whyNotSaved } = await validate(parts.authoring, draft, kind, connection);
    yield { type: "draft", proposal: { ...draft, remarks, problems, advice, whyNotSaved } };
    if (problems.length === 0) break;
    // Validate names the base URL, which the model is not told.
    const repairs = repairPrompt(problems).replaceAll(connection.settings.base_url, "so write only a path");
    messages.push({ role: "assistant", content: reply.text }, { role: "user", content: repairs });
  }
  yield { type: "done" };
}

async function validate(
  authoring: Authoring,
  { kind, source }: Source,
  wanted: DraftKind | undefined,
  { settings }: Connection,
): Promise<Validation> {
  if (wanted === undefined || kind === wanted) return authoring.validate(kind, source, settings);
  const fault = `This must be ${FORMATS[wanted]}.`;
  return { ...rejectedWhole(fault), whyNotSaved: fault };
}
