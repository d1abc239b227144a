// Writing, rearranging and saving scripts.
import { expect } from "@playwright/test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fromClipboard, toClipboard } from "../src/grid/clipboard";
import { test, User } from "./studio";

test("a script is typed, run, saved, and then runs on the command line", async ({ user, studio }) => {
  await user.begin({});
  await user.button("New script").click();
  await user.type('=to(4).new(~:n,"é\\\\"/~:s)\n=A1.sum(n)\nfor 2\t>A2+=A3');
  await user.press("F9");
  await expect(user.state).toContainText("Done");
  await expect(user.value.locator("pre")).toHaveText("13");
  await expect(user.cell("B3").locator(".time")).toHaveText(/^2× .*s$/);
  await user.press("Control+s");
  await user.saveAs("sum");
  await user.expectSaved("sum.spl");
  expect(studio.read("sum.spl")).toBe('=to(4).new(~:n,"é\\\\"/~:s)\n=A1.sum(n)\nfor 2\t>A2+=A3\n');
  expect(studio.spl(["sum.spl"])).toBe("13\n");
});

test("rows and columns are inserted, moved and deleted, with references renumbered", async ({
  user,
  studio,
}) => {
  await user.begin({ "a.spl": '1\n2\n=A1+A2+len("A1")\n' });
  await user.press("ArrowDown", "Control+i");
  await user.type("/note\n");
  await expect(user.code("A4")).toHaveText('=A1+A3+len("A1")');
  await expect(user.code("A2")).toHaveText("/note");
  await user.press("Alt+ArrowUp", "Alt+ArrowUp");
  await expect(user.code("A4")).toHaveText('=A2+A1+len("A1")');
  await user.press("Control+Delete");
  await expect(user.page.getByRole("alert")).toContainText(
    "A1 cannot be deleted, as it is still referred to",
  );
  await user.press("Alt+i");
  await expect(user.code("B4")).toHaveText('=B2+B1+len("A1")');
  await user.press("Control+z", "Control+z", "Control+y", "Control+s");
  await user.expectSaved("a.spl");
  expect(studio.read("a.spl")).toBe('2\n1\n/note\n=A2+A1+len("A1")\n');
});

test("a range is copied, cut and pasted", async ({ user }) => {
  await user.begin({ "a.spl": '1\t"a"\n3\t=4\n' });
  await user.press("Shift+ArrowDown", "Shift+ArrowRight", "Control+x");
  await expect(user.cell("B2")).toHaveText("");
  expect(await user.page.evaluate(() => navigator.clipboard.readText())).toBe('1\t"a"\n3\t=4');
  await user.click("B3");
  await user.press("Control+v");
  await expect(user.code("C3")).toHaveText('"a"');
  await expect(user.code("C4")).toHaveText("=4");
  await user.press("Control+z", "Control+z");
  await expect(user.code("B2")).toHaveText("=4");
});

test("a long script is searched beyond the rows in sight", async ({ user, page }) => {
  await user.begin({ "a.spl": `=1\n${"/filler\n".repeat(3000)}\t=needle\n/Needle\n` });
  await user.press("Control+f");
  await user.type("needle");
  await expect(user.cell("B3002")).toBeInViewport();
  await user.press("Enter");
  await expect(page.getByRole("search")).toContainText("2 of 2");
  await user.press("Escape", "Delete");
  await expect(user.cell("A3003")).toHaveText("");
});

test("the clipboard carries line ends and quotes, and drops a table's headings", () => {
  const block = [
    ['="a\tb"', '"x"'],
    ["two\nlines", ""],
  ];
  expect(fromClipboard(toClipboard(block))).toEqual(block);
  expect(fromClipboard("\tA\tB\r\n1\tfor 3\t=A1\r\n2\t=1\r\n")).toEqual([
    ["for 3", "=A1"],
    ["=1", ""],
  ]);
});

test("functions, options and fields are completed, and explained on hover", async ({ user, page }) => {
  await user.begin({ "a.spl": "=3.new(~:amount,~:'unit price')\n" });
  await user.press("F9");
  await expect(user.state).toContainText("Done");
  await user.click("A2");
  const offers = page.getByRole("option");
  await user.type("=A1.sele");
  await expect(offers.first()).toContainText("A.select(");
  await user.press("Tab");
  await user.type("@");
  await expect(offers.filter({ hasText: /^1/ })).toContainText(/first/i);
  await user.type("1(uni");
  await expect(offers.first()).toContainText("unit pricefield of A1");
  await user.press("ArrowDown", "Enter");
  await user.type(">1)\n");
  await expect(user.code("A2")).toHaveText("=A1.select@1('unit price'>1)");
  await user.cell("A2").locator(".t-function").hover();
  await expect(page.getByRole("tooltip")).toContainText("A.select(");
});

