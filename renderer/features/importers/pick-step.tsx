import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Link2 } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import type { Progress } from "../../../main/importers/save-drafts.ts";
import { api, client, SHOWS_OWN_ERROR } from "../../api/client.ts";
import { refresh } from "../../api/live.ts";
import { useConnections } from "../../api/queries.ts";
import { useWindowState } from "../../api/window-state.ts";
import { Button } from "../../ui/button.tsx";
import { formatCount } from "../../ui/format.ts";
import { Notice } from "../../ui/notice.tsx";
import { Empty } from "../../ui/page.tsx";
import { DestinationBar, destinationIn } from "./destination-bar.tsx";
import { type NewConnection, NewConnectionForm } from "./new-connection-form.tsx";
import { OperationDetails } from "./operation-details.tsx";
import { OperationList } from "./operation-list.tsx";
import { ProgressBar } from "./progress-bar.tsx";
import { RejectedPicks } from "./rejected-picks.tsx";
import { SourceNotices } from "./source-notices.tsx";
import { UnusedCredential } from "./unused-credential.tsx";
import { type Choices, type Listing, LISTING_STATE, type Outcome, type Plan } from "./use-import.ts";

/** A source this small was most likely given for all that it holds. */
const MAX_PICKED_AT_FIRST = 5;

interface Props {
  id: string;
  listing: Listing;
  connectionId: string | undefined;
  progress: Progress | undefined;
  onRead: (listing: Listing) => void;
  onSaved: (outcome: Outcome, plan: Plan, isNew: boolean) => void;
}

