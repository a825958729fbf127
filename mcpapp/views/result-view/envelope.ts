// What an envelope says about its list: a total, whether there is more, or that it was cut.

import { type Child, h } from "mcpapp/bridge";
import { type Fields, isEmpty, isFields, type Json, type Path } from "./json.ts";
import { heading, words } from "./shape.ts";
import { openButton } from "./state.ts";
import { valueText } from "./values.ts";

const countKey = /total|count|more|remaining|truncated|incomplete|^(is )?last$/;
/** It takes "next page token" and "@odata.next link", but not "next delivery" or "after tax". */
const cursorKey =
  /^(next|continue|continuation|after)( (page|cursor|token|link|url|uri|href|offset|marker|key|id|start|records))*$|\b(next link|next token|last evaluated key)$/;
const protocolKey = /^(object|kind|api version|url|self|href|ok|success|expand)$/;
const noticeKey = /^(notice|note|warning|message)$/;
const mostFacts = 6;

/** One line under the table. The whole envelope is a button away. */
export function envelopeLine(envelope: Fields, list: Json[]): Child {
  const fields = fieldsBeside(envelope, list, []);
  if (!fields.length) return undefined;
  const facts = [...new Set(fields.flatMap(([path, value]) => fact(path, value) ?? []))];
  const text = facts.slice(0, mostFacts).join(" · ") + (facts.length > mostFacts ? " …" : "");
  return h("div", { class: "about" }, h("bdi", { class: "muted" }, text), openButton([], "Details"));
}

/** Puts one of an envelope's fields into words, unless it is only for programs. */
function fact(path: Path, value: Json): string | undefined {
  // In {"total": {"value": 3}}, it is the outer key that says what the number is.
  const key = path.findLast((step) => step !== "value") ?? "";
  if (isEmpty(value) || value === false || isNotice(key, value)) return undefined;
  if (cursorKey.test(words(key))) return "The service has more";
  const isForPeople = path.length === 1 ? !protocolKey.test(words(key)) : countKey.test(words(key));
  return isForPeople ? `${heading(key)}: ${valueText(value, key)}` : undefined;
}

function isNotice(key: string, value: Json): boolean {
  return typeof value === "string" && value.includes(" ") && noticeKey.test(words(key));
}

/** Returns the sentences that an envelope has for its reader. */
export function envelopeNotices(envelope: Fields): string[] {
  return Object.entries(envelope).flatMap(([key, value]) => (isNotice(key, value) ? `${value}` : []));
}

function fieldsBeside(object: Fields, list: Json[], path: Path): [Path, Json][] {
  return Object.entries(object).flatMap(([key, value]): [Path, Json][] => {
    if (value === list) return [];
    const isOpened = isFields(value) && path.length < 4 && !cursorKey.test(words(key));
    return isOpened ? fieldsBeside(value, list, [...path, key]) : [[[...path, key], value]];
  });
}
