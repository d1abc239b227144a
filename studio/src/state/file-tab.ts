// A tab that edits a file. Its draft outlives a reload, and it never overwrites a change on disk unasked.
import { batch, computed, signal, type Signal } from "@preact/signals";
import { call, type Saved } from "../api";
import { baseName, extensionOf, withoutExtension } from "../format";
import { askPath, choose, notify } from "../ui/messages";
import { filesChanged } from "./files";
import { Run } from "./run";

export interface Draft<Content> {
  id: string;
  /** Empty until it is saved. */
  path: string;
  /** Of the file that `saved` describes. */
  version: string;
  saved: string;
  content: Content;
}

export abstract class FileTab<Content> {
  readonly id: string;
  readonly run: Run;
  readonly path: Signal<string>;
  readonly content: Signal<Content>;
  protected readonly version: Signal<string>;
  private readonly saved: Signal<string>;
  readonly isDirty = computed(() => this.essence(this.content.value) !== this.saved.value);
  /** Set while the file on disk is not the one that the draft came from. */
  readonly diskChange = signal<"changed" | "deleted" | null>(null);
  private isSaving = false;

  protected abstract readonly extension: string;
  protected abstract readonly untitled: string;
  /** What of the content goes into the file. */
  protected abstract essence(content: Content): string;
  protected abstract read(): Promise<{ content: Content; version: string }>;
  protected abstract write(path: string, version: string, content: Content): Promise<Saved>;

  constructor(draft: Draft<Content>) {
    this.id = draft.id;
    this.run = new Run(draft.id);
    this.path = signal(draft.path);
    this.content = signal(draft.content);
    this.version = signal(draft.version);
    this.saved = signal(draft.saved);
  }

  get title() {
    return baseName(this.path.value) || this.untitled;
  }

  draft(): Draft<Content> {
    const { id, path, version, saved, content } = this;
    return { id, path: path.value, version: version.value, saved: saved.value, content: content.value };
  }

  /** Takes what another window made of the same tab. */
  adopt(draft: Draft<Content>) {
    batch(() => {
      this.path.value = draft.path;
      this.version.value = draft.version;
      this.saved.value = draft.saved;
      this.content.value = draft.content;
      this.diskChange.value = null;
    });
  }

  async load() {
    this.take(await this.read());
  }

  /** Follows the file if there is nothing to lose, and otherwise says that it has changed. */
  async lookAtDisk() {
    const { value: known } = this.version;
    if (!this.path.value || this.isSaving) return;
    const version = await call("file/version", { path: this.path.value });
    const file = version && version !== known ? await this.read().catch(() => null) : null;
    if (this.isSaving || known !== this.version.value) return;
    if (file && !this.hasUnsavedWork && !this.run.isRunning) return this.take(file);
    this.diskChange.value = version === known ? null : version ? "changed" : "deleted";
  }

  /** Whether it was saved. */
  async save() {
    const isOwnKind = extensionOf(this.path.value) === this.extension;
    return isOwnKind ? this.saveTo(this.path.value, this.version.value) : this.saveAs();
  }

  async saveAs(): Promise<boolean> {
    const proposal = `${withoutExtension(this.path.value || this.untitled)}.${this.extension}`;
    const path = await askPath("Save as", proposal, this.extension);
    return path !== null && this.saveTo(path, path === this.path.value ? this.version.value : "");
  }

  protected get hasUnsavedWork() {
    return this.isDirty.value;
  }

  protected replace(content: Content) {
    this.content.value = content;
  }

  private take({ content, version }: { content: Content; version: string }) {
    batch(() => {
      this.replace(content);
      this.settle(this.path.value, version, content);
    });
  }

  private async saveTo(path: string, version: string): Promise<boolean> {
    if (this.isSaving) return false;
    this.isSaving = true;
    const content = this.content.value;
    const answer = await this.write(path, version, content).finally(() => (this.isSaving = false));
    if (answer.isSaved) {
      this.settle(path, answer.version, content);
      filesChanged();
      notify(`Saved ${path}`);
      return true;
    }
    const choice = await choose(
      `${path} ${!version ? "exists already" : answer.version ? "has changed on disk" : "was deleted"}`,
      answer.version ? "Overwriting it loses what is in the file now." : "Saving makes the file again.",
      ["Save as…", answer.version ? "Overwrite" : "Save"],
    );
    return choice === "Save as…" ? this.saveAs() : choice !== null && this.saveTo(path, answer.version);
  }

  private settle(path: string, version: string, content: Content) {
    batch(() => {
      this.path.value = path;
      this.version.value = version;
      this.saved.value = this.essence(content);
      this.diskChange.value = null;
    });
  }
}