export function PickStep({ id, listing, connectionId, progress, onRead, onSaved }: Props): ReactNode {
  const { operations, addresses } = listing;
  const connections = useConnections().filter(({ settings }) => settings.provider !== "mcp");
  const [destination, setDestination] = useWindowState(`${LISTING_STATE}destination ${connectionId}`, () =>
    destinationIn(
      connections.find((each) => each.id === connectionId),
      listing,
      addresses[0] ?? "",
    ),
  );
  const { connectionId: into, baseUrl, endpoint } = destination;
  const [pickedIndexes, setPickedIndexes] = useWindowState(`${LISTING_STATE}picks`, () =>
    operations.length <= MAX_PICKED_AT_FIRST ? [...operations.keys()] : [],
  );
  const picked = useMemo(() => new Set(pickedIndexes), [pickedIndexes]);
  const [choices, setChoices] = useWindowState<Record<number, Choices>>(`${LISTING_STATE}choices`, {});
  const [shown, setShown] = useWindowState(`${LISTING_STATE}shown index`, 0);
  const [isNamingConnection, setNamingConnection] = useWindowState(`${LISTING_STATE}is naming connection`, false);

  const target = into === "" ? { base_url: baseUrl } : { connectionId: into };
  const hasTarget = into !== "" || baseUrl.trim() !== "";
  const planning = useQuery(
    api.importers.plan.queryOptions(
      { id, target },
      { enabled: hasTarget, placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const plan = hasTarget ? planning.data : undefined;
  const obstacles = plan?.obstacles ?? [];
  const picks = [...picked].filter((index) => !obstacles[index]).toSorted((a, b) => a - b);
  const pick = (indexes: number[], isPicked: boolean): void =>
    setPickedIndexes([...(isPicked ? picked.union(new Set(indexes)) : picked.difference(new Set(indexes)))]);

  const [rejected, setRejected] = useState<Outcome["rejected"]>([]);
  const handleOutcome = (outcome: Outcome): void => {
    const [first] = outcome.rejected;
    setRejected(outcome.rejected);
    if (first) {
      setNamingConnection(false);
      setShown(first.index);
    } else if (plan) onSaved(outcome, plan, into === "");
  };

  const stop = useRef<AbortController>(null);
  const save = useMutation({
    ...SHOWS_OWN_ERROR,
    mutationFn: async (wanted: NewConnection) => {
      stop.current = new AbortController();
      const input = {
        id,
        connectionId: into,
        picks: picks.map((index) => ({ index, choices: choices[index], endpoint })),
        ...wanted,
      };
      const outcome = await client.importers.save.mutate(input, { signal: stop.current.signal });
      await refresh("connections", "tools");
      return outcome;
    },
    // Not an option of `mutate`, which is skipped if the page has been left.
    onSuccess: handleOutcome,
  });
  const submit = save.mutate;
  const create = `Create ${formatCount(picks.length, "draft")}`;
  const saving = save.isPending && (
    <ProgressBar
      label={
        progress
          ? `${progress.step === "saving" ? "Saving" : "Converting"} ${progress.done.toLocaleString()} of ${progress.total.toLocaleString()}`
          : "Converting…"
      }
      share={progress && progress.done / progress.total}
      onCancel={() => {
        save.reset();
        stop.current?.abort();
      }}
    />
  );

  if (isNamingConnection && into === "" && plan) {
    const goBack = (): void => {
      save.reset();
      setNamingConnection(false);
    };
    return (
      <NewConnectionForm plan={plan} error={save.error} onSubmit={(wanted) => save.isPending || submit(wanted)}>
        {saving || (
          <>
            <Button type="submit" look="primary">
              {create}
            </Button>
            <Button onClick={goBack}>Back</Button>
          </>
        )}
      </NewConnectionForm>
    );
  }

  const operation = operations[shown];
  const isReady = plan !== undefined && !planning.isPlaceholderData && picks.length > 0;
  return (
    <>
      <DestinationBar
        {...{ listing, connections }}
        value={destination}
        onChange={setDestination}
        problem={planning.error?.message}
      />
      <SourceNotices
        {...{ id, listing, plan }}
        onRead={(read) => {
          // The parameters that they were made for may be gone.
          setChoices({});
          onRead(read);
        }}
      />
      {into !== "" && plan?.hasCredential && !planning.isPlaceholderData && !save.isPending && (
        <UnusedCredential
          plan={plan}
          onNewConnection={(address) => setDestination(destinationIn(undefined, listing, address))}
        />
      )}
      <div className="flex min-h-0 flex-1" inert={save.isPending}>
        <OperationList {...{ operations, obstacles, picked, shown }} onPick={pick} onShow={setShown} />
        <aside aria-label="Operation" className="grid w-[48%] max-w-xl shrink-0 grid-cols-1 overflow-y-auto border-l">
          {plan && operation ? (
            <OperationDetails
              key={shown}
              {...{ id, target, operation, endpoint, onRead }}
              index={shown}
              choices={choices[shown] ?? {}}
              onChange={(own) => {
                setChoices({ ...choices, [shown]: own });
                setRejected(rejected.filter(({ index }) => index !== shown));
                pick([shown], true);
              }}
            />
          ) : (
            !planning.isFetching && (
              <Empty icon={Link2} title="Where is the API?">
                Enter its base URL above, or choose a connection.
              </Empty>
            )
          )}
        </aside>
      </div>
      {save.error && (
        <Notice tone="bad" bar>
          {save.error.message}
        </Notice>
      )}
      <RejectedPicks
        rejected={rejected.filter(({ index }) => picked.has(index))}
        onShow={setShown}
        onUnpick={(indexes) => pick(indexes, false)}
      />
      <footer className="flex h-12 shrink-0 items-center gap-3 border-t px-4">
        {saving || (
          <>
            <span className="flex-1 text-muted">
              {picks.length.toLocaleString()} of {formatCount(operations.length, "operation")} picked
              {obstacles.some(Boolean) && `; ${obstacles.filter(Boolean).length.toLocaleString()} cannot be imported`}
            </span>
            <Button
              look="primary"
              disabled={!isReady}
              onClick={() => (into === "" ? setNamingConnection(true) : submit({}))}
            >
              {into === "" ? "Continue" : create}
            </Button>
          </>
        )}
      </footer>
    </>
  );
}
