// The one booking that a widget follows, from its meter to its receipt.

import {
  type Action,
  announce,
  callTool,
  clearAlert,
  redraw,
  saveViewState,
  tellModel,
  viewState,
  whileOnScreen,
} from "mcpapp/bridge";
import { isRecent, startOf } from "./meter.ts";
import type { Booking, BookingList, ReturnResult } from "./results.ts";
import { money } from "./words.ts";

// A running meter checks now and then that its booking has not ended elsewhere. The pause between
// checks doubles up to `usualPause`. It goes on doubling while checks fail or are slow, as the host
// may be asking its user to approve each one.
const firstPause = 60_000;
const usualPause = 4 * firstPause;
const slowAnswer = 5000;
/** A booking this new cannot be a replayed result, so it needs no check yet. */
const justBooked = 10_000;

export let booking: Booking | undefined;
/** Whether the meter runs. It also stops for a booking that the server no longer lists as active. */
export let running = false;
/** After this time the booking may well have ended without our knowing. */
let confirmedUntil = 0;
/** The booking's start, by this device's clock. */
export let startedAt = 0;
let bookedHere = false;
let nextCheck = 0;
let pause = firstPause;
let secondsDrawn = 0;
let listener: ((booking: Booking) => void) | undefined;

whileOnScreen(250, () => {
  if (!running) return;
  const seconds = Math.floor((Date.now() - startedAt) / 1000);
  if (seconds !== secondsDrawn) redraw();
  secondsDrawn = seconds;
  if (Date.now() > nextCheck) {
    pause *= 2;
    nextCheck = Date.now() + pause;
    void check();
  }
});

export function isConfirmed(): boolean {
  return Date.now() < confirmedUntil;
}

/** Calls `next` whenever there is news of the booking. */
export function onNews(next: (booking: Booking) => void): void {
  listener = next;
}

/**
 * Starts to show a booking. `fresh` is true for the answer to the widget's own call; a result from the
 * host may be a replay.
 */
export function follow(next: Booking | undefined, fresh: boolean): void {
  setBooking(next, fresh);
  bookedHere = fresh;
  const live = fresh || Math.abs(Date.now() - Date.parse(next?.booked_at ?? "")) < justBooked;
  pause = firstPause;
  nextCheck = live ? Date.now() + pause : 0;
}

/** Follows the booking in a host's result, or what the widget had since learned before a reload. */
export function resume(given?: Booking): void {
  const saved = viewState<{ booking: Booking }>().booking;
  follow(saved && (!given || given.booking_id === saved.booking_id) ? saved : given, false);
}

function setBooking(next: Booking | undefined, fresh: boolean): void {
  booking = next;
  running = next?.status === "booked";
  if (!next) return;
  confirmedUntil = fresh || isRecent(next) ? Date.now() + usualPause + firstPause : 0;
  startedAt = startOf(next, fresh);
  listener?.(next);
  if (fresh) void saveViewState({ booking: next });
}

/** Returns the customer's newest bookings, or undefined if there was no answer or newer news has overtaken it. */
export async function readBookings(): Promise<BookingList | undefined> {
  const before = booking;
  const { data } = await callTool("view_bookings");
  return booking === before && !data?.no_key ? data : undefined;
}

export function findBooking({ active, history }: BookingList, id: string): Booking | undefined {
  return [active, ...history].find((other) => other?.booking_id === id);
}

/**
 * Stops the meter if the booking has ended elsewhere: in the chat, in another widget, or by expiry.
 * It reports whether it has, or undefined if it cannot tell.
 */
async function check(): Promise<boolean | undefined> {
  const asked = booking;
  const askedAt = Date.now();
  const list = await readBookings();
  if (!asked || asked !== booking) return undefined;
  // With no bookings at all, the host has made the call as someone else.
  if (!list || !(list.active || list.history.length)) {
    confirmedUntil = 0;
    return undefined;
  }
  if (Date.now() - askedAt < slowAnswer) {
    pause = Math.min(pause, usualPause);
    nextCheck = Date.now() + pause;
  }
  // A booking that is not among the newest ended long ago.
  setBooking(findBooking(list, asked.booking_id) ?? { ...asked, status: "returned" }, true);
  if (!running) {
    clearAlert();
    // The note left by Book would otherwise go on saying that the unicorn is out.
    if (bookedHere) void tellModel("ended", `Booking ${asked.booking_id} has since ended.`);
  }
  redraw();
  return !running;
}

/** The call names its booking, so a button in an old widget cannot end a newer one. */
export function returnBooking({ booking_id, unicorn_name }: Booking): Action<ReturnResult> {
  return {
    tool: "return_unicorn",
    args: { booking_id },
    inChat: `Return ${unicorn_name} (booking ${booking_id}).`,
    done(result) {
      follow(result.booking, true);
      announce(`Returned. Total: ${money(result.booking.total_cost)}`);
    },
    lookUp(inDoubt) {
      if (inDoubt) confirmedUntil = 0;
      return check();
    },
  };
}
