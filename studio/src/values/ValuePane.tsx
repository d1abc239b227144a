// A value, and the way down into it: groups, referenced records and a cursor's next rows.
import {
  ChartColumn,
  ChevronRight,
  CircleSlash,
  Download,
  Eye,
  Hourglass,
  ListPlus,
  Square,
  Table2,
  Waves,
} from "lucide-preact";
import { useState } from "preact/hooks";
import {
  call,
  type Outline,
  type PlainPage,
  type Step,
  type Subject,
  type ValueAddress,
  type ValuePage,
} from "../api";
import { counted, headline, whole, withoutExtension } from "../format";
import { ProblemCard } from "../language/Code";
import type { Run } from "../state/run";
import { Choice, Empty, IconButton, Progress } from "../ui/controls";
import { useAnswer, useIsLate } from "../ui/hooks";
import { exportValue } from "./export";
import { FIRST_ROWS } from "./row-cache";
import { ValueChart } from "./ValueChart";
import { ValueTable } from "./ValueTable";

const FIRST_PEEK = 1000;
const MOST_PEEKED = 1_000_000;
const PATIENCE_MS = 1000;
const VIEWS = [
  ["table", <Table2 aria-label="Table" />],
  ["chart", <ChartColumn aria-label="Chart" />],
] as const;

interface Props {
  run: Run;
  subject: Subject;
  title: string;
  outline: Outline;
  note?: string;
  /** For the cursor of a preview, which is peeked at unasked: it makes a new one. */
  reopen?: () => unknown;
}

interface Shown {
  page: ValuePage | null;
  address: ValueAddress;
  serial: number;
}

type Trail = { step: Step; label: string }[];

/** A peek may run a cursor's steps early, so one that was asked for is not repeated once the script goes on. */
function useTrail(serial: number, initial: Trail) {
  const [chosen, setChosen] = useState({ trail: initial, serial });
  const peek = chosen.serial === serial ? -1 : chosen.trail.findIndex(({ step }) => "peek" in step);
  const setTrail = (trail: Trail) => setChosen({ trail, serial });
  return [peek < 0 ? chosen.trail : chosen.trail.slice(0, peek), setTrail] as const;
}

function Plain({ page, onPeek }: { page: PlainPage; onPeek: () => void }) {
  if (page.type !== "cursor") return <pre class={`scalar ${page.type}`}>{page.text}</pre>;
  if (page.spent) {
    return (
      <Empty icon={CircleSlash} title={headline({ cause: page.spent, remedy: "" })}>
        <p>A cursor is read once. Run its cell again to get a new one.</p>
      </Empty>
    );
  }
  return (
    <Empty icon={Waves} title="A cursor">
      <p>{page.fields?.join(", ")}</p>
      <IconButton icon={Eye} label="Peek at its rows" kind="primary" onClick={onPeek} />
      <p>They stay in the cursor{!page.canCopy && ", but its steps run on them now"}.</p>
    </Empty>
  );
}

