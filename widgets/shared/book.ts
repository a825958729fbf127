// The Book button, on a card or on a quote.

import { type Action, act, actionButton, announce, h, redraw, showAlert } from "mcpapp/bridge";
import * as rental from "./rental.ts";
import type { BookResult, Unicorn } from "./results.ts";
import { rate } from "./words.ts";

/** The id of the unicorn that the customer may have booked, until we have found out. */
export let maybeBooked: string | undefined;

/** How long Book rests after a new rate has appeared, so that no press was meant for the old one. */
const timeToRead = 1500;
let isOff = false;

interface Handlers {
  /** Whether the widget shows a rental that is under way. */
  isRenting?: boolean;
  /** Runs once `rental` follows the booking. From a list in an old chat, Book can give one that was made earlier. */
  booked?(earlier: boolean): void;
  refused?(): void;
}

export function bookButton(unicorn: Unicorn, handlers: Handlers = {}): HTMLElement {
  const label = ["Book", h("span", { class: "unseen" }, " ", unicorn.name)];
  return isOff
    ? h("button", { class: "primary", "aria-disabled": true }, label)
    : actionButton(book(unicorn, handlers), label, "primary");
}

export function showNewRate({ hourly_rate }: Unicorn): void {
  showAlert("The rate has changed", `It is now ${rate(hourly_rate)} an hour. Nothing was booked.`);
  isOff = true;
  setTimeout(() => {
    isOff = false;
    redraw();
  }, timeToRead);
}

function book(unicorn: Unicorn, handlers: Handlers, isRepeat = false): Action<BookResult> {
  const { unicorn_id, name, hourly_rate } = unicorn;

  function showBooking(earlier: boolean): void {
    handlers.booked?.(earlier);
    announce(`${name} is booked`);
  }

  return {
    tool: "book_unicorn",
    // With the rate on show, the server books at that rate or not at all.
    args: { unicorn_id, hourly_rate },
    inChat: `Book the unicorn ${name} at $${hourly_rate} an hour.`,
    refused: handlers.refused,

    done({ booking, quote }) {
      maybeBooked = undefined;
      if (booking) {
        rental.follow(booking, true);
        showBooking(booking.minutes > 1);
      } else if (quote && quote.hourly_rate !== hourly_rate) {
        Object.assign(unicorn, quote);
        showNewRate(quote);
      } else if (handlers.isRenting) {
        // The host made the call as a stranger. Under the new key, a second meter would start.
        isOff = true;
        showAlert("You already have a unicorn", "Ask in the chat to return it, or to book another.");
      } else if (!isRepeat) {
        // The call lacked only a key, and the quote has brought one.
        void act(book(unicorn, handlers, true));
      }
    },

    async lookUp(inDoubt) {
      if (inDoubt) maybeBooked = unicorn_id;
      const list = await rental.readBookings();
      if (!list) return undefined;
      maybeBooked = undefined;
      if (list.active) rental.follow(list.active, true);
      const isBooked = list.active?.unicorn_id === unicorn_id;
      // However long ago the reply was lost, this press is taken to have made the booking.
      if (isBooked) showBooking(false);
      return isBooked;
    },
  };
}
