// A workbench in a folder of the test's own, and the ways in which a user works its page.
import { test as base, expect, type Page } from "@playwright/test";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

const SPL = process.env.SPL ?? resolve(import.meta.dirname, "../../build/release/bin/spl");

export class Studio {
  /** It holds the workbench's folder, and what is to be out of its reach. */
  readonly outside = mkdtempSync(join(tmpdir(), "studio-"));
  readonly folder = join(this.outside, "work");
  address = "";
  private server?: ChildProcess;
  private complaints = "";

  constructor() {
    mkdirSync(this.folder);
  }

  write(files: Record<string, string | Uint8Array>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), content);
    }
  }

  read(name: string) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** Runs the command in the folder. */
  spl(words: string[], input = "") {
    return execFileSync(SPL, words, {
      cwd: this.folder,
      env: this.environment(),
      input,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  async start(words = ["--no-browser", "--port", "0"], variables: Record<string, string> = {}) {
    const server = spawn(SPL, ["studio", ...words, this.folder], {
      env: { ...this.environment(), ...variables },
    });
    this.server = server;
    server.stderr.on("data", (text) => (this.complaints += String(text)));
    for await (const line of createInterface(server.stdout)) return (this.address = line);
    throw new Error(`spl studio did not start: ${this.complaints}`);
  }

  /** It must end by the signal, and so not have crashed, with nothing to say. */
  async stop() {
    const { server } = this;
    if (!server) return;
    this.server = undefined;
    if (server.exitCode === null && server.signalCode === null) {
      server.kill("SIGINT");
      await once(server, "close");
    }
    expect([server.signalCode, this.complaints]).toEqual(["SIGINT", ""]);
  }

  private environment() {
    return { ...process.env, HOME: this.outside, SPL_CONFIG: "" };
  }
}

export class User {
  constructor(
    readonly page: Page,
    private readonly studio: Studio,
  ) {}

  get value() {
    return this.page.locator(".value-pane");
  }
  get state() {
    return this.page.getByRole("status", { name: "Run" });
  }

  /** Writes the files, starts the workbench, and opens the first of them. */
  async begin(files: Record<string, string | Uint8Array>) {
    this.studio.write(files);
    await this.page.goto(await this.studio.start());
    const [first] = Object.keys(files);
    if (first) await this.open(first);
  }

  async open(name: string) {
    await this.page
      .getByRole("navigation", { name: "Sidebar" })
      .getByRole("button", { name, exact: true })
      .click();
    await expect(this.page.getByRole("tab", { name, selected: true })).toBeVisible();
  }

  cell(name: string) {
    return this.page.locator(`#cell-${name}`);
  }
  code(name: string) {
    return this.cell(name).locator("> code");
  }
  button(name: string) {
    return this.page.getByRole("button", { name, exact: true });
  }
  /** The cells of a row of the value, counted from 1. */
  row(number: number) {
    return this.value.locator(`[aria-rowindex="${number}"]`).getByRole("cell");
  }

  /** Clear of the breakpoint's spot. */
  click(name: string) {
    return this.cell(name).click({ position: { x: 30, y: 12 } });
  }
  async press(...keys: string[]) {
    for (const key of keys) await this.page.keyboard.press(key);
  }
  async type(text: string) {
    for (const piece of text.split(/(\t)/))
      await (piece === "\t" ? this.press("Tab") : this.page.keyboard.type(piece));
  }

  /** Runs the cell, and waits for the end. Its value may show sooner, when the keys for a run are still off. */
  async runCell(key = "Control+Enter") {
    const answered = this.page.waitForResponse("**/api/run/start");
    await this.press(key);
    await (await answered).finished();
    await expect(this.state).toContainText(/Done|Paused/);
  }
  /** A cursor's rows come unasked only if the machine is quick enough. */
  async peekIfNeeded() {
    const peek = this.button("Peek at its rows");
    await expect(this.row(1).or(peek).first()).toBeVisible();
    if (await peek.isVisible()) await peek.click();
  }

  async saveAs(name: string) {
    await this.page.getByRole("dialog").getByRole("textbox").fill(name);
    await this.press("Enter");
  }
  async expectSaved(name: string) {
    await expect(this.button(`Close ${name}`)).toBeVisible();
    await expect(this.page.getByText(`Saved ${name}`)).toBeVisible();
  }
}

export const test = base.extend<{ studio: Studio; user: User }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  studio: async ({}, use) => {
    const studio = new Studio();
    await use(studio);
    await studio.stop().finally(() => rmSync(studio.outside, { recursive: true }));
  },
  // Every test also shows that the page keeps to its content security policy, and throws nothing.
  user: async ({ page, studio }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    await use(new User(page, studio));
    expect(faults).toEqual([]);
  },
});

export const SHOP = {
  "spl.toml": '[sources.shop]\nurl = "sqlite:shop.db"\n',
  "make-shop.spl": [
    '=connect("shop")',
    '>A1.execute("create table customers(id integer primary key, name text, city text)")',
    '>A1.execute("create table orders(id integer primary key, customer integer, day date, fee real, status text)")',
    '>A1.update(3.new(~:id,"c"/~:name,"Oslo":city),customers)',
    '>A1.update(100.new(~:id,~%3+1:customer,elapse(date(2031,1,1),~):day,~*1.5:fee,if(~%4==0,"draft","paid"):status),orders)',
  ].join("\n"),
};
