// The engine's side of a tab: what it is running, and what its cells hold.
import { signal } from "@preact/signals";
import { call, type Control, type Status } from "../api";

export class Run {
  readonly status = signal<Status | null>(null);
  /** Called when a run that this page watched has paused or ended. */
  onHalt: (status: Status) => void = () => {};
  private latest = 0;

  constructor(readonly tab: string) {}

  get isRunning() {
    return this.status.value?.state === "running";
  }
  get isPaused() {
    return this.status.value?.state === "paused";
  }

  /** Takes the status that a call gives, and asks again for as long as the script runs. */
  async follow(answer: Promise<Status | null>, isQuiet = false) {
    const turn = ++this.latest;
    for (;;) {
      const status = await answer.catch((error: unknown) => {
        // A refused start leaves the earlier run going.
        if (turn === this.latest && this.isRunning) this.recover();
        throw error;
      });
      if (turn !== this.latest) return;
      const wasRunning = this.isRunning;
      this.status.value = status;
      if (status?.state !== "running") {
        if (status && (!isQuiet || wasRunning)) this.onHalt(status);
        return;
      }
      answer = call("run/control", { tab: this.tab });
    }
  }

  control(control: Control) {
    // Stopping a peek after a run must not show that run's end again.
    const isQuiet = !control.action || !(this.isRunning || this.isPaused);
    return this.follow(call("run/control", { tab: this.tab, ...control }), isQuiet);
  }

  close() {
    this.latest++;
    return call("run/close", { tab: this.tab });
  }

  private recover() {
    call("run/control", { tab: this.tab }).then(
      (status) => this.follow(Promise.resolve(status), true),
      () => (this.status.value = null),
    );
  }
}
