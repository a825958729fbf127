// The columns of a list, and which of them say most about a row.

import { type Kind, kindOf, kinds, preference } from "./importance.ts";
import { isEmpty, isFields, type Json, type Path } from "./json.ts";
import { heading, isWrapper } from "./shape.ts";
import { timeOf } from "./values.ts";

export interface Column {
  /** Leads from a row to its cell. It is empty if the rows are not objects. */
  path: Path;
  id: string;
  /** The last key of the path. */
  key: string;
  label: string;
  isNumeric: boolean;
}

export interface Columns {
  main: Column[];
  all: Column[];
}

const mainCount = 6;
const fewestColumns = 3;
/** Rows that each have keys of their own would give a column for every cell. A row's card still shows it whole. */
const mostColumns = 200;
const mostFields = 2000;
const deepest = 3;

/** What the rows hold at one path. */
interface Field {
  path: Path;
  inner: Map<string, Field>;
  /** How many rows have a value here, other than an object that is looked into. */
  filled: number;
  sample?: Json;
  varies?: boolean;
}

export function findColumns(rows: Json[]): Columns {
  const fields = surveyFields(rows);
  const chosen = fields.length <= mainCount ? nameFirst(fields) : rank(fields, rows.length);
  const main = new Set(chosen);
  const all = [...chosen, ...fields.filter((field) => !main.has(field))].slice(0, mostColumns).map(toColumn);
  spellOutClashes(all);
  return { main: all.slice(0, chosen.length), all };
}

/** A few columns stay in the service's own order, but the first opens its row, and so should name it. */
function nameFirst(fields: Field[]): Field[] {
  const name = fields.find((field) => ["title", "id"].includes(rate(field, 1).kind));
  return name ? [...new Set([name, ...fields])] : fields;
}

/** Lists the paths that lead to values, in the order in which they first appear. */
function surveyFields(rows: Json[]): Field[] {
  const root: Field = { path: [], inner: new Map(), filled: 0 };
  let fieldCount = 0;

  function visit(field: Field, value: Json): void {
    // A row that is a list has a column for each position. Any other list is one cell.
    const isOpened = isFields(value) ? field.path.length < deepest : Array.isArray(value) && field === root;
    if (!isOpened) {
      record(field, value);
      return;
    }
    for (const key of Object.keys(value as object)) {
      if (!field.inner.has(key) && fieldCount++ < mostFields) {
        field.inner.set(key, { path: [...field.path, key], inner: new Map(), filled: 0 });
      }
      const inner = field.inner.get(key);
      if (inner) visit(inner, (value as Record<string, Json>)[key] ?? null);
    }
  }

  for (const row of rows) visit(root, row);
  return leaves(root);
}

function record(field: Field, value: Json): void {
  if (isEmpty(value)) return;
  field.filled++;
  field.sample ??= value;
  field.varies ||= value !== field.sample;
}

function leaves(field: Field): Field[] {
  const inner = [...field.inner.values()].flatMap(leaves);
  return field.filled || !inner.length ? [field, ...inner] : inner;
}

/** Picks the most telling fields, best first. Each pick counts against others that are like it. */
function rank(fields: Field[], rowCount: number): Field[] {
  const left = fields.filter(({ filled }) => filled).map((field) => rate(field, rowCount));
  const picked: Field[] = [];
  while (picked.length < mainCount && left.length) {
    const best = left.reduce((a, b) => (b.score > a.score ? b : a));
    if (best.score < 0 && picked.length >= fewestColumns) break;
    left.splice(left.indexOf(best), 1);
    picked.push(best.field);
    for (const other of left) {
      if (best.owner && other.owner === best.owner) other.score -= kinds.detail.worth;
      else if (other.kind === best.kind) other.score -= kinds[best.kind].repeatCost;
    }
  }
  return picked.length ? picked : fields.slice(0, mainCount);
}

/** The keys of the other objects that a field is inside, such as "user" for user.login. */
function owners({ path }: Field): string[] {
  return path.slice(0, -1).filter((key) => !isWrapper(key));
}

function rate(field: Field, rowCount: number): { field: Field; kind: Kind; owner?: string; score: number } {
  const { path, sample, filled, varies } = field;
  const key = path.at(-1) ?? "";
  const [owner, ...innerOwners] = owners(field);
  const kind = owner ? kindInAnother(kindOf(key, sample)) : kindOf(key, sample);
  let score = kinds[kind].worth + preference(key);
  score -= 5 * (1 - filled / rowCount);
  if (owner) score -= 0.5 + innerOwners.length;
  if (typeof sample === "boolean" || typeof sample === "object") score -= 0.5;
  if (filled > 1 && !varies) score -= 1.5;
  return { field, kind, owner, score };
}

/** Of an object inside a row, such as an issue's author, little but the name is wanted. */
function kindInAnother(kind: Kind): Kind {
  if (kind === "title") return "detail";
  return kind === "id" || kind === "noise" ? "noise" : "other";
}

function toColumn(field: Field): Column {
  const { path, sample } = field;
  const key = path.at(-1) ?? "";
  const label = path.length ? [...owners(field), key].map(heading).join(" · ") : "Value";
  const isNumeric = (typeof sample === "number" || typeof sample === "bigint") && timeOf(sample, key) === undefined;
  return { path, id: JSON.stringify(path), key, label, isNumeric };
}

/** Columns that would have one label, such as metadata.name and spec.name, get their whole paths. */
function spellOutClashes(columns: Column[]): void {
  const labels = columns.map(({ label }) => label);
  columns.forEach((column, index) => {
    if (labels.indexOf(column.label) < index) column.label = column.path.join(".");
  });
}
