import { actionButton, type Child, h, isBusy, skeleton, start, viewState } from "mcpapp/bridge";
import { empty } from "../shared/empty.ts";
import * as rental from "../shared/rental.ts";
import type { UnicornList } from "../shared/results.ts";
import { ticket } from "../shared/ticket.ts";
import { rate } from "../shared/words.ts";
import { blankCard, card } from "./card.ts";
import { carousel } from "./carousel.ts";
import * as catalogue from "./catalogue.ts";
import { bookedEarlier, turnTo } from "./side.ts";
import "./style.css";

/** What the customer last did, besides the booking that `rental` keeps. */
interface ViewState {
  showingTicket: boolean;
  type: string;
}

function chip(type: string): HTMLElement {
  return h(
    "button",
    {
      "aria-pressed": `${catalogue.isPicked(type)}`,
      "aria-busy": isBusy(catalogue.search(type, catalogue.query)),
      onclick: () => catalogue.pick(type),
    },
    type || "All",
  );
}

/** The filters, without which the fleet would look smaller than it is. A large fleet has no chip for some types. */
function limits(): string {
  const { unicorn_type, available_only, max_hourly_rate } = catalogue.query;
  return [
    unicorn_type && `Type: ${catalogue.list.types?.find(catalogue.isPicked) ?? unicorn_type}.`,
    /true/i.test(`${available_only}`) && "Available only.",
    max_hourly_rate !== undefined && `Up to ${rate(Number(max_hourly_rate))} an hour.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function browse(): Child {
  const { next_cursor, types = [] } = catalogue.list;
  const cards = catalogue.shown().map(card);
  if (next_cursor) {
    const words = cards.length ? "There may be more in the stable." : "No match so far.";
    cards.push(h("li", { class: "card panel more" }, words, actionButton(catalogue.more(), "Show more")));
  }
  if (cards.length) {
    const filters = h("div", { class: "filters", role: "group", "aria-label": "Type" }, ["", ...types].map(chip));
    return [
      carousel(`cards-${catalogue.picked}`, filters, cards),
      limits() && h("small", { class: "limits" }, limits()),
    ];
  }
  // The types are those of the whole fleet. If there are any, the list is empty because of a filter.
  return types.length
    ? empty("No unicorn fits that", limits(), actionButton(catalogue.search("", {}), "Show all unicorns"))
    : empty("The stable is empty", "Please look in again later.");
}

rental.onNews(catalogue.learn);

start<UnicornList>({
  openedBy: ["list_unicorns"],
  secret: "rental_key",
  displayModes: ["inline", "fullscreen"],
  skeleton: () => [skeleton(44, "260px"), h("div", { class: "cards" }, [1, 2, 3, 4].map(blankCard))],
  // List without filters, since the model's filters may be why the call was refused.
  recover: (show) => actionButton(catalogue.listing({}, "all", show), "Show all unicorns"),
  received(list, args) {
    catalogue.load(list, args);
    rental.resume();
    const { type } = viewState<ViewState>();
    if (type !== undefined && !catalogue.isPicked(type)) catalogue.pick(type);
  },
  view: () =>
    viewState<ViewState>().showingTicket && rental.booking
      ? ticket(rental.booking, h("button", { onclick: () => turnTo(false) }, "All unicorns"), bookedEarlier)
      : browse(),
});
