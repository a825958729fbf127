// Which side the widget shows: the cards, or the ticket of the customer's booking.

import { clearAlert, saveViewState } from "mcpapp/bridge";
import type { Unicorn } from "../shared/results.ts";
import { focusOn } from "./catalogue.ts";

/** True if Book returned a booking that the customer already had, as can happen from a list in an old chat. */
export let bookedEarlier: boolean | undefined;

export function showTicket(from: Unicorn, earlier?: boolean): void {
  focusOn(from);
  bookedEarlier = earlier;
  turnTo(true);
}

export function turnTo(showingTicket: boolean): void {
  clearAlert();
  void saveViewState({ showingTicket });
}
