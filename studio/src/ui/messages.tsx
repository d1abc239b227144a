// Passing notices, and questions that wait for an answer.
import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Problem } from "../api";
import { cellName, classes, extensionOf, headline } from "../format";
import { IconButton } from "./controls";

interface Toast {
  title: string;
  detail: string;
  isError: boolean;
}

interface Question {
  title: string;
  body: ComponentChildren;
  /** The last is what Enter does. */
  buttons: string[];
  settle: (answer: { button: string; fields: Record<string, string> } | null) => void;
}

const toast = signal<Toast | null>(null);
const question = signal<Question | null>(null);

function show(shown: Toast) {
  toast.value = shown;
  setTimeout(() => toast.value === shown && (toast.value = null), shown.isError ? 10_000 : 2500);
}

export const notify = (title: string) => show({ title, detail: "", isError: false });

export function report(problem: Problem) {
  const title = problem.at ? `${cellName(problem.at)}: ${problem.cause}` : headline(problem);
  show({ title, detail: problem.remedy, isError: true });
}

export const isAsking = () => question.value !== null;

/** Gives the button and the values of the named inputs in `body`, or null if the user backs out. */
export function ask(title: string, body: ComponentChildren, buttons: string[]) {
  question.value?.settle(null);
  return new Promise<Parameters<Question["settle"]>[0]>(
    (settle) => (question.value = { title, body, buttons, settle }),
  );
}

export async function choose(title: string, message: string, buttons: string[]) {
  return (await ask(title, <p>{message}</p>, buttons))?.button ?? null;
}

export async function askPath(title: string, proposal: string, extension: string, note?: string) {
  const body = (
    <>
      <label class="field">
        File name, from the workbench's folder
        <input name="path" defaultValue={proposal} required autocomplete="off" spellcheck={false} />
      </label>
      {note && <p>{note}</p>}
    </>
  );
  const path = (await ask(title, body, ["Save"]))?.fields.path?.trim().replace(/^(\.\/)+/, "");
  if (!path) return null;
  return extensionOf(path) === extension ? path : `${path}.${extension}`;
}

function Dialog({ title, body, buttons, settle }: Question) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current!.showModal();
    const input = dialog.current!.querySelector("input");
    input?.focus();
    input?.setSelectionRange(input.value.lastIndexOf("/") + 1, input.value.replace(/\.\w+$/, "").length);
  }, []);
  const close = (button: string | null) => {
    const fields = Object.fromEntries(new FormData(dialog.current!.querySelector("form")!)) as Record<
      string,
      string
    >;
    dialog.current!.close();
    question.value = null;
    settle(button === null ? null : { button, fields });
  };
  return (
    <dialog ref={dialog} aria-label={title} onCancel={() => close(null)}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          close(buttons.at(-1) ?? null);
        }}
      >
        <h2>{title}</h2>
        {body}
        <footer>
          <button type="button" class="button" onClick={() => close(null)}>
            {buttons.length > 0 ? "Cancel" : "Close"}
          </button>
          {buttons.slice(0, -1).map((button) => (
            <button type="button" class="button" onClick={() => close(button)}>
              {button}
            </button>
          ))}
          {buttons.length > 0 && <button class="button primary">{buttons.at(-1)}</button>}
        </footer>
      </form>
    </dialog>
  );
}

export function Messages() {
  const shown = toast.value;
  return (
    <>
      {question.value && <Dialog key={question.value} {...question.value} />}
      {shown && (
        <div class={classes("toast", shown.isError && "error")} role={shown.isError ? "alert" : "status"}>
          {shown.isError ? <CircleAlert /> : <CircleCheck />}
          <div>
            <div>{shown.title}</div>
            <div class="muted">{shown.detail}</div>
          </div>
          <IconButton icon={X} label="Dismiss" onClick={() => (toast.value = null)} />
        </div>
      )}
    </>
  );
}
