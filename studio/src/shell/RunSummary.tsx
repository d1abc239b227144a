import type { Status } from "../api";
import { counted, duration } from "../format";
import { Progress } from "../ui/controls";

/** `where` names the current cell, if that means anything to the user. */
export function RunSummary({ status, where }: { status: Status | null; where: string }) {
  if (!status || status.state === "fresh") return null;
  const { state, seconds, rowsRead, progress } = status;
  const text = {
    running: [`Running ${where}`, rowsRead > 0 && `${counted(rowsRead, "row")} read`, duration(seconds)],
    paused: [`Paused before ${where}`],
    done: [`Done in ${duration(seconds)}`],
    failed: ["Failed"],
    stopped: [`Stopped after ${duration(seconds)}`],
  }[state];
  return (
    <div class={`run-summary ${state}`} role="status" aria-label="Run">
      <span>{text.filter(Boolean).join(" · ")}</span>
      {state === "running" && <Progress share={progress} />}
    </div>
  );
}
