// A preview of a file.
import { signal, type Signal } from "@preact/signals";
import { baseName } from "../format";
import { Run } from "./run";

export class DataTab {
  readonly kind = "data";
  readonly run: Run;
  readonly path: Signal<string>;
  readonly isDirty = signal(false);

  constructor(
    readonly id: string,
    path: string,
  ) {
    this.run = new Run(id);
    this.path = signal(path);
  }

  get title() {
    return baseName(this.path.value);
  }

  draft() {
    return { id: this.id, path: this.path.value };
  }
}
