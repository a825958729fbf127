// One unicorn in the list.

import { type Action, actionButton, h, showAlert, skeleton } from "mcpapp/bridge";
import { bookButton, maybeBooked } from "../shared/book.ts";
import { picture } from "../shared/picture.ts";
import * as rental from "../shared/rental.ts";
import type { BookingList } from "../shared/results.ts";
import { rate } from "../shared/words.ts";
import * as catalogue from "./catalogue.ts";
import { showTicket } from "./side.ts";

/** Text of this many characters may not fit. It then scrolls, and a keyboard can scroll only what it can focus. */
const alwaysFits = 100;

export function card(unicorn: catalogue.Card): HTMLElement {
  const { name, type, description } = unicorn;
  const status = statusOf(unicorn);
  return h(
    "li",
    { class: unicorn.available || unicorn.booking_id ? "card panel" : "card panel away" },
    picture(unicorn.image_url, name),
    h(
      "div",
      { class: "about", tabindex: (name + type + description).length > alwaysFits && 0 },
      h("h2", { dir: "auto", tabindex: unicorn === catalogue.focusTarget && -1 }, name),
      h("small", { dir: "auto" }, type),
      h("p", { dir: "auto" }, description),
    ),
    h(
      "p",
      { class: "ends" },
      h("span", {}, h("b", {}, rate(unicorn.hourly_rate)), h("small", {}, "/h")),
      h("small", { class: status === "Available" && "live" }, status),
    ),
    button(unicorn),
  );
}

export function blankCard(): HTMLElement {
  return h("div", { class: "card panel" }, skeleton(158), skeleton(20, "60%"), skeleton(70), skeleton(44));
}

function statusOf({ unicorn_id, booking_id, available, unlisted }: catalogue.Card): string {
  if (booking_id) return "Yours";
  if (unicorn_id === maybeBooked) return "Unconfirmed";
  if (unlisted) return "Not on offer";
  return available ? "Available" : "Out riding";
}

function button(unicorn: catalogue.Card): HTMLElement {
  const { booking_id } = unicorn;
  const show = (earlier?: boolean): void => showTicket(unicorn, earlier);
  if (booking_id) {
    return booking_id === rental.booking?.booking_id
      ? h("button", { onclick: () => show() }, "View booking")
      : actionButton(fetchBooking(booking_id, show), "View booking");
  }
  const isRenting = catalogue.list.unicorns.some((other) => other.booking_id);
  return unicorn.available
    ? bookButton(unicorn, {
        isRenting,
        booked: show,
        refused: () => catalogue.recheck(unicorn),
      })
    : h("button", { "aria-disabled": true }, "Unavailable");
}

/** Gets a booking that was made before this list. */
function fetchBooking(id: string, show: () => void): Action<BookingList> {
  return {
    tool: "view_bookings",
    inChat: "Show my unicorn booking.",
    done(list) {
      const booking = rental.findBooking(list, id);
      if (!booking) return showAlert("That booking was not found", "Ask in the chat to see your bookings.");
      rental.follow(booking, true);
      show();
    },
  };
}
