// A script in the grid: its selection, history, breakpoints and problems, and the ways to run it.
import { batch, computed, signal } from "@preact/signals";
import { call, problemOf } from "../api";
import type { Axis, Check, GridEdit, Pace, Place, Problem, Status } from "../api";
import { cellName, clamp, placeNamed, range } from "../format";
import { notify, report } from "../ui/messages";
import { FileTab, type Draft } from "./file-tab";
import { filesChanged } from "./files";
import {
  areaBetween,
  entries,
  keyAt,
  placeOf,
  rearranged,
  resized,
  scriptOf,
  sheetOf,
  textAt,
  textsIn,
  withTexts,
  type Sheet,
} from "./sheet";

export interface ScriptDraft extends Draft<Sheet> {
  breakpoints?: string[];
  values?: Record<string, string>;
  editedAt?: Record<string, number>;
  isAsStarted?: boolean;
}

const MOST_CELLS = 1_000_000;
const MOST_UNDONE = 500;
const CHECK_DELAY_MS = 120;
const ORIGIN = { row: 0, column: 0 };

export class ScriptTab extends FileTab<Sheet> {
  readonly kind = "script";
  protected readonly extension = "spl";
  protected readonly untitled = "untitled.spl";

  /** The active cell, and the far corner of the selection. */
  readonly cursor = signal<Place>(ORIGIN);
  readonly corner = signal<Place>(ORIGIN);
  /** Set while a variable is shown in place of the active cell. */
  readonly variable = signal<string | null>(null);
  /** The text in the open editor. */
  readonly editing = signal<string | null>(null);
  readonly breakpoints = signal<string[]>([]);
  /** For the parameters, where they are not to have their defaults. */
  readonly values = signal<Record<string, string>>({});
  /** Of columns that were dragged, by id. */
  readonly widths = signal<Record<number, number>>({});
  readonly check = signal<Check>({ problems: [], cells: {} });
  readonly undone = signal<{ sheet: Sheet; cursor: Place }[]>([]);
  readonly done = signal<{ sheet: Sheet; cursor: Place }[]>([]);

  /** For each edited cell, the stamp of the value that it had then. */
  private readonly editedAt = signal<Record<string, number>>({});
  private readonly started = signal<{ sheet: Sheet; values: Record<string, string> } | null>(null);
  private followsRun = true;
  private checkTimer = 0;
  private rearranging: Promise<void> | null = null;

  constructor(draft: ScriptDraft) {
    super(draft);
    this.breakpoints.value = draft.breakpoints ?? [];
    this.values.value = draft.values ?? {};
    this.editedAt.value = draft.editedAt ?? {};
    if (draft.isAsStarted) this.started.value = { sheet: draft.content, values: this.values.value };
    this.run.onHalt = (status) => this.showHalt(status);
    this.content.subscribe(() => this.scheduleCheck());
  }

  static blank(id: string, path = "") {
    const content = sheetOf({ parameters: [], cells: [] });
    return new ScriptTab({ id, path, version: "", saved: JSON.stringify(scriptOf(content)), content });
  }

  get sheet() {
    return this.content.value;
  }
  get area() {
    return areaBetween(this.cursor.value, this.corner.value);
  }
  /** Whether the last run was of the script as it is now. */
  get isAsStarted() {
    return this.started.value?.sheet === this.sheet && this.started.value.values === this.values.value;
  }
  get canResume() {
    return this.run.isPaused && this.isAsStarted;
  }

  /** The last run's error comes first, at the place where its cell is now. */
  readonly problems = computed((): Problem[] => {
    const { error, cell } = this.run.status.value ?? {};
    const found = this.check.value.problems;
    if (!error) return found;
    const key = error.at && this.started.value ? keyAt(this.started.value.sheet, error.at) : cell;
    const at = placeOf(this.sheet, key);
    const then = error.at && this.started.value ? textAt(this.started.value.sheet, error.at) : undefined;
    const isMended = then !== undefined && (!at || then !== textAt(this.sheet, at));
    if (isMended) return found;
    const isKnown = found.some((one) => one.cause === error.cause && one.at?.row === at?.row);
    return isKnown ? found : [{ ...error, at }, ...found];
  });

