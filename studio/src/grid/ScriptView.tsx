// A script's tab: the toolbar, the grid, and the value of the active cell.
import {
  ArrowDownToDot,
  ArrowDownToLine,
  ArrowUpFromDot,
  CircleDot,
  Pause,
  Play,
  Redo2,
  RedoDot,
  Save,
  SlidersHorizontal,
  Square,
  SquarePlay,
  TextCursorInput,
  Undo2,
  type LucideIcon,
} from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { cellName, headline, placeNamed } from "../format";
import { ProblemCard } from "../language/Code";
import { tokenize } from "../language/tokens";
import { DiskBanner } from "../shell/DiskBanner";
import { RunSummary } from "../shell/RunSummary";
import type { ScriptTab } from "../state/script-tab";
import { keyAt, placeOf, textAt } from "../state/sheet";
import { Empty, IconButton, Keys, Splitter } from "../ui/controls";
import { preference } from "../ui/hooks";
import { isAsking } from "../ui/messages";
import { ValuePane } from "../values/ValuePane";
import { dispatch, editing, running, type Command } from "./commands";
import { Drawer } from "./Drawer";
import { Grid } from "./Grid";
import { declareParameters, ParameterForm } from "./Parameters";

const valueWidth = preference("value-width", Math.round(innerWidth * 0.32));

function Toolbar({ tab }: { tab: ScriptTab }) {
  const action = (icon: LucideIcon, { label, keys, run, isEnabled }: Command) => ({
    icon,
    label,
    keys,
    onClick: () => run(tab),
    disabled: isEnabled?.(tab) === false,
  });
  const status = tab.run.status.value;
  const nameOf = (key: string | null | undefined) => {
    const place = placeOf(tab.sheet, key);
    return place ? cellName(place) : "";
  };
  const rounds = (tab.run.isPaused ? (status?.loops ?? []) : []).map(
    ({ cell, round }) => `, round ${round} of ${nameOf(cell)}`,
  );
  return (
    <div class="toolbar" role="toolbar">
      <IconButton
        {...action(Play, running.runAll)}
        kind="primary"
        label={tab.canResume ? "Continue" : "Run all"}
      />
      <IconButton {...action(SquarePlay, running.runCell)} kind="quiet" />
      <IconButton {...action(ArrowDownToLine, running.runTo)} kind="quiet" />
      <hr />
      <IconButton {...action(RedoDot, running.stepOver)} />
      <IconButton {...action(ArrowDownToDot, running.stepInto)} />
      <IconButton {...action(ArrowUpFromDot, running.stepOut)} />
      <IconButton {...action(CircleDot, running.breakpoint)} />
      <IconButton {...action(Pause, running.pause)} />
      <IconButton {...action(Square, running.stop)} />
      <hr />
      <IconButton {...action(Undo2, editing.undo)} />
      <IconButton {...action(Redo2, editing.redo)} />
      <IconButton icon={Save} label="Save" keys="Ctrl+S" onClick={() => tab.save()} />
      <IconButton icon={SlidersHorizontal} label="Parameters" onClick={() => declareParameters(tab)} />
      <RunSummary status={status} where={nameOf(status?.cell) + rounds.join("")} />
    </div>
  );
}

/** While a cell is being typed, the value to see is that of the cell that it works on. */
function shownPlace(tab: ScriptTab) {
  const text = tab.editing.value ?? "";
  const named = tokenize(text).flatMap(({ kind, from, to }) =>
    kind === "cell" ? [placeNamed(text.slice(from, to))!] : [],
  );
  return named.findLast((place) => tab.run.status.value?.cells[keyAt(tab.sheet, place)]) ?? tab.cursor.value;
}

function ActiveValue({ tab }: { tab: ScriptTab }) {
  const place = shownPlace(tab);
  const key = keyAt(tab.sheet, place);
  const name = cellName(place);
  const variable = tab.variable.value;
  const status = tab.run.status.value;
  const outline = variable ? status?.variables.find((one) => one.name === variable) : status?.cells[key];
  const problem = !variable && tab.problems.value.find(({ at }) => at && cellName(at) === name);
  // A cell may run in spite of a problem, such as one in a branch that it does not take.
  const ranAnyway = status?.cells[key]?.runs && !tab.stale.value.has(key) && !status.error;
  if (outline && (!problem || ranAnyway)) {
    const subject = variable ? { variable } : { cell: key };
    const isStale = !variable && tab.stale.value.has(key);
    const note = problem
      ? headline(problem)
      : isStale
        ? "This value is from before the latest change."
        : undefined;
    return (
      <ValuePane
        key={variable ?? key}
        run={tab.run}
        subject={subject}
        title={variable ?? name}
        outline={outline}
        note={note}
      />
    );
  }
  const text = textAt(tab.sheet, place);
  const isComment = text.startsWith("/") || tab.check.value.cells[name]?.isCommented;
  const isBusy = tab.run.isRunning && status?.cell === key;
  return (
    <div class="value-pane">
      <header>
        <h2>{variable ?? name}</h2>
      </header>
      {problem ? (
        <ProblemCard problem={problem} />
      ) : text === "" || isComment ? (
        <Empty icon={TextCursorInput} title={isComment ? "A comment" : "An empty cell"}>
          <p>
            Start with <code>=</code> to compute a value, and press <Keys keys={running.runCell.keys} /> to
            see it.
          </p>
        </Empty>
      ) : (
        <Empty icon={SquarePlay} title={isBusy ? `${name} is running` : `${name} has not run`}>
          {!tab.run.isRunning && (
            <p>
              <Keys keys={running.runCell.keys} /> runs this cell alone, and{" "}
              <Keys keys={running.runTo.keys} /> runs the script as far as here.
            </p>
          )}
        </Empty>
      )}
    </div>
  );
}

export function ScriptView({ tab }: { tab: ScriptTab }) {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => isAsking() || dispatch(running, tab, event);
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
  return (
    <>
      <Toolbar tab={tab} />
      <DiskBanner tab={tab} />
      <div class="panes">
        <div class="column grow">
          <ParameterForm tab={tab} />
          <Grid tab={tab} />
          <Drawer tab={tab} />
        </div>
        <Splitter size={valueWidth} along="x" />
        <aside class="column" aria-label="Value" style={{ width: `min(${valueWidth.value}px, 65%)` }}>
          <ActiveValue tab={tab} />
        </aside>
      </div>
    </>
  );
}
