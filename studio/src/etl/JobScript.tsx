// The script that a job makes, and how far a run of it has come.
import { Circle, CircleAlert, CircleCheck, LoaderCircle } from "lucide-preact";
import { call, type RowsPage, type Script } from "../api";
import { classes, counted, duration, range } from "../format";
import { Code, ProblemCard } from "../language/Code";
import type { EtlTab } from "../state/etl-tab";
import { openFile } from "../state/tabs";
import { Progress } from "../ui/controls";
import { useAnswer } from "../ui/hooks";
import { StepHeading } from "./StepHeading";

const TYPING_MS = 200;

/** The file's name from the workbench's folder. Undefined if it lies outside. */
function pathInFolder(tab: EtlTab, file: string) {
  const parts: string[] = [];
  for (const part of [...tab.home.split("/").slice(0, -1), ...tab.job.folder.split(/[/\\]/), file]) {
    if (part === ".." && parts.pop() === undefined) return undefined;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return tab.job.folder.startsWith("/") ? undefined : parts.join("/");
}

function TableProgress({ tab, script }: { tab: EtlTab; script: Script }) {
  const status = tab.run.status.value!;
  const isDone = status.state === "done";
  const { answer: report } = useAnswer(
    () =>
      isDone && status.result
        ? call("value/show", {
            tab: tab.id,
            subject: { cell: status.result },
            steps: [],
            first: 0,
            count: tab.job.tables.length,
          })
        : undefined,
    [isDone && status.serial],
  );
  // Each table's rows of the script start with a comment.
  const starts = [
    ...script.cells.flatMap(([text], row) => (text?.startsWith("/") ? [row] : [])),
    script.cells.length,
  ];
  const current = Number(status.cell?.split(":")[0] ?? -1);
  return (
    <ul class="etl-progress" aria-label="Progress">
      {tab.job.tables.map(({ name, format }, index) => {
        const [first = 0, end = 0] = starts.slice(index);
        const state =
          isDone || current >= end
            ? "done"
            : current < first
              ? "waiting"
              : status.state === "running"
                ? "running"
                : "failed";
        const Icon = { done: CircleCheck, waiting: Circle, running: LoaderCircle, failed: CircleAlert }[
          state
        ];
        const seconds = range(first, end).reduce(
          (sum, row) =>
            sum + (status.cells[`${row}:0`]?.seconds ?? 0) + (status.cells[`${row}:1`]?.seconds ?? 0),
          0,
        );
        const [, which, rows] = (isDone && (report as RowsPage | undefined)?.rows[index]) || [];
        const path = pathInFolder(tab, `${name}.${format}`);
        return (
          <li class={state}>
            <Icon aria-label={state} />
            <button disabled={state !== "done" || !path} onClick={() => openFile(path!)}>
              {name}.{format}
            </button>
            {state === "running" ? <Progress share={status.progress} /> : <span class="grow" />}
            {rows && <span>{counted(Number(rows[1]), which?.[1] === "recent" ? "recent row" : "row")}</span>}
            {state === "done" && <span class="muted">{duration(seconds)}</span>}
          </li>
        );
      })}
    </ul>
  );
}

export function JobScript({ tab }: { tab: EtlTab }) {
  const { job } = tab;
  const {
    answer: script,
    problem,
    isCurrent,
  } = useAnswer(
    () => (job.tables.length > 0 ? call("etl/script", { path: tab.home, job }) : undefined),
    [job, tab.home],
    TYPING_MS,
  );
  const status = tab.run.status.value;
  const isOfThisJob = status && isCurrent && tab.started.value === job;
  return (
    <section class="etl-script">
      <StepHeading
        number={5}
        title="Script and run"
        isDone={Boolean(isOfThisJob) && status?.state === "done"}
      />
      {isOfThisJob && script && <TableProgress tab={tab} script={script} />}
      {isOfThisJob && status.error && <ProblemCard problem={status.error} />}
      {isOfThisJob && status.output.map(({ text }) => <p class="note warning">{text}</p>)}
      {problem && <ProblemCard problem={problem} />}
      {!script && !problem && <p class="muted">The script appears here as you choose tables.</p>}
      {script && (
        <table class="listing" aria-label="Generated script">
          {script.cells.map((texts, row) => (
            <tr
              class={classes(
                isOfThisJob && tab.run.isRunning && status.cell?.startsWith(`${row}:`) && "running",
              )}
            >
              <th>{row + 1}</th>
              <td class={classes(texts[0] === "" && "indented")}>
                <Code text={texts.find(Boolean) ?? ""} />
              </td>
            </tr>
          ))}
        </table>
      )}
    </section>
  );
}