  /** The keys of the cells whose values are older than their text, or than a cell that they use. */
  readonly stale = computed(() => {
    const cells = this.run.status.value?.cells ?? {};
    const stale = new Set<string>();
    const earlier = new Set<string>();
    for (const { place, key } of entries(this.sheet)) {
      const stamp = cells[key]?.stamp ?? -1;
      const uses = this.check.value.cells[cellName(place)]?.uses ?? [];
      const usesNewer = uses
        .map((name) => keyAt(this.sheet, placeNamed(name)!))
        .some((used) => earlier.has(used) && (stale.has(used) || (cells[used]?.stamp ?? 0) > stamp));
      if (stamp >= 0 && (this.editedAt.value[key] === stamp || usesNewer)) stale.add(key);
      earlier.add(key);
    }
    return stale;
  });

  override draft(): ScriptDraft {
    const { breakpoints, values, editedAt } = this;
    return {
      ...super.draft(),
      breakpoints: breakpoints.value,
      values: values.value,
      editedAt: editedAt.value,
      isAsStarted: this.isAsStarted,
    };
  }

  override adopt(draft: ScriptDraft) {
    const place = placeOf(draft.content, keyAt(this.sheet, this.cursor.value));
    batch(() => {
      this.change(draft.content);
      super.adopt(draft);
      this.breakpoints.value = draft.breakpoints ?? [];
      // What is being typed belongs to its cell, wherever that has gone.
      if (place && this.editing.value !== null) this.cursor.value = this.corner.value = place;
    });
  }

  select(place: Place, corner = place) {
    const inside = ({ row, column }: Place) => ({ row: Math.max(row, 0), column: clamp(column, 0, 999) });
    batch(() => {
      this.commit();
      this.cursor.value = inside(place);
      this.corner.value = inside(corner);
      this.variable.value = null;
    });
  }

  /** Closes the editor, and keeps its text. */
  commit() {
    const text = this.editing.value;
    if (text === null) return;
    batch(() => {
      this.editing.value = null;
      this.setTexts(this.cursor.value, [[text]]);
    });
  }

  setTexts(corner: Place, block: string[][]) {
    this.inTurn(() => this.putTexts(corner, block));
  }

  /** Gives the selected cells new texts, made of those that they have when the earlier edits are done. */
  rewriteSelection(rewrite: (block: string[][]) => string[][]) {
    const { area } = this;
    this.inTurn(() =>
      this.putTexts({ row: area.top, column: area.left }, rewrite(textsIn(this.sheet, area))),
    );
  }

  private putTexts(corner: Place, block: string[][]) {
    const rows = Math.max(this.sheet.rowIds.length, corner.row + block.length);
    const columns = Math.max(this.sheet.columnIds.length, corner.column + (block[0]?.length ?? 0));
    if (rows * columns > MOST_CELLS) {
      return report({
        cause: "a script may have 1,000,000 cells at most",
        remedy: "Keep data in a file, and import it.",
      });
    }
    this.change(withTexts(this.sheet, corner, block));
  }

  /** A change that can be undone. */
  change(sheet: Sheet) {
    if (this.essence(sheet) === this.essence(this.sheet)) return;
    batch(() => {
      this.done.value = [
        ...this.done.value.slice(-MOST_UNDONE),
        { sheet: this.sheet, cursor: this.cursor.value },
      ];
      this.undone.value = [];
      this.show(sheet);
    });
  }

  travel(direction: "undo" | "redo") {
    this.commit();
    this.inTurn(() => {
      const [from, to] = direction === "undo" ? [this.done, this.undone] : [this.undone, this.done];
      const last = from.value.at(-1);
      if (!last) return;
      batch(() => {
        from.value = from.value.slice(0, -1);
        to.value = [...to.value, { sheet: this.sheet, cursor: last.cursor }];
        this.show(last.sheet);
        this.select(last.cursor);
      });
    });
  }

