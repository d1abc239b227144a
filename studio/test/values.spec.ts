// Looking at values and files.
import { expect } from "@playwright/test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "./studio";

const ORDERS = "id,city,fee\n1,Oslo,5\n2,Rome,7\n3,Oslo,9\n";

test("ten million rows scroll by wheel, bar and key", async ({ user, page }) => {
  await user.begin({ "a.spl": "=10000000.new(~:id,~%7:rest)\n" });
  await user.press("F9");
  await expect(user.value).toContainText("10,000,000 rows");
  await page.getByLabel("Go to row").fill("7,654,321");
  await user.press("Enter");
  await expect(user.row(7_654_321)).toHaveText(["7654321", `${7_654_321 % 7}`]);
  // Ten rows' worth of the wheel goes ten rows, and not the hundreds that the bar would.
  const table = user.value.locator(".value-table");
  await table.hover();
  await page.mouse.wheel(0, 260);
  await expect(user.value.getByRole("rowheader").first()).toHaveText("7,654,331");
  await table.press("End");
  await expect(user.row(10_000_000)).toHaveText(["10000000", "3"]);
  await expect(user.row(10_000_000).first()).toBeInViewport({ ratio: 0.9 });
  await table.evaluate((element) => (element.scrollTop = element.scrollHeight / 2));
  await expect(user.value.getByRole("rowheader").first()).toHaveText(/^(4,99|5,00)\d,\d{3}$/);
  await table.press("Home");
  await expect(user.row(1)).toHaveText(["1", "1"]);
});

test("groups and referenced records open, even in a circle", async ({ user }) => {
  await user.begin({
    "a.spl":
      '=[{id:1,name:"Ann",boss:1},{id:2,name:"Bo",boss:1}].keys(id)\n>A1.switch(boss,A1)\n=A1.group(boss)\n',
  });
  await user.press("F9");
  await user.row(1).getByRole("button", { name: "2 rows" }).click();
  await expect(user.row(2)).toHaveText(["2", "Bo", /name: Ann/]);
  await user.row(2).getByRole("button").click();
  await expect(user.row(2)).toHaveText(["name", "Ann"]);
  await user.row(3).getByRole("button").click();
  await expect(user.value.getByRole("navigation").getByRole("button")).toHaveText([
    "A3",
    "1",
    "2 · boss",
    "boss",
  ]);
  await user.value.getByRole("button", { name: "A3" }).click();
  await expect(user.row(1)).toHaveText(["2 rows"]);
});

test("a cursor shows its rows, and a later read is as if it had not", async ({ user }) => {
  await user.begin({ "a.spl": ">k=0\n=to(20000).cursor().new(~:n,k:seen)\n>k=1\n=A2.total(sum(seen))\n" });
  await user.press("ArrowDown", "F4");
  await user.button("Peek at its rows").click();
  await expect(user.row(1)).toHaveText(["1", "0"]);
  await user.button("More").click();
  await expect(user.value).toContainText("The next 10,000 rows");
  await user.button("Continue").click();
  await expect(user.value.locator("pre")).toHaveText("20000");
  await user.click("A2");
  await expect(user.value).toContainText("This cursor was used up by cell A4");
});

test("a cursor that has been read from keeps the rows that are peeked at", async ({ user }) => {
  await user.begin({ "a.spl": "=to(100).cursor()\n>A1.skip(10)\n=A1.skip()\n" });
  await user.runCell();
  await user.peekIfNeeded();
  await expect(user.row(1)).toHaveText(["1"]);
  await user.click("A2");
  await user.runCell();
  await expect(user.cell("A2").locator(".time")).toBeVisible();
  await user.click("A1");
  await user.button("Peek at its rows").click();
  await expect(user.row(1)).toHaveText(["11"]);
  await user.click("A3");
  await user.press("Control+Enter");
  await expect(user.value.locator("pre")).toHaveText("90");
});

test("a slow cursor waits to be asked, and its peek can be stopped", async ({ user }) => {
  await user.begin({ "a.spl": "=to(1000000).cursor().select(to(100000+~).sum(~%7)<0)\n=1\n" });
  await user.press("F9");
  await expect(user.value.locator("pre")).toHaveText("1");
  await user.click("A1");
  await user.button("Peek at its rows").click();
  // A stop that overtakes the peek has nothing to stop.
  await expect(async () => {
    if (await user.button("Stop reading").isVisible())
      await user.button("Stop reading").dispatchEvent("click", {}, { timeout: 1000 });
    await expect(user.value.getByRole("alert")).toHaveText("stopped", { timeout: 1000 });
  }).toPass();
  await user.click("A2");
  await expect(user.value.locator("pre")).toHaveText("1");
});

test("a value that is asked for during another's peek shows when that ends", async ({ user, studio }) => {
  await user.begin({
    "a.spl": '=to(1).cursor().(nap())\n=7\nfunc nap()\t>file("begun").write(1),sleep(600000)\n',
  });
  await user.press("F9");
  await expect(user.value.locator("pre")).toHaveText("7");
  await user.click("A1");
  await user.button("Peek at its rows").click();
  await expect.poll(() => existsSync(join(studio.folder, "begun"))).toBe(true);
  await user.click("A2");
  await user.button("Stop reading").click();
  await expect(user.value.locator("pre")).toHaveText("7");
});

