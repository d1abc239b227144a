// Columns are as wide as their code, and a long text spreads over the blank cells to its right. If the columns
// do not all fit, the widest give way and their text wraps.
import { range } from "../format";
import { isCode } from "../language/tokens";
import type { Sheet } from "../state/sheet";

export const GUTTER = 44;
const BLANK = 88;
const CHARACTER = 7.9;
const PADDING = 26;
const VALUE_AND_TIME = 150;
const NARROWEST_WRAPPED = 220;
const WIDEST = 1200;
const NARROWEST_SCRIPT = 420;

const need = (text = "", extra = VALUE_AND_TIME) =>
  text ? text.length * CHARACTER + PADDING + (isCode(text) ? extra : 0) : 0;
const sum = (widths: number[]) => widths.reduce((total, width) => total + width, 0);

/** The column of the next text in the row, or else the row's end. */
function reach(texts: string[], column: number) {
  let end = column + 1;
  while (texts[end] === "") end++;
  return end;
}

/** From the left, each column takes what the texts that end in it still lack. */
function widthsUnder(cap: number, needs: Map<number, number>[], fixed: (number | undefined)[]) {
  const widths: number[] = [];
  for (const [column, byStart] of needs.entries()) {
    const lacks = [...byStart].map(([start, width]) => width - sum(widths.slice(start)));
    widths.push(fixed[column] ?? Math.round(Math.min(Math.max(BLANK, ...lacks), cap)));
  }
  return widths;
}

/** For each column, the longest texts that can spread no further, by the column where they start. */
function needsOf(sheet: Sheet, extra: number) {
  const needs = sheet.columnIds.map(() => new Map<number, number>());
  needs.at(-1)?.set(0, NARROWEST_SCRIPT);
  for (const texts of sheet.cells) {
    for (let column = 0; column < texts.length; column = reach(texts, column)) {
      const last = reach(texts, column) - 1;
      const width = need(texts[column], last === texts.length - 1 ? VALUE_AND_TIME : extra);
      needs[last]!.set(column, Math.max(needs[last]!.get(column) ?? 0, width));
    }
  }
  return needs;
}

export function columnWidths(sheet: Sheet, dragged: Record<number, number>, least: number, room: number) {
  const fixed = sheet.columnIds.map((id) => dragged[id]);
  let needs = needsOf(sheet, VALUE_AND_TIME);
  const spareUnder = (cap: number) => room - GUTTER - sum(widthsUnder(cap, needs, fixed));
  // In a deep script, values and times go under the code of the inner columns.
  if (spareUnder(NARROWEST_WRAPPED) < BLANK / 2) needs = needsOf(sheet, 0);
  // A sliver of the next column stays in sight, to be clicked.
  let cap = WIDEST;
  while (cap > NARROWEST_WRAPPED && spareUnder(cap) < BLANK / 2) cap -= 8;
  const spare = spareUnder(cap);
  const filling = spare >= BLANK / 2 ? range(0, Math.max(Math.floor(spare / BLANK), 1)) : [];
  const widths = [
    ...widthsUnder(cap, needs, fixed),
    ...filling.map(() => Math.floor(spare / filling.length)),
  ];
  return [...widths, ...range(widths.length, Math.max(least, sheet.columnIds.length + 1)).map(() => BLANK)];
}

/** For each column, how many its cell takes. Zero for a cell that is covered. */
export function spansIn(texts: string[], widths: number[], room: number) {
  const spans = widths.map(() => 1);
  for (const [column, text] of texts.entries()) {
    if (need(text) <= widths[column]! + 1) continue;
    let end = reach(texts, column);
    // It stops short of the edge of the window, if that leaves it some width.
    while (
      GUTTER + sum(widths.slice(0, end)) > room &&
      sum(widths.slice(column, end - 1)) >= NARROWEST_WRAPPED
    )
      end--;
    spans.fill(0, column, end)[column] = end - column;
  }
  return spans;
}
