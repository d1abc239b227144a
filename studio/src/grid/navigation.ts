// Moving about the grid by keyboard, as in a spreadsheet.
import type { Place } from "../api";
import type { ScriptTab } from "../state/script-tab";
import { textAt, type Sheet } from "../state/sheet";
import { keysOf } from "./commands";

const PAGE_ROWS = 15;
const ARROWS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

const lastPlace = (sheet: Sheet) => ({
  row: Math.max(sheet.rowIds.length - 1, 0),
  column: sheet.columnIds.length - 1,
});

/** The end of this run of filled cells, or else the start of the next. */
function edgeFrom(sheet: Sheet, start: Place, [down, right]: [number, number]) {
  const last = lastPlace(sheet);
  const after = ({ row, column }: Place) => ({ row: row + down, column: column + right });
  const isPastEdge = ({ row, column }: Place) =>
    row < 0 || column < 0 || (down > 0 && row > last.row) || (right > 0 && column > last.column);
  const isInRun = textAt(sheet, start) !== "" && textAt(sheet, after(start)) !== "";
  let place = start;
  while (!isPastEdge(after(place)) && !(isInRun && textAt(sheet, after(place)) === "")) {
    place = after(place);
    if (!isInRun && textAt(sheet, place) !== "") break;
  }
  return place;
}

function destination(sheet: Sheet, from: Place, key: string, isFar: boolean): Place | undefined {
  const arrow = ARROWS[key];
  if (arrow)
    return isFar
      ? edgeFrom(sheet, from, arrow)
      : { row: from.row + arrow[0], column: from.column + arrow[1] };
  if (key === "Home") return { row: isFar ? 0 : from.row, column: 0 };
  if (key === "End")
    return isFar ? lastPlace(sheet) : { ...from, column: sheet.cells[from.row]?.findLastIndex(Boolean) ?? 0 };
  if (key === "PageUp" || key === "PageDown")
    return { ...from, row: from.row + (key === "PageUp" ? -PAGE_ROWS : PAGE_ROWS) };
  return undefined;
}

/** Whether the key moved the selection. */
export function navigate(tab: ScriptTab, event: KeyboardEvent) {
  const { sheet } = tab;
  const cursor = tab.cursor.value;
  const keys = keysOf(event);
  const place = destination(
    sheet,
    event.shiftKey ? tab.corner.value : cursor,
    event.key,
    event.ctrlKey || event.metaKey,
  );
  if (place) tab.select(event.shiftKey ? cursor : place, place);
  else if (keys === "Tab" || keys === "Shift+Tab")
    tab.select({ ...cursor, column: cursor.column + (event.shiftKey ? -1 : 1) });
  else if (keys === "Ctrl+A") tab.select({ row: 0, column: 0 }, lastPlace(sheet));
  else if (keys === "Shift+ ")
    tab.select({ ...cursor, column: 0 }, { ...tab.corner.value, column: lastPlace(sheet).column });
  else if (keys === "Ctrl+ ")
    tab.select({ ...cursor, row: 0 }, { ...tab.corner.value, row: lastPlace(sheet).row });
  else return false;
  return true;
}