test("a peek does not pause in the cursor's subroutine, and is not repeated in the next run", async ({
  user,
}) => {
  await user.begin({
    "a.spl": ">env(k,0)\n=to(3).cursor().new(f(~):n)\n>env(k,1)\n=A2.total(sum(n))\nfunc f(n)\treturn n*k\n",
  });
  const runToCursor = async () => {
    await user.click("A2");
    await user.runCell("F4");
    await expect(user.state).toHaveText("Paused before A3");
  };
  await runToCursor();
  await user.button("Peek at its rows").click();
  await expect(user.row(3)).toHaveText(["0"]);
  await expect(user.state).toHaveText("Paused before A3");
  await user.button("Stop").click();
  await expect(user.state).toContainText("Stopped");
  await runToCursor();
  await expect(user.button("Peek at its rows")).toBeVisible();
  await user.button("Continue").click();
  await expect(user.value.locator("pre")).toHaveText("6");
});

test("a table is drawn as bars, a line and points", async ({ user }) => {
  await user.begin({ "a.spl": "=20.new(~:x,~*~:y)\n" });
  await user.press("F9");
  await user.button("Chart").click();
  const drawings = new Set<string>();
  for (const kind of ["Bar", "Line", "Scatter"]) {
    await user.button(kind).click();
    const canvas = user.value.getByRole("img", { name: `${kind.toLowerCase()} chart of y by x` });
    const draw = () => canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
    await expect
      .poll(async () => ((text) => text.length > 10_000 && !drawings.has(text))(await draw()))
      .toBe(true);
    drawings.add(await draw());
  }
});

test("a table is exported in each format, and over a file only on request", async ({
  user,
  page,
  studio,
}) => {
  await user.begin({ "a.spl": '=T("orders.csv").select(fee>5)\n', "orders.csv": ORDERS });
  await user.press("F9");
  const exportAs = async (name: string, format: string) => {
    await user.value.getByRole("button", { name: "Export" }).click();
    await page.getByLabel("Format").selectOption(format);
    await user.saveAs(name);
  };
  for (const format of ["csv", "xlsx", "parquet"]) {
    await exportAs("out", format);
    await expect(page.getByText(`Wrote out.${format}`)).toBeVisible();
    expect(studio.spl(["--format", "csv", "-e", `T("out.${format}")`])).toMatch(
      /^id,city,fee\s+2,Rome,7\s+3,Oslo,9\s+$/,
    );
  }
  await exportAs("orders", "csv");
  await expect(page.getByRole("dialog")).toContainText("orders.csv exists already");
  await user.press("Escape");
  expect(studio.read("orders.csv")).toBe(ORDERS);
});

for (const [what, code, marks, written] of [
  [
    "formulas marked",
    `=[{'=h':"=1+1",n:-2,t:"@a"},{'=h':"",n:null,t:"a-b"}]`,
    true,
    `'=h,n,t\n'=1+1,-2,'@a\n"",,a-b\n`,
  ],
  ["text as it is", '=[{t:"=1+1",n:9007199254740993}]', false, "t,n\n=1+1,9007199254740993\n"],
  ["a heading over a cursor's members", "=to(2).cursor()", false, "Member\n1\n2\n"],
  ["a record as a row", '={a:1,b:"+x"}', true, "a,b\n1,'+x\n"],
] as const) {
  test(`a CSV export has ${what}`, async ({ user, page, studio }) => {
    await user.begin({ "a.spl": code });
    await user.runCell();
    await user.value.getByRole("button", { name: "Export" }).click();
    await page.getByLabel("for a formula").setChecked(marks);
    await user.saveAs("out");
    await expect.poll(() => existsSync(join(studio.folder, "out.csv"))).toBe(true);
    expect(studio.read("out.csv")).toBe(written);
  });
}

test("an export that would drop a field is refused", async ({ user, page }) => {
  await user.begin({ "a.spl": "=[{a:1},{a:2,b:3}]" });
  await user.runCell();
  await user.value.getByRole("button", { name: "Export" }).click();
  await user.saveAs("out");
  await expect(page.getByRole("alert")).toContainText("row 2 has fields that the first lacks");
});

test("files have previews, and a ctx shows its keys, attached tables and sizes", async ({
  user,
  page,
  studio,
}) => {
  studio.spl(
    ["-"],
    '=file("t.ctx").create(#k,label)\n=A1.attach(item,#n)\n>A1.append([{k:1,label:"one"}]),A2.append([{k:1,n:7},{k:1,n:8}])',
  );
  await user.begin({ "orders.csv": ORDERS, "notes.md": "# Notes", "old/broken.parquet": "no table" });
  await expect(user.row(2)).toHaveText(["2", "Rome", "7"]);
  await user.open("notes.md");
  await expect(user.value.locator("pre")).toHaveText("# Notes");
  await user.button("old").click();
  await user.open("broken.parquet");
  await expect(user.value.locator(".note")).toContainText("broken.parquet");
  await user.open("t.ctx");
  await expect(user.row(1)).toHaveText(["1", "one"]);
  const storage = page.getByRole("complementary", { name: "Storage" });
  await expect(storage).toContainText(/Main table1 rowKey: k.*label\s*\d+ B.*itemattached2 rows/);
  await storage.getByRole("button", { name: /item/ }).click();
  await expect(user.row(2)).toHaveText(["1", "8"]);
});
