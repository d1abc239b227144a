// The ETL page, on an SQLite database.
import { expect } from "@playwright/test";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SHOP, test } from "./studio";

test.beforeEach(({ studio }) => {
  studio.write(SHOP);
  studio.spl(["make-shop.spl"]);
});

test("a job is made by pointing, runs, and is the file that spl etl runs", async ({ user, page, studio }) => {
  await user.begin({});
  await user.button("New ETL job").click();
  await user.button("shop sqlite").click();
  await page.getByRole("checkbox", { name: "customers" }).click();
  await expect(page.getByLabel("Copy city")).toBeVisible();
  await user.button("btx").click();
  await page.getByRole("checkbox", { name: "orders" }).click();
  await page.getByLabel("Copy status").uncheck();
  await user.button("Key id").click();
  await user.button("Key customer").click();
  await user.button("Key id").click();
  await page.getByLabel("Filter").fill("status = 'paid'");
  await page.getByLabel("Folder for the files").fill("copies");
  await expect(page.getByRole("table", { name: "Generated script" })).toContainText(
    "where (status = 'paid')\").sortx('customer','id')",
  );
  await user.button("Save and run").click();
  await user.saveAs("nightly");
  await expect(page.getByRole("list", { name: "Progress" }).getByRole("listitem")).toHaveText([
    /customers.btx3 rows/,
    /orders.ctx75 rows/,
  ]);
  expect(studio.read("nightly.toml")).toContain(
    `[tables.orders]\ncolumns = ["id", "customer", "day", "fee"]\nwhere = "status = 'paid'"\nformat = "ctx"\nkeys = ["customer", "id"]\n`,
  );
  await page.getByRole("list", { name: "Progress" }).getByRole("button", { name: "orders.ctx" }).click();
  await expect(user.row(1)).toHaveText(["1", "3", "2031-01-04", "4.5"]);
  rmSync(join(studio.folder, "copies"), { recursive: true });
  expect(JSON.parse(studio.spl(["etl", "run", "--format", "json", "nightly.toml"]))).toMatchObject([
    { rows: 3 },
    { rows: 75 },
  ]);
});

test("a job written by hand keeps its comments, and a failure names its cause", async ({
  user,
  page,
  studio,
}) => {
  const job = (where: string) =>
    `# Nightly\nsource = "shop"\nfolder = "data"\n\n# The big one\n[tables.orders]\nwhere = "${where}" # Not "#1"\nformat = "ctx"\nkeys = ["id"]\n`;
  await user.begin({ "job.toml": job("fee > 0") });
  await page.getByLabel("Filter").fill("feee > 3");
  await user.button("Save and run").click();
  await expect(page.getByRole("alert")).toContainText("no such column: feee");
  expect(studio.read("job.toml")).toBe(job("feee > 3"));
  await page.getByLabel("Filter").fill("");
  await page.getByLabel("Later runs copy").selectOption("day");
  const progress = page.getByRole("list", { name: "Progress" });
  for (const outcome of [/100 rows/, /\d recent rows?/]) {
    await user.button("Save and run").click();
    await expect(progress).toContainText(outcome);
  }
});

test("a job from Windows keeps its line ends, its first comment and the lines of its filter", async ({
  user,
  page,
  studio,
}) => {
  await user.begin({
    "job.toml":
      '\uFEFF# Nightly\r\nsource = "shop"\r\n[tables.orders]\r\nwhere = """id > 90 -- Late\r\nand id < 9"""\r\n',
  });
  await page.getByLabel("Filter").press("Control+End");
  await user.type("5");
  await user.button("Save and run").click();
  await expect(page.getByRole("list", { name: "Progress" })).toContainText("4 rows");
  expect(studio.read("job.toml")).toMatch(/^\uFEFF# Nightly\r\nsource = "shop"\r\n(.*\r\n)+$/);
});

test("an SQLite file becomes a data source", async ({ user, page, studio }) => {
  rmSync(join(studio.folder, "spl.toml"));
  await user.begin({});
  await user.open("shop.db");
  await user.button("Add it as a data source").click();
  await user.button("Add").click();
  await expect(page.getByRole("checkbox", { name: "orders" })).toBeVisible();
  expect(studio.read("spl.toml")).toBe(SHOP["spl.toml"]);
});

test("a long copy shows its progress, and Stop leaves no file of it", async ({ user, page, studio }) => {
  const view =
    "create view endless as with recursive n(i) as (select 1 union all select i+1 from n) select i from n where i%100=0";
  studio.spl(["-e", `connect("shop").execute("${view}")`]);
  await user.begin({
    "job.toml": 'source = "shop"\n[tables.customers]\n[tables.endless]\n[tables.orders]\n',
  });
  await user.button("Save and run").click();
  const lines = page.getByRole("list", { name: "Progress" }).getByRole("listitem");
  await expect(lines).toHaveClass(["done", "running", "waiting"]);
  await expect(user.state).toContainText("rows read");
  await user.button("Stop").click();
  await expect(user.state).toContainText("Stopped");
  expect(readdirSync(studio.folder).filter((name) => name.endsWith(".ctx"))).toEqual(["customers.ctx"]);
});