  setValue(name: string, value: string) {
    const values = { ...this.values.value, [name]: value };
    if (value === "") delete values[name];
    this.values.value = values;
    this.markEdited(({ text }) => text.split(/[^\p{L}\p{N}_]+/u).includes(name));
  }

  insert(axis: Axis, side: "before" | "after") {
    const [first, last] = this.selectedLines(axis);
    const at = side === "before" ? first : last + 1;
    this.select({ ...this.cursor.value, [axis]: at });
    const edits = range(first, last + 1).map((): GridEdit => ({ action: "insert", axis, at }));
    if (at < this.extent(axis)) this.rearrange(edits);
  }

  remove(axis: Axis) {
    const [first, last] = this.selectedLines(axis);
    // From the last, as later lines refer to earlier ones.
    const lines = range(first, Math.min(last + 1, this.extent(axis))).reverse();
    this.rearrange(lines.map((at) => ({ action: "delete", axis, at })));
    this.select({ ...this.cursor.value, [axis]: first });
  }

  /** The selected lines change places with the one beside them. */
  move(axis: Axis, by: 1 | -1) {
    const [first, last] = this.selectedLines(axis);
    if (first + by < 0 || first + Math.min(by, 0) >= this.extent(axis)) return;
    const [cursor, corner] = [this.cursor.value, this.corner.value];
    this.rearrange(
      [{ action: "move", axis, at: by < 0 ? first - 1 : last + 1, to: by < 0 ? last : first }],
      () => this.select(cursor, corner),
    );
    this.select({ ...cursor, [axis]: cursor[axis] + by }, { ...corner, [axis]: corner[axis] + by });
  }

  async toggleBreakpoint(place = this.cursor.value) {
    this.commit();
    await this.checkNow();
    const key = keyAt(this.sheet, place);
    const others = this.breakpoints.value.filter((one) => one !== key);
    const isNew = others.length === this.breakpoints.value.length;
    if (isNew && !this.check.value.cells[cellName(place)]?.canPause)
      return notify(`${cellName(place)} is no step of its own, so a run cannot pause there`);
    this.breakpoints.value = isNew ? [...others, key] : others;
    await this.run.control({ breakpoints: this.breakpoints.value });
  }

  /** Goes on from a pause, or else runs from the start. */
  go(pace: Pace, target?: Place) {
    this.commit();
    this.followsRun = !target;
    if (!this.canResume) return this.start({ pace, target });
    return this.run.control({ action: "resume", pace, target, breakpoints: this.breakpoints.value });
  }

  runCell() {
    this.commit();
    this.followsRun = false;
    this.variable.value = null;
    return this.start({ only: this.cursor.value });
  }

  override async save() {
    this.commit();
    await this.rearranging;
    return super.save();
  }

  override saveAs() {
    this.commit();
    return super.saveAs();
  }

  protected essence(sheet: Sheet) {
    return JSON.stringify(scriptOf(sheet));
  }

  protected async read() {
    const { script, version } = await call("script/open", { path: this.path.value });
    return { content: sheetOf(script), version };
  }

  protected write(path: string, version: string, sheet: Sheet) {
    return call("script/save", { path, version, script: scriptOf(sheet) });
  }

  protected override get hasUnsavedWork() {
    return this.isDirty.value || this.editing.value !== null;
  }

  // A draft that is given up for the file on disk can be had back with undo.
  protected override replace(sheet: Sheet) {
    if (this.version.value) this.change(sheet);
    else this.content.value = sheet;
  }

