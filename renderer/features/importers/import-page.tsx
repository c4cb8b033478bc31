import { useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { InertText } from "../../ui/inert-text.tsx";
import { Page } from "../../ui/page.tsx";
import { PickStep } from "./pick-step.tsx";
import { SourceStep } from "./source-step.tsx";
import { type Finished, Summary } from "./summary.tsx";
import { getListingKey, type Listing, useImport } from "./use-import.ts";

export function ImportPage(): ReactNode {
  const search = useSearch({ from: "/import" });
  const {
    id,
    listing: openListing,
    progress,
    connectionId,
    isResuming,
    setListing,
    restart,
  } = useImport(search.connectionId);
  const [finished, setFinished] = useState<Finished & { listing: Listing }>();
  const listing = finished?.listing ?? openListing;

  const startOver = (): void => {
    setFinished(undefined);
    restart();
  };
  const title = listing ? (
    <>
      <span className="truncate">
        Import <InertText>{listing.title}</InertText>
      </span>
      <Badge>{listing.format}</Badge>
    </>
  ) : (
    "Import an API"
  );
  return (
    <Page title={title} actions={listing && <Button onClick={startOver}>Another source</Button>}>
      {finished ? (
        <Summary {...finished} />
      ) : listing && id ? (
        <PickStep
          key={`${connectionId} ${getListingKey(listing)}`}
          {...{ id, listing, connectionId, progress }}
          onRead={setListing}
          onSaved={(outcome, plan, isNewConnection) => {
            setFinished({ listing, outcome, plan, isNewConnection });
            // Main has no more need of the source, which may hold secrets.
            restart();
          }}
        />
      ) : (
        !isResuming && <SourceStep id={id} onRead={setListing} restart={restart} />
      )}
    </Page>
  );
}
