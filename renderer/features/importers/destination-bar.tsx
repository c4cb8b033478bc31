import type { ReactNode } from "react";
import type { Connection } from "../../api/queries.ts";
import { Form, SelectField, TextField } from "../../ui/form.tsx";
import { formatConnection } from "../../ui/format.ts";
import type { Listing } from "./use-import.ts";

export interface Destination {
  /** Empty for a new connection. */
  connectionId: string;
  /** Of a new connection. */
  baseUrl: string;
  /** Under an existing connection, since a GraphQL schema does not say where it is served. */
  endpoint: string;
}

export function destinationIn(connection: Connection | undefined, { format }: Listing, baseUrl: string): Destination {
  const needsEndpoint =
    format === "GraphQL" && connection && !/graphql|gql/i.test(new URL(connection.settings.base_url).pathname);
  return { connectionId: connection?.id ?? "", baseUrl, endpoint: needsEndpoint ? "/graphql" : "" };
}

interface Props {
  listing: Listing;
  connections: Connection[];
  value: Destination;
  onChange: (destination: Destination) => void;
  /** What is wrong with the base URL. */
  problem: string | undefined;
}

export function DestinationBar({ listing, connections, value, onChange, problem }: Props): ReactNode {
  const { connectionId, baseUrl, endpoint } = value;
  const [isNew, isGraphQl] = [connectionId === "", listing.format === "GraphQL"];
  const setBaseUrl = (typed: string): void => onChange({ ...value, baseUrl: typed });
  const names: Record<string, string> = { "": "A new connection" };
  for (const { id, settings } of connections) names[id] = formatConnection(settings);
  const servers: Record<string, string> = { "": "Another" };
  for (const address of listing.addresses) servers[address] = new URL(address).host;
  return (
    <Form
      error={null}
      faults={problem ? [{ message: problem, field: "base_url" }] : []}
      onSubmit={() => undefined}
      className="flex-row! items-start border-b px-4 py-3"
    >
      <SelectField
        label="Import into"
        className="w-52"
        value={connectionId}
        options={names}
        onChange={(chosen) =>
          onChange(
            destinationIn(
              connections.find(({ id }) => id === chosen),
              listing,
              baseUrl,
            ),
          )
        }
      />
      {isNew && (
        <TextField
          label="Base URL"
          name="base_url"
          className="flex-1"
          mono
          placeholder={`https://api.example.com/${isGraphQl ? "graphql" : "v1"}`}
          value={baseUrl}
          onChange={setBaseUrl}
        />
      )}
      {isNew && listing.addresses.length > 1 && (
        <SelectField
          label="The source's servers"
          className="w-52"
          value={listing.addresses.includes(baseUrl) ? baseUrl : ""}
          options={servers}
          onChange={setBaseUrl}
        />
      )}
      {!isNew && isGraphQl && (
        <TextField
          label="Endpoint, under its base URL"
          className="flex-1"
          mono
          value={endpoint}
          onChange={(typed) => onChange({ ...value, endpoint: typed })}
        />
      )}
    </Form>
  );
}
