// The editor that opens over the active cell.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  currentCompletions,
  selectedCompletion,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import { history, historyKeymap, insertNewline, standardKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap, tooltips } from "@codemirror/view";
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { CellFacts, FunctionHelp, Problem } from "../api";
import { cellName } from "../format";
import { complete, outlineOf } from "../language/completion";
import { formsOf } from "../language/registry";
import { enclosingCall, helpAttributes, spanIn, tokenize } from "../language/tokens";
import type { ScriptTab } from "../state/script-tab";

const nonce = document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce ?? "";

function colouring(facts: CellFacts | undefined, problem: Problem | undefined) {
  return EditorView.decorations.compute(["doc"], ({ doc }) => {
    const text = doc.toString();
    const marks = tokenize(text, facts)
      .filter(({ from, to }) => from < to)
      .map((token) =>
        Decoration.mark({ class: `t-${token.kind}`, attributes: helpAttributes(text, token) }).range(
          token.from,
          token.to,
        ),
      );
    const span = text === problem?.code ? spanIn(text, problem) : undefined;
    if (span && span.from < span.to)
      marks.push(Decoration.mark({ class: "t-fault" }).range(span.from, span.to));
    return Decoration.set(marks, true);
  });
}

// Tab also leaves the cell, so it takes an offer that was not picked only if that finishes the typed word.
function completeWord(view: EditorView) {
  const before = view.state.sliceDoc(0, view.state.selection.main.head);
  const word = /[\p{L}\p{N}_]*$/u.exec(before)![0];
  const first = currentCompletions(view.state)[0]?.label ?? "";
  const finishesWord =
    /^[=>]/.test(before) &&
    word !== "" &&
    first !== word &&
    first.toLowerCase().startsWith(word.toLowerCase());
  if (!selectedCompletion(view.state) && finishesWord) view.dispatch({ effects: setSelectedCompletion(0) });
  return acceptCompletion(view);
}

function callAtCursor(tab: ScriptTab, state: EditorState) {
  const text = state.doc.toString();
  const call = enclosingCall(text, state.selection.main.head);
  if (!call) return undefined;
  const { "data-function": name = "", "data-receiver": receiver } = helpAttributes(text, call);
  return formsOf(name, receiver !== undefined, outlineOf(tab, receiver ?? "")?.type)[0];
}

const openCall = signal<FunctionHelp | undefined>(undefined);

/** The function whose arguments are being typed. */
export function CallHint() {
  const call = openCall.value;
  return call ? (
    <div class="call-hint">
      <code>{call.usage}</code> {call.doc}
    </div>
  ) : null;
}

interface Props {
  tab: ScriptTab;
  facts?: CellFacts;
  problem?: Problem;
  /** It gives the keyboard back to the grid. */
  onClose: () => void;
}

export function CellEditor({ tab, facts, problem, onClose }: Props) {
  const parent = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const place = tab.cursor.value;
    const leave = (down: number, right: number) => () => (
      tab.select({ row: place.row + down, column: place.column + right }),
      true
    );
    const doc = tab.editing.value ?? "";
    const view: EditorView = new EditorView({
      parent: parent.current!,
      doc,
      selection: { anchor: doc.length },
      extensions: [
        EditorView.cspNonce.of(nonce),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": `Text of ${cellName(place)}` }),
        EditorState.lineSeparator.of("\n"),
        EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["(", "[", "{", '"'] } }]),
        tooltips({ parent: document.body }),
        history(),
        closeBrackets(),
        colouring(facts, problem),
        autocompletion({
          override: [(context) => complete(tab, context)],
          selectOnOpen: false,
          activateOnTypingDelay: 30,
          interactionDelay: 0,
        }),
        keymap.of([
          { key: "Enter", run: leave(1, 0), shift: () => true }, // With Shift, it is a command of the grid.
          { key: "Tab", run: (editor) => completeWord(editor) || leave(0, 1)(), shift: leave(0, -1) },
          { key: "Escape", run: () => ((tab.editing.value = null), true) },
          { key: "Alt-Enter", run: insertNewline },
          ...closeBracketsKeymap,
          ...standardKeymap,
          ...historyKeymap,
        ]),
        EditorView.updateListener.of(({ state, docChanged }) => {
          if (docChanged && tab.editing.value !== null) tab.editing.value = state.doc.toString();
          openCall.value = callAtCursor(tab, state);
        }),
      ],
    });
    view.focus();
    return () => {
      if (view.hasFocus || document.activeElement === document.body) onClose();
      view.destroy();
      openCall.value = undefined;
    };
  }, []);
  return (
    <div
      class="cell-editor"
      onMouseDown={(event) => event.stopPropagation()}
      onDblClick={(event) => event.stopPropagation()}
    >
      <div ref={parent} />
    </div>
  );
}
