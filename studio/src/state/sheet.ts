// A script's cells, with ids that follow rows and columns when they move. Each change gives a new sheet.
import type { GridEdit, Place, Script } from "../api";
import { range } from "../format";

export interface Sheet extends Script {
  rowIds: number[];
  columnIds: number[];
}

export interface Area {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export function areaBetween(a: Place, b: Place): Area {
  return {
    top: Math.min(a.row, b.row),
    bottom: Math.max(a.row, b.row),
    left: Math.min(a.column, b.column),
    right: Math.max(a.column, b.column),
  };
}

// Random, so that a new row never takes over the value or breakpoint of one that was deleted.
const newId = () => crypto.getRandomValues(new Uint32Array(1))[0]!;

export const sheetOf = (script: Script) =>
  resized({ ...script, rowIds: [], columnIds: [] }, script.cells.length, script.cells[0]?.length ?? 1);

export const scriptOf = ({ parameters, cells }: Sheet): Script => ({ parameters, cells });

export const textAt = (sheet: Sheet, { row, column }: Place) => sheet.cells[row]?.[column] ?? "";

/** Empty outside the script. */
export function keyAt(sheet: Sheet, { row, column }: Place) {
  const isInside = row < sheet.rowIds.length && column < sheet.columnIds.length;
  return isInside ? `${sheet.rowIds[row]}:${sheet.columnIds[column]}` : "";
}

export function placeOf(sheet: Sheet, key: string | null | undefined): Place | undefined {
  const [rowId = -1, columnId = -1] = key?.split(":").map(Number) ?? [];
  const place = { row: sheet.rowIds.indexOf(rowId), column: sheet.columnIds.indexOf(columnId) };
  return place.row >= 0 && place.column >= 0 ? place : undefined;
}

export function* entries(sheet: Sheet) {
  for (const [row, texts] of sheet.cells.entries()) {
    for (const [column, text] of texts.entries()) {
      yield { place: { row, column }, key: keyAt(sheet, { row, column }), text };
    }
  }
}

export function resized(sheet: Sheet, rows: number, columns: number): Sheet {
  return {
    parameters: sheet.parameters,
    cells: range(0, rows).map((row) => range(0, columns).map((column) => textAt(sheet, { row, column }))),
    rowIds: range(0, rows).map((row) => sheet.rowIds[row] ?? newId()),
    columnIds: range(0, columns).map((column) => sheet.columnIds[column] ?? newId()),
  };
}

function filledExtent({ cells }: Sheet) {
  return {
    rows: cells.findLastIndex((texts) => texts.some(Boolean)) + 1,
    columns: cells.reduce((most, texts) => Math.max(most, texts.findLastIndex(Boolean) + 1), 1),
  };
}

/** Blank rows and columns at the edge may be named by code, so they go only if this change blanked them. */
export function withTexts(sheet: Sheet, corner: Place, block: string[][]): Sheet {
  const width = block.reduce((most, texts) => Math.max(most, texts.length), 0);
  const [rows, columns] = [sheet.rowIds.length, sheet.columnIds.length];
  const next = resized(
    sheet,
    Math.max(rows, corner.row + block.length),
    Math.max(columns, corner.column + width),
  );
  block.forEach((texts, row) => next.cells[corner.row + row]!.splice(corner.column, texts.length, ...texts));
  const [before, after] = [filledExtent(sheet), filledExtent(next)];
  return resized(
    next,
    Math.max(after.rows, before.rows < rows ? rows : 0),
    Math.max(after.columns, before.columns < columns ? columns : 0),
  );
}

export const textsIn = (sheet: Sheet, area: Area) =>
  range(area.top, area.bottom + 1).map((row) =>
    range(area.left, area.right + 1).map((column) => textAt(sheet, { row, column })),
  );

/** The sheet of `script`, which the engine made from `sheet` by these edits. */
export function rearranged(sheet: Sheet, edits: GridEdit[], script: Script): Sheet {
  const next = { ...script, rowIds: [...sheet.rowIds], columnIds: [...sheet.columnIds] };
  for (const { action, axis, at, to } of edits) {
    const ids = axis === "row" ? next.rowIds : next.columnIds;
    const id = action === "insert" ? newId() : ids.splice(at, 1)[0]!;
    if (action !== "delete") ids.splice(to ?? at, 0, id);
  }
  return resized(next, script.cells.length, script.cells[0]?.length ?? 1);
}