export function ValuePane({ run, subject, title, outline, note, reopen }: Props) {
  const serial = run.status.value?.serial ?? 0;
  const [trail, setTrail] = useTrail(serial, reopen ? [{ step: { peek: FIRST_PEEK }, label: "" }] : []);
  const [view, setView] = useState<"table" | "chart">("table");
  const [goal, setGoal] = useState<{ row: number } | null>(null);
  const [exports, setExports] = useState({ isBusy: false, count: 0 });
  const address = { tab: run.tab, subject, steps: trail.map(({ step }) => step) };

  const { answer, problem, isCurrent } = useAnswer(async (): Promise<Shown> => {
    const show = (steps: Step[], isGlance = false) =>
      call("value/show", { ...address, steps, first: 0, count: FIRST_ROWS, isGlance });
    const isSameAddress = JSON.stringify(answer?.address) === JSON.stringify(address);
    const page = await show(address.steps).catch((error: unknown) => {
      // After a run, the way down may be gone.
      if (trail.length === 0 || reopen || !isSameAddress) throw error;
      setTrail([]);
      return null;
    });
    // While the engine is busy, what was shown stays.
    if (!page && isSameAddress) return answer!;
    if (page && "canCopy" in page && page.canCopy && !run.isRunning && !run.isPaused) {
      // The rows are shown unasked if they come quickly.
      const steps = [...address.steps, { peek: FIRST_PEEK }];
      const rows = await show(steps, true).catch(() => null);
      if (rows) return { page: rows, address: { ...address, steps }, serial };
    }
    return { page, address, serial };
  }, [address, serial, run.isRunning, exports.count]);

  const page = answer?.page;
  const head = page && "rows" in page ? page : undefined;
  const last = answer?.address.steps.at(-1);
  const peeked = last && "peek" in last ? last.peek : 0;
  const hasMore = peeked > 0 && head?.size === peeked;
  // The way down as far as the cursor, if it is a cursor's rows that are shown.
  const toCursor = trail.at(-1)?.label === "" ? trail.slice(0, -1) : trail;
  const withPeek = (count: number) => [...toCursor, { step: { peek: count }, label: "" }];
  const go = (next: Trail) => (setGoal(null), setTrail(next));
  const open = (row: number, column?: number) => {
    const name =
      head!.type === "record"
        ? head!.rows[row]?.[0]?.[1]
        : column !== undefined && head!.type === "table"
          ? `${whole(row + 1)} · ${head!.columns[column]!.name}`
          : undefined;
    if (isCurrent)
      go([...(peeked ? withPeek(peeked) : trail), { step: { row, column }, label: name ?? whole(row + 1) }]);
  };
  const peek = (count: number) => setTrail(withPeek(count));
  const save = async () => {
    const isCursor = peeked > 0 || page?.type === "cursor";
    const target = { ...address, steps: toCursor.map(({ step }) => step) };
    const warning = isCursor && !reopen ? "All the cursor's rows are written, which uses it up." : undefined;
    let hasStarted = false;
    try {
      await exportValue(
        target,
        withoutExtension(title),
        warning,
        () => ((hasStarted = true), setExports({ ...exports, isBusy: true })),
      );
    } finally {
      if (hasStarted && reopen) reopen();
      else if (hasStarted) setExports({ isBusy: false, count: exports.count + 1 });
    }
  };

  // Another value's rows may be what the engine is reading.
  const isLate = useIsLate(isCurrent, PATIENCE_MS) && !run.isRunning;
  const isWaiting = exports.isBusy || isLate || (!isCurrent && trail.some(({ step }) => "peek" in step));
  return (
    <div class="value-pane">
      <header>
        <nav aria-label="Path">
          <button onClick={() => go(trail.slice(0, reopen ? 1 : 0))}>
            <h2>{title}</h2>
          </button>
          {trail.flatMap(({ label }, index) =>
            label
              ? [
                  <ChevronRight />,
                  <button
                    onClick={() => go(trail.slice(0, index + (trail[index + 1]?.label === "" ? 2 : 1)))}
                  >
                    {label}
                  </button>,
                ]
              : [],
          )}
        </nav>
        {!reopen && <span class="tag">{peeked ? "cursor" : (page?.type ?? outline.type)}</span>}
        <span class="grow" />
        {head && head.type !== "record" && (
          <Choice label="View" value={view} options={VIEWS} onChange={setView} />
        )}
        {(head || (page?.type === "cursor" && !("spent" in page))) && (
          <IconButton icon={Download} label="Export" disabled={exports.isBusy} onClick={save} />
        )}
      </header>
      {note && <p class="note warning">{note}</p>}
      {isWaiting && (
        <div class="wait-bar">
          <Progress share={-1} />
          <IconButton icon={Square} label="Stop reading" onClick={() => run.control({ action: "stop" })} />
        </div>
      )}
      {problem ? (
        <ProblemCard problem={problem} />
      ) : head && answer ? (
        view === "chart" && head.type !== "record" ? (
          <ValueChart
            key={JSON.stringify(head.columns)}
            address={answer.address}
            head={head}
            serial={answer.serial}
          />
        ) : (
          <ValueTable
            key={JSON.stringify(answer.address.steps.filter((step) => "row" in step))}
            address={answer.address}
            head={head}
            goal={goal}
            onOpen={open}
          />
        )
      ) : page ? (
        <Plain page={page as PlainPage} onPeek={() => peek(FIRST_PEEK)} />
      ) : (
        answer &&
        run.isRunning && (
          <Empty icon={Hourglass} title={outline.text}>
            <p>The whole value shows when the running cell has ended.</p>
          </Empty>
        )
      )}
      {head && head.type !== "record" && (
        <footer>
          <span>
            {hasMore && (reopen ? "The first " : "The next ")}
            {counted(head.size, head.type === "table" ? "row" : "member")}
            {head.type === "table" && ` × ${counted(head.columns.length, "field")}`}
          </span>
          {hasMore && peeked < MOST_PEEKED && (
            <IconButton icon={ListPlus} label="More" kind="quiet" onClick={() => peek(peeked * 10)} />
          )}
          <span class="grow" />
          {head.size > FIRST_ROWS && view === "table" && (
            <input
              aria-label="Go to row"
              placeholder="Go to row"
              inputMode="numeric"
              onKeyDown={({ key, currentTarget }) =>
                key === "Enter" && setGoal({ row: Number(currentTarget.value.replace(/\D/g, "")) - 1 })
              }
            />
          )}
        </footer>
      )}
    </div>
  );
}
