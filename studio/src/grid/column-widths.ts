// Columns are as wide as their code. If they do not all fit, the widest give way and their text wraps.
import { clamp, range } from "../format";
import { isCode } from "../language/tokens";
import type { Sheet } from "../state/sheet";

export const GUTTER = 44;
const BLANK = 88;
const CHARACTER = 7.9;
const PADDING = 26;
const VALUE_AND_TIME = 150;
const NARROWEST_WRAPPED = 220;
const FIRST_WHEN_EMPTY = 420;

export function columnWidths(sheet: Sheet, dragged: Record<number, number>, least: number, room: number) {
  const need = (text = "") =>
    text ? text.length * CHARACTER + PADDING + (isCode(text) ? VALUE_AND_TIME : 0) : 0;
  const wanted = sheet.columnIds.map((_, column) =>
    clamp(
      sheet.cells.reduce((most, texts) => Math.max(most, need(texts[column])), 0),
      column === 0 && sheet.columnIds.length === 1 ? FIRST_WHEN_EMPTY : BLANK,
      1000,
    ),
  );
  const under = (cap: number) =>
    wanted.map((width, column) => dragged[sheet.columnIds[column]!] ?? Math.round(Math.min(width, cap)));
  const sum = (widths: number[]) => widths.reduce((total, width) => total + width, GUTTER);
  // A sliver of the next column stays in sight, to be clicked.
  let cap = 1000;
  while (cap > NARROWEST_WRAPPED && sum(under(cap)) > room - BLANK / 2) cap -= 4;
  const widths = under(cap);
  const spare = room - sum(widths);
  const filling = spare >= BLANK / 2 ? range(0, Math.max(Math.floor(spare / BLANK), 1)) : [];
  widths.push(...filling.map(() => Math.floor(spare / filling.length)));
  return [...widths, ...range(widths.length, Math.max(least, sheet.columnIds.length + 1)).map(() => BLANK)];
}
