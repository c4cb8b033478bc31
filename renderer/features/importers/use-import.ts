import { useEffect, useEffectEvent, useState } from "react";
import type { ImportUpdate } from "../../../main/importers/import-sessions.ts";
import { api, client, type Inputs, type Outputs, queryClient } from "../../api/client.ts";
import { logRendererError } from "../../api/error-reporting.ts";
import { clearWindowState, useWindowState } from "../../api/window-state.ts";

export type Listing = Outputs["importers"]["read"];
export type Plan = Outputs["importers"]["plan"];
export type Outcome = Outputs["importers"]["save"];
export type Target = Inputs["importers"]["plan"]["target"];
export type Choices = NonNullable<Inputs["importers"]["preview"]["pick"]["choices"]>;

/** The prefix of the window state that is valid for only one listing, such as the picked operations. */
export const LISTING_STATE = "import/listing/";
export const SOURCE_TEXT_STATE = "import/source text";

/** `id` is absent for the moment that main takes to open the import. */
interface OpenImport extends Partial<ImportUpdate> {
  /** The connection that the import was started from, if any. */
  connectionId: string | undefined;
  isResuming: boolean;
  setListing: (listing: Listing) => void;
  /** Stops any reading, frees the source, and opens a new import. */
  restart: () => void;
}

/** Opens an import in main. Once its source is read, it is resumed after navigation or a reload. */
export function useImport(requestedConnectionId: string | undefined): OpenImport {
  const [resumable, setResumable] = useWindowState<{ id?: string; connectionId?: string }>("import/session", {});
  const [restartCount, setRestartCount] = useWindowState("import/restart count", 0);
  const [state, setState] = useState<Partial<ImportUpdate>>({});
  const connectionId = requestedConnectionId ?? (resumable.id === state.id ? resumable.connectionId : undefined);

  const subscribe = useEffectEvent(() =>
    client.importers.open.subscribe(
      { id: resumable.id },
      { onData: (update) => setState((previous) => (previous.id === update.id ? { ...previous, ...update } : update)) },
    ),
  );
  useEffect(() => {
    const subscription = subscribe();
    return () => subscription.unsubscribe();
  }, [restartCount]);

  const setListing = (listing: Listing): void => {
    void queryClient.invalidateQueries({ queryKey: api.importers.pathKey() });
    // Following references can add operations, which changes the indexes of the picks.
    if (!state.listing || getListingKey(state.listing) !== getListingKey(listing)) clearWindowState(LISTING_STATE);
    clearWindowState(SOURCE_TEXT_STATE);
    setResumable({ id: state.id, connectionId });
    setState((previous) => ({ ...previous, listing }));
  };
  const restart = (): void => {
    if (state.id) client.importers.close.mutate({ id: state.id }).catch(logRendererError);
    setState({});
    setResumable({});
    clearWindowState(LISTING_STATE);
    // Window state, because a save can finish, and restart, after the page that began it has been left and reopened.
    setRestartCount((count) => count + 1);
  };
  const isResuming = resumable.id !== undefined && state.id === undefined;
  return { ...state, connectionId, isResuming, setListing, restart };
}

/** Not the names: marking a value as secret can rename an operation, and keeps its index. */
export function getListingKey({ operations }: Listing): number {
  return operations.length;
}
