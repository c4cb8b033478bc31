import { type Exchange, writesThat } from "../../egress/exchange.ts";

/** A call's writes by delivery status, each as `POST /path`. Agents read these field names. */
export interface Delivery {
  succeeded: string[];
  outcomeUnknown: string[];
  rejected: string[];
  notSent: string[];
}

export function getDelivery(exchanges: readonly Exchange[]): Delivery {
  return {
    succeeded: writesThat(exchanges, "succeeded"),
    outcomeUnknown: writesThat(exchanges, "unknown", "sending"),
    rejected: writesThat(exchanges, "rejected"),
    notSent: writesThat(exchanges, "not-sent"),
  };
}

/** Names the writes that have or may have taken effect. Empty if there are none. */
export function describeWrites(delivery: Delivery): string {
  const { succeeded } = delivery;
  const applied =
    succeeded.length > 0 && `These writes had already succeeded, so do not repeat them: ${succeeded.join(", ")}.`;
  return [applied, describeUnknownWrites(delivery)].filter(Boolean).join("\n");
}

export function describeUnknownWrites({ outcomeUnknown }: Delivery): string {
  if (outcomeUnknown.length === 0) return "";
  return `Outcome unknown for ${outcomeUnknown.join(", ")}. Check whether it took effect before trying again.`;
}

/** As `describeWrites`, for the administrator. */
export function summarizeWrites({ succeeded, outcomeUnknown }: Delivery): string {
  return [
    succeeded.length > 0 && `Already sent: ${succeeded.join(", ")}.`,
    outcomeUnknown.length > 0 && `Outcome unknown for ${outcomeUnknown.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What was and was not sent. Never empty. */
export function describeDelivery(exchanges: readonly Exchange[], nothingSent = "Nothing was sent."): string {
  if (exchanges.every(({ fate }) => fate === "not-sent")) return nothingSent;
  const delivery = getDelivery(exchanges);
  const writes = describeWrites(delivery);
  if (writes === "") return "No write has taken effect.";
  const { notSent } = delivery;
  return `${writes} ${notSent.length > 0 ? `Not sent: ${notSent.join(", ")}.` : "No other write has taken effect."}`;
}
