// What can be done to a script. The keys, the toolbar, the menu and the list of shortcuts all come from here.
import type { ScriptTab } from "../state/script-tab";

export interface Command {
  label: string;
  keys: string;
  run: (tab: ScriptTab) => unknown;
  isEnabled?: (tab: ScriptTab) => boolean;
}

const isFree = (tab: ScriptTab) => !tab.run.isRunning;

export function mapSelection(tab: ScriptTab, change: (text: string) => string) {
  tab.rewriteSelection((block) => block.map((texts) => texts.map(change)));
}

// Two slashes would take the cell's whole block too, so a comment stays as it is when its neighbours get one.
function toggleComment(tab: ScriptTab) {
  const isNoCode = (text: string) => text === "" || text.startsWith("/");
  tab.rewriteSelection((block) => {
    const areComments = block.flat().every(isNoCode);
    const toggle = (text: string) => (areComments ? text.slice(1) : isNoCode(text) ? text : `/${text}`);
    return block.map((texts) => texts.map(toggle));
  });
}

function runAndGoDown(tab: ScriptTab) {
  const running = tab.runCell();
  tab.select({ ...tab.cursor.value, row: tab.cursor.value.row + 1 });
  return running;
}

/** These work wherever the focus is. */
export const running = {
  runAll: { label: "Run all, or continue", keys: "F9", run: (tab) => tab.go("run"), isEnabled: isFree },
  runCell: { label: "Run cell", keys: "Ctrl+Enter", run: (tab) => tab.runCell(), isEnabled: isFree },
  runDown: { label: "Run cell and go down", keys: "Shift+Enter", run: runAndGoDown, isEnabled: isFree },
  runTo: {
    label: "Run to cell",
    keys: "F4",
    run: (tab) => tab.go("run", tab.cursor.value),
    isEnabled: isFree,
  },
  stepOver: { label: "Step", keys: "F8", run: (tab) => tab.go("over"), isEnabled: isFree },
  stepInto: { label: "Step into", keys: "F7", run: (tab) => tab.go("into"), isEnabled: isFree },
  stepOut: {
    label: "Step out",
    keys: "Shift+F8",
    run: (tab) => tab.go("out"),
    isEnabled: (tab) => tab.canResume,
  },
  pause: {
    label: "Pause",
    keys: "Ctrl+F9",
    run: (tab) => tab.run.control({ action: "pause" }),
    isEnabled: (tab) => tab.run.isRunning,
  },
  stop: {
    label: "Stop",
    keys: "Shift+F9",
    run: (tab) => tab.run.control({ action: "stop" }),
    isEnabled: (tab) => tab.run.isRunning || tab.run.isPaused,
  },
  breakpoint: { label: "Breakpoint", keys: "Ctrl+B", run: (tab) => tab.toggleBreakpoint() },
} satisfies Record<string, Command>;

/** These work in the grid, while no cell is being edited. */
export const editing = {
  undo: {
    label: "Undo",
    keys: "Ctrl+Z",
    run: (tab) => tab.travel("undo"),
    isEnabled: (tab) => tab.done.value.length > 0,
  },
  redo: {
    label: "Redo",
    keys: "Ctrl+Y",
    run: (tab) => tab.travel("redo"),
    isEnabled: (tab) => tab.undone.value.length > 0,
  },
  clear: { label: "Clear", keys: "Delete", run: (tab) => mapSelection(tab, () => "") },
  comment: { label: "Comment", keys: "Ctrl+/", run: toggleComment },
  rowAbove: { label: "Insert row above", keys: "Ctrl+I", run: (tab) => tab.insert("row", "before") },
  rowBelow: { label: "Insert row below", keys: "Alt+Enter", run: (tab) => tab.insert("row", "after") },
  rowUp: { label: "Move row up", keys: "Alt+ArrowUp", run: (tab) => tab.move("row", -1) },
  rowDown: { label: "Move row down", keys: "Alt+ArrowDown", run: (tab) => tab.move("row", 1) },
  deleteRow: { label: "Delete row", keys: "Ctrl+Delete", run: (tab) => tab.remove("row") },
  columnLeft: { label: "Insert column left", keys: "Alt+I", run: (tab) => tab.insert("column", "before") },
  moveLeft: { label: "Move column left", keys: "Alt+ArrowLeft", run: (tab) => tab.move("column", -1) },
  moveRight: { label: "Move column right", keys: "Alt+ArrowRight", run: (tab) => tab.move("column", 1) },
  deleteColumn: { label: "Delete column", keys: "Alt+Delete", run: (tab) => tab.remove("column") },
} satisfies Record<string, Command>;

const ALIASES: Record<string, string> = {
  "Ctrl+Shift+Z": "Ctrl+Y",
  Backspace: "Delete",
  "Ctrl+Shift+/": "Ctrl+/",
};

export function keysOf({ ctrlKey, metaKey, altKey, shiftKey, key }: KeyboardEvent) {
  const keys = [
    (ctrlKey || metaKey) && "Ctrl",
    altKey && "Alt",
    shiftKey && "Shift",
    key.length === 1 ? key.toUpperCase() : key,
  ]
    .filter(Boolean)
    .join("+");
  return ALIASES[keys] ?? keys;
}

/** Whether the key belongs to one of the commands. */
export function dispatch(commands: Record<string, Command>, tab: ScriptTab, event: KeyboardEvent) {
  const command = Object.values(commands).find(({ keys }) => keys === keysOf(event));
  if (!command) return false;
  event.preventDefault();
  if (command.isEnabled?.(tab) ?? true) command.run(tab);
  return true;
}