test("mistakes are marked at their place, before a run and in one", async ({ user }) => {
  await user.begin({ "a.spl": '=["é"].lenn()\n' });
  await expect(user.cell("A1").locator(".t-fault")).toHaveText("lenn");
  await user.type('=2.new(~:amount)\n=A1.select("é"!="" && amuont>1)\n');
  await user.press("F9");
  await expect(user.cell("A2").locator(".t-fault")).toHaveText("amuont");
  await expect(user.value).toContainText("Did you mean amount?");
});

test("parameters are declared, given values, and saved with their defaults", async ({
  user,
  page,
  studio,
}) => {
  await user.begin({ "a.spl": "#n=2\n=n*k\n" });
  await user.button("Parameters").click();
  await user.button("Add").click();
  await page.getByLabel("Name 2").fill("k");
  await page.getByLabel("Default 2").fill("10");
  await user.button("Apply").click();
  await page.getByRole("group", { name: "Parameters" }).getByLabel("n").fill("7");
  await user.press("Enter");
  await expect(user.value.locator("pre")).toHaveText("70");
  await user.press("Control+s");
  await user.expectSaved("a.spl");
  expect(studio.read("a.spl")).toBe("#n=2\n#k=10\n=n*k\n");
});

for (const [form, before, after] of [
  ["CRLF and padding", "\uFEFF#n\r\n1\t\t\r\n=A1\t\t/c\r\n", "\uFEFF#n\r\n2\r\n=A1\t\t/c\r\n"],
  ["a header and escapes", '#\tA\n1\t1\n2\t=[1,\\\n\t\\"a\\"]\n', '#\tA\n1\t2\n2\t=[1,\\\n\t\\"a\\"]\n'],
] as const) {
  test(`saving changes only the edited line of a file with ${form}`, async ({ user, studio }) => {
    await user.begin({ "a.spl": before });
    await user.type("2");
    await user.press("Control+s");
    await user.expectSaved("a.spl");
    expect(studio.read("a.spl")).toBe(after);
  });
}

test("a cell with a line end gives its file a header line", async ({ user, studio }) => {
  await user.begin({ "a.spl": "=7\\2\n" });
  await user.click("A2");
  await user.type("=A1+");
  await user.press("Alt+Enter", "1", "Control+s");
  await user.expectSaved("a.spl");
  expect(studio.read("a.spl")).toBe("#\tA\n1\t=7\\\\2\n2\t=A1+\\n1\n");
  expect(studio.spl(["a.spl"])).toBe("4\n");
});

test("a .splx opens, and is saved as a .spl beside it", async ({ user, studio }) => {
  const number = (value: number, bytes: number) =>
    Buffer.from(value.toString(16).padStart(bytes * 2, "0"), "hex");
  const record = (...parts: Buffer[]) => Buffer.concat([number(Buffer.concat(parts).length, 4), ...parts]);
  const splx = Buffer.concat([
    Buffer.from("RQQR\x01\x01"),
    record(),
    record(
      number(1, 4),
      number(1, 4),
      record(),
      record(),
      record(number(0, 8), record(Buffer.from("=6*7")), record()),
      record(),
    ),
  ]);
  await user.begin({ "old.splx": splx });
  await expect(user.code("A1")).toHaveText("=6*7");
  await user.press("Control+s", "Enter");
  await user.expectSaved("old.spl");
  expect(studio.spl(["old.spl"])).toBe("42\n");
  expect(readFileSync(join(studio.folder, "old.splx"))).toEqual(splx);
});

test("unsaved work and its values survive a reload, and the work a restart", async ({
  user,
  page,
  studio,
}) => {
  await user.begin({ "a.spl": "=1\n" });
  await user.type("=41+1");
  await user.press("Control+Enter");
  await expect(user.value.locator("pre")).toHaveText("42");
  await user.press("ArrowDown");
  await user.type("=half typed");
  await page.reload();
  await expect(user.code("A2")).toHaveText("=half typed");
  await expect(user.value.locator("pre")).toHaveText("42");
  await studio.stop();
  await page.goto(await studio.start(["--no-browser", "--port", new URL(page.url()).port]));
  await expect(user.value).toContainText("A1 has not run");
  await expect(user.code("A1")).toHaveText("=41+1");
  expect(studio.read("a.spl")).toBe("=1\n");
});

