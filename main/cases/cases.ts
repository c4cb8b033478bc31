import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Store } from "../store/store.ts";
import type { Changes } from "../support/changes.ts";
import { LIMITS } from "../support/limits.ts";
import { parseOrRefuse } from "../support/parse.ts";
import { Refusal } from "../support/refusal.ts";
import { formatBytes } from "../support/text.ts";
import type { NamedSecrets } from "../vault/named-secrets.ts";
import { caseListSchema, casesFileText, type TestCase } from "./test-case.ts";

const caseSetSchema = z.object({ version: z.int(), cases: caseListSchema });
type CaseSet = z.output<typeof caseSetSchema>;

/** Each tool's test cases. They are encrypted, since they hold what a provider has answered. */
export class Cases {
  constructor(private readonly parts: { store: Store; changes: Changes; secrets: NamedSecrets }) {}

  of(toolId: string): CaseSet {
    return this.parts.secrets.get(nameFor(toolId), caseSetSchema) ?? { version: 0, cases: [] };
  }

  /** Returns whether anything changed. `version` is the one that the change started from. */
  put(toolId: string, version: number, given: TestCase[]): boolean {
    const { store, secrets, changes } = this.parts;
    const json = casesFileText(parseOrRefuse(caseListSchema, given));
    if (Buffer.byteLength(json) > LIMITS.casesBytes) {
      throw new Refusal("invalid", `A tool's cases hold at most ${formatBytes(LIMITS.casesBytes)}. Shorten a reply.`);
    }
    return store.write(() => {
      const current = this.of(toolId);
      if (current.version !== version) throw new Refusal("stale", "The cases were changed elsewhere. Try again.");
      const { cases } = JSON.parse(json) as Pick<CaseSet, "cases">;
      if (isDeepStrictEqual(cases, current.cases)) return false;
      secrets.put(nameFor(toolId), { version: version + 1, cases });
      changes.announce("tools");
      return true;
    });
  }

  deleteAll(toolId: string): void {
    this.parts.secrets.delete(nameFor(toolId));
  }
}

function nameFor(toolId: string): string {
  return `cases ${toolId}`;
}
