// An ETL job on the page. It is saved as the file that `spl etl run` takes.
import { signal } from "@preact/signals";
import { call, type EtlJob, type EtlTable, type SourceTable } from "../api";
import { FileTab, type Draft } from "./file-tab";
import { filesChanged } from "./files";

export class EtlTab extends FileTab<EtlJob> {
  readonly kind = "etl";
  protected readonly extension = "toml";
  protected readonly untitled = "job.toml";

  /** The position in the job of the table whose settings are shown. */
  readonly current = signal(0);
  /** The job that the run's status is about. */
  readonly started = signal<EtlJob | null>(null);

  constructor(draft: Draft<EtlJob>) {
    super(draft);
    this.run.onHalt = filesChanged;
  }

  static blank(id: string, path = "") {
    const content = { source: "", folder: "data", tables: [] };
    return new EtlTab({ id, path, version: "", saved: JSON.stringify(content), content });
  }

  get job() {
    return this.content.value;
  }
  /** The configuration and the job's folder count from here. */
  get home() {
    return this.path.value || this.untitled;
  }

  update(change: Partial<EtlJob>) {
    this.content.value = { ...this.job, ...change };
  }

  updateTable(index: number, change: Partial<EtlTable>) {
    const table = { ...this.job.tables[index]!, ...change };
    if (table.format === "btx" || table.keys.length === 0) table.watermark = "";
    this.update({ tables: this.job.tables.with(index, table) });
  }

  describe(table: string): Promise<SourceTable> {
    return call("etl/table", { path: this.home, source: this.job.source, table });
  }

  /** Whole, with its primary key. */
  async addTable(from: string) {
    const { source } = this.job;
    const { key } = await this.describe(from);
    if (source !== this.job.source || this.job.tables.some((table) => table.from === from)) return;
    const name = from.replace(/[/\\]/g, "_");
    const table: EtlTable = {
      name,
      from,
      columns: [],
      where: "",
      format: "ctx",
      keys: key,
      watermark: "",
      overlap: 0,
      decimals: "exact",
    };
    this.update({ tables: [...this.job.tables, table] });
    this.current.value = this.job.tables.length - 1;
  }

  removeTable(index: number) {
    this.update({ tables: this.job.tables.toSpliced(index, 1) });
    if (this.current.value >= index) this.current.value = Math.max(this.current.value - 1, 0);
  }

  async start(reloads: boolean) {
    if ((this.isDirty.value || !this.path.value) && !(await this.save())) return;
    const answer = call("etl/run", {
      tab: this.id,
      path: this.path.value,
      version: this.version.value,
      reloads,
    });
    const job = this.job;
    await this.run.follow(answer.then((status) => ((this.started.value = job), status)));
  }

  protected essence(job: EtlJob) {
    return JSON.stringify(job);
  }

  protected async read() {
    const { job, version } = await call("etl/open", { path: this.path.value });
    return { content: job, version };
  }

  protected write(path: string, version: string, job: EtlJob) {
    return call("etl/save", { path, version, job });
  }
}