test("a file that changed on disk is overwritten only on request", async ({ user, page, studio }) => {
  await user.begin({ "a.spl": "=1\n", "b.spl": "=0\n" });
  const comeBack = () => page.evaluate(() => dispatchEvent(new Event("focus")));
  studio.write({ "a.spl": "=2\n" });
  await comeBack();
  await expect(user.code("A1")).toHaveText("=2");
  await user.type("=3\n");
  studio.write({ "a.spl": "=4\n" });
  await user.press("Control+s");
  await expect(page.getByRole("dialog")).toContainText("a.spl has changed on disk");
  await user.button("Save as…").click();
  await user.saveAs("b.spl");
  await expect(page.getByRole("dialog")).toContainText("b.spl exists already");
  await user.press("Escape");
  expect([studio.read("a.spl"), studio.read("b.spl")]).toEqual(["=4\n", "=0\n"]);
  await user.press("Control+s");
  await user.button("Overwrite").click();
  await user.expectSaved("a.spl");
  expect(studio.read("a.spl")).toBe("=3\n");
  rmSync(join(studio.folder, "a.spl"));
  await comeBack();
  await expect(page.getByText("a.spl was deleted since you opened it")).toBeVisible();
  expect(existsSync(join(studio.folder, "a.spl"))).toBe(false);
});

test("a file is not loaded again under a cell that is being typed", async ({ user, page, studio }) => {
  await user.begin({ "a.spl": "=1\n" });
  await user.type("=5");
  studio.write({ "a.spl": "/theirs\n=1\n" });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(page.getByText("a.spl has changed on disk since")).toBeVisible();
  await user.press("Control+s");
  await expect(page.getByRole("dialog")).toContainText("a.spl has changed on disk");
});

test("a file that has become unreadable is said to have changed", async ({ user, page, studio }) => {
  await user.begin({ "a.spl": "=1\n" });
  studio.write({ "a.spl": Buffer.from('="caf\xE9"', "latin1") });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(page.getByText("a.spl has changed on disk since")).toBeVisible();
});

test("a comment that is made before a move has ended goes on the moved cell", async ({ user, page }) => {
  await user.begin({ "a.spl": "=1\n=2\n" });
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/script/rearrange", (route) => held.then(() => route.continue()));
  await user.press("Alt+ArrowDown", "Control+/");
  release();
  await expect(user.code("A2")).toHaveText("/=1");
  await expect(user.code("A1")).toHaveText("=2");
});

test("what is being typed follows its cell when another window moves that", async ({
  user,
  page,
  studio,
}) => {
  await user.begin({ "a.spl": "=1\n=2\n" });
  const other = new User(await page.context().newPage(), studio);
  await other.page.goto(studio.address);
  await user.type("=5");
  await other.click("A1");
  await other.press("Alt+ArrowDown");
  await expect(user.code("A1")).toHaveText("=2");
  await user.press("Control+s");
  await user.expectSaved("a.spl");
  expect(studio.read("a.spl")).toBe("=2\n=5\n");
});

test("two windows show one draft", async ({ user, page, studio }) => {
  await user.begin({ "a.spl": "=1\n" });
  const other = new User(await page.context().newPage(), studio);
  await other.page.goto(studio.address);
  await other.click("A2");
  await other.type("=2\n");
  await expect(user.code("A2")).toHaveText("=2");
  await user.click("A3");
  await user.type("=3\n");
  await expect(other.code("A3")).toHaveText("=3");
  await other.press("Control+s");
  await expect(user.button("Close a.spl")).toBeVisible();
  expect(studio.read("a.spl")).toBe("=1\n=2\n=3\n");
});

test("closing a tab with unsaved work asks first", async ({ user, page, studio }) => {
  await user.begin({ "a.spl": "=1\n" });
  await user.type("=2\n");
  const close = user.button("Close a.spl, which is not saved");
  await close.click();
  await user.button("Cancel").click();
  await close.click();
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("tab")).toHaveCount(0);
  expect(studio.read("a.spl")).toBe("=2\n");
});