  private async start(how: { pace?: Pace; target?: Place; only?: Place }) {
    await this.rearranging;
    const sheet = this.sheet;
    const values = this.values.value;
    if (how.only && textAt(sheet, how.only) === "") return;
    const answer = call("run/start", {
      ...how,
      tab: this.id,
      path: this.path.value || this.untitled,
      script: scriptOf(sheet),
      rowIds: sheet.rowIds,
      columnIds: sheet.columnIds,
      arguments: sheet.parameters.flatMap(({ name }) =>
        values[name] ? [{ name, value: values[name] }] : [],
      ),
      breakpoints: this.breakpoints.value,
    });
    const [started, editedAt] = [this.started.value, this.editedAt.value];
    // After a refusal, the values and any pause are still those of the earlier script.
    answer.catch(() =>
      batch(() => {
        this.started.value = started;
        this.editedAt.value = editedAt;
      }),
    );
    const marks = { ...editedAt };
    if (how.only) delete marks[keyAt(sheet, how.only)];
    batch(() => {
      this.started.value = { sheet, values };
      this.editedAt.value = how.only ? marks : {};
    });
    await this.run.follow(answer);
  }

  private showHalt(status: Status) {
    filesChanged();
    const failed = status.error ? this.problems.value[0]?.at : undefined;
    const next = status.state === "paused" ? status.cell : status.result;
    const place =
      failed ?? (this.followsRun && status.state === "done" ? placeOf(this.sheet, next) : undefined);
    if (place && this.editing.value === null) this.select(place);
  }

  private show(sheet: Sheet) {
    const before = new Map([...entries(this.sheet)].map(({ key, text }) => [key, text]));
    this.content.value = sheet;
    this.markEdited(({ key, text }) => (before.get(key) ?? "") !== text);
  }

  private markEdited(test: (cell: { key: string; text: string }) => boolean) {
    const cells = this.run.status.value?.cells;
    if (!cells) return;
    const marks = [...entries(this.sheet)]
      .filter(test)
      .map(({ key }) => [key, cells[key]?.stamp ?? -1] as const);
    this.editedAt.value = { ...this.editedAt.value, ...Object.fromEntries(marks) };
  }

  private selectedLines(axis: Axis) {
    this.commit();
    const { top, bottom, left, right } = this.area;
    return axis === "row" ? ([top, bottom] as const) : ([left, right] as const);
  }

  private extent(axis: Axis) {
    return (axis === "row" ? this.sheet.rowIds : this.sheet.columnIds).length;
  }

  /** Keys may come faster than the engine renumbers, and their changes must wait for it. */
  private inTurn(work: () => void | Promise<void>) {
    const result = this.rearranging ? this.rearranging.then(work) : work();
    if (!result) return;
    const turn = result.finally(() => {
      if (this.rearranging === turn) this.rearranging = null;
    });
    this.rearranging = turn;
  }

  private rearrange(edits: GridEdit[], onRefusal = () => {}) {
    const cursor = this.cursor.value;
    this.inTurn(async () => {
      const reach = (axis: Axis) =>
        Math.max(
          this.extent(axis),
          ...edits.map((edit) =>
            edit.axis === axis && edit.action === "move" ? Math.max(edit.at, edit.to!) + 1 : 0,
          ),
        );
      const sheet = resized(this.sheet, reach("row"), reach("column"));
      try {
        const next = rearranged(
          sheet,
          edits,
          await call("script/rearrange", { script: scriptOf(sheet), edits }),
        );
        const marks = this.editedAt.value;
        batch(() => {
          this.change(next);
          this.editedAt.value = marks; // A renumbered cell means what it did.
          this.check.value = { problems: [], cells: {} };
        });
        void this.checkNow();
      } catch (error) {
        report(problemOf(error));
        if (this.editing.value === null) this.select(cursor);
        onRefusal();
      }
    });
  }

  private scheduleCheck() {
    clearTimeout(this.checkTimer);
    this.checkTimer = window.setTimeout(() => this.checkNow(), CHECK_DELAY_MS);
  }

  private async checkNow() {
    clearTimeout(this.checkTimer);
    const sheet = this.sheet;
    const check = await call("script/check", { script: scriptOf(sheet) });
    if (sheet === this.sheet) this.check.value = check;
  }
}
