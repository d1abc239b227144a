// The rows of a value that have been fetched. One request is out at a time, always for what is in sight now.
import { call, type RowsPage, type ValueAddress, type ValueCell } from "../api";
import { clamp, range } from "../format";

export const FIRST_ROWS = 100;
const MOST_PAGES = 60;
const CELLS_ON_PAGE = 5000;

export class RowCache {
  /** For each column, the most characters that any fetched row has had. */
  readonly longest: number[];
  private readonly pages = new Map<number, ValueCell[][]>();
  private readonly pageRows: number;
  private wanted: number[] = [];
  private isFetching = false;

  constructor(
    private readonly address: ValueAddress,
    private readonly head: RowsPage,
    private readonly onRows: () => void,
  ) {
    this.pageRows = clamp(Math.floor(CELLS_ON_PAGE / head.columns.length), 1, FIRST_ROWS);
    this.longest = head.columns.map(() => 0);
    this.keep(0, head.rows);
  }

  row(index: number) {
    return this.pages.get(Math.floor(index / this.pageRows))?.[index % this.pageRows];
  }

  /** The pages on either side follow, ready for scrolling. */
  want(first: number, end: number) {
    const [low, high] = [Math.floor(first / this.pageRows), Math.floor(end / this.pageRows)];
    this.wanted = [...range(low, high + 2), low - 1].filter(
      (page) => page >= 0 && page * this.pageRows < this.head.size,
    );
    if (!this.isFetching) void this.fetchWanted();
  }

  private keep(page: number, rows: ValueCell[][]) {
    this.pages.set(page, rows);
    for (const row of rows)
      row.forEach(
        ([, text], column) => (this.longest[column] = Math.max(this.longest[column]!, text.length)),
      );
  }

  private async fetchWanted() {
    const next = () => this.wanted.find((page) => !this.pages.has(page));
    this.isFetching = true;
    try {
      for (let page = next(); page !== undefined; page = next()) {
        const answer = await call("value/show", {
          ...this.address,
          first: page * this.pageRows,
          count: this.pageRows,
        });
        if (!answer || !("rows" in answer)) return; // The engine is busy, or the value has changed.
        this.keep(page, answer.rows);
        const oldest = [...this.pages.keys()].find((one) => !this.wanted.includes(one));
        if (this.pages.size > MOST_PAGES) this.pages.delete(oldest!);
        this.onRows();
      }
    } finally {
      this.isFetching = false;
    }
  }
}
