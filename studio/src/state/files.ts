// The folder that the workbench shows.
import { signal } from "@preact/signals";

export const folder = signal("");

/** Rises when files may have come or gone. */
export const filesRevision = signal(0);

export function filesChanged() {
  filesRevision.value++;
}
