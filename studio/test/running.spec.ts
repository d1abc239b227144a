// Running and debugging.
import { expect } from "@playwright/test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "./studio";

const LOOP = "=0\nfor 3\t=twice(A2)\n\t>A1+=B2\n=A1*10\nreturn A4\nfunc twice(n)\t=n*2\n\treturn B6\n";

test("one cell runs on the values that are there, through edits and moves", async ({ user }) => {
  await user.begin({ "a.spl": "=rand()\n=A1+1\n=A2*0\n" });
  await user.runCell("Shift+Enter");
  await expect(user.cell("A1").locator(".glimpse")).toBeVisible();
  const random = Number(await user.cell("A1").locator(".glimpse").textContent());
  await expect(user.value).toContainText("A2 has not run");
  await user.press("ArrowUp", "Control+i");
  await expect(user.code("A3")).toHaveText("=A2+1");
  await user.click("A3");
  await user.runCell();
  await expect(user.value.locator("pre")).toHaveText(`${random + 1}`);
  await user.press("ArrowUp");
  await user.type("=5");
  await user.press("Control+Enter");
  await expect(user.value.locator("pre")).toHaveText("5");
  await user.press("ArrowDown");
  await expect(user.value).toContainText("This value is from before the latest change");
});

test("a cell that uses one that has not run gives a warning", async ({ user, page }) => {
  await user.begin({ "a.spl": "=1\n=A1\n" });
  await user.press("ArrowDown", "Control+Enter");
  await expect(page.getByRole("region", { name: "Messages" })).toContainText(
    "A2 uses A1, which has not run yet",
  );
});

test("running an if or a for takes in its block", async ({ user }) => {
  await user.begin({ "a.spl": "0\nif A1>0\t>A1=100\nelse\t>A1=1\nfor 4\t>A1+=A4\n>A1=-1\n" });
  for (const cell of ["A2", "A4"]) {
    await user.click(cell);
    await user.runCell();
    await expect(user.cell(cell).locator(".time")).toBeVisible();
  }
  await user.click("A1");
  await expect(user.value.locator("pre")).toHaveText("11");
});

test("a run to a cell pauses after it, and can go on", async ({ user, studio }) => {
  await user.begin({ "a.spl": '=1\n=A1+1\n>file("late.txt").write("x")\n' });
  await user.press("ArrowDown", "F4");
  await expect(user.state).toHaveText("Paused before A3");
  await expect(user.value.locator("pre")).toHaveText("2");
  expect(existsSync(join(studio.folder, "late.txt"))).toBe(false);
  await user.button("Continue").click();
  await expect(user.state).toContainText("Done");
  expect(studio.read("late.txt")).toBe("x");
});

test("breakpoints and steps go through loops and subroutines", async ({ user, page }) => {
  await user.begin({ "a.spl": LOOP });
  await user.click("B2");
  await user.press("Control+b");
  await expect(user.cell("B2")).toHaveClass(/breakpoint/);
  const step = async (key: string, place: string) => {
    await user.press(key);
    await expect(user.state).toHaveText(`Paused before ${place}`);
  };
  await step("F9", "B2, round 1 of A2");
  await step("F8", "B3, round 1 of A2");
  await step("F9", "B2, round 2 of A2");
  await step("F7", "B6");
  await expect(page.locator(".variable")).toHaveText("nint2");
  await step("F8", "B7");
  await user.click("B6");
  await expect(user.value.locator("pre")).toHaveText("4");
  await step("Shift+F8", "B3, round 2 of A2");
  await user.cell("B2").locator(".breakpoint-spot").click();
  await expect(user.cell("B2")).not.toHaveClass(/breakpoint/);
  await step("Shift+F8", "A4");
  await user.press("F9");
  await expect(user.value.locator("pre")).toHaveText("120");
});

test("in a pause a cell can be run, and an edit ends the pause", async ({ user }) => {
  await user.begin({ "a.spl": LOOP });
  await user.click("B3");
  await user.press("F4");
  await expect(user.state).toHaveText("Paused before A2, round 1 of A2");
  await user.runCell();
  await expect(user.cell("A1").locator(".glimpse")).toHaveText("4");
  await expect(user.state).toHaveText("Paused before A2, round 1 of A2");
  await user.click("A4");
  await user.type("=A1+0.5");
  await user.press("Control+Enter");
  await expect(user.value.locator("pre")).toHaveText("4.5");
  await expect(user.state).toContainText("Done");
});

test("a run that is refused does not pass the old pause off as the new script's", async ({
  user,
  page,
  studio,
}) => {
  await user.begin({ "a.spl": "=1\n=A1+1\n" });
  await user.press("F4");
  await expect(user.state).toHaveText("Paused before A2");
  studio.write({ "spl.toml": "broken" });
  await user.click("A2");
  await user.type("=A1+5");
  await user.press("F9");
  await expect(page.getByRole("alert")).toContainText("spl.toml");
  studio.write({ "spl.toml": "" });
  await user.press("F9");
  await expect(user.value.locator("pre")).toHaveText("6");
});

test("a breakpoint stops each thread of a fork", async ({ user }) => {
  await user.begin({ "a.spl": "fork [1,2]\t=A1*10\n=A1.sum()\n" });
  await user.press("ArrowRight", "Control+b");
  await expect(user.cell("B1")).toHaveClass(/breakpoint/);
  for (const thread of [1, 2]) {
    await user.press("F9");
    await expect(user.state).toHaveText(`Paused before B1, round ${thread} of A1`);
  }
  await user.press("F9");
  await expect(user.value.locator("pre")).toHaveText("30");
});

test("an endless loop shows its values, and can be paused and stopped", async ({ user, page }) => {
  await user.begin({ "a.spl": '=to(3)\n>output("started")\nfor\t=#A3\n' });
  await user.press("F9");
  await expect(user.state).toContainText("Running");
  await expect(user.row(3)).toHaveText(["3"]);
  await expect(page.getByRole("region", { name: "Messages" })).toContainText("started");
  await user.button("Pause").click();
  await expect(user.state).toContainText("Paused before");
  await user.button("Stop").click();
  await expect(user.state).toContainText("Stopped");
});

test("while one long cell runs, the page edits, other tabs run, and Stop ends it", async ({ user }) => {
  await user.begin({ "long.spl": "=to(3)\tfor 5\n=sleep(600000)\n", "short.spl": "=6*7\n" });
  await user.press("ArrowDown", "F9");
  await expect(user.state).toContainText("Running A2");
  await user.click("A1");
  await expect(user.value).toContainText("[1, 2, 3]");
  await expect(user.cell("B1").locator(".time")).toContainText("5×");
  await user.click("A3");
  await user.type("=1+1\n");
  await expect(user.code("A3")).toHaveText("=1+1");
  await user.open("short.spl");
  await user.press("F9");
  await expect(user.value.locator("pre")).toHaveText("42");
  await user.open("long.spl");
  await user.press("Shift+F9");
  await expect(user.state).toContainText("Stopped");
  await user.click("A3");
  await user.press("Control+Enter");
  await expect(user.value.locator("pre")).toHaveText("2");
});

test("the command ends on Ctrl-C while scripts run or are paused", async ({ user, studio }) => {
  await user.begin({ "long.spl": "=sleep(600000)\n", "paused.spl": '=file("new.ctx").create(#k)\n=1\n' });
  await user.press("F9");
  await expect(user.state).toContainText("Running A1");
  await user.open("paused.spl");
  await user.press("F4");
  await expect(user.state).toHaveText("Paused before A2");
  await studio.stop();
  expect(existsSync(join(studio.folder, "new.ctx"))).toBe(false);
});

test("an error in a block is marked there until that cell is changed", async ({ user }) => {
  await user.begin({ "a.spl": "for 2\t=A1\n" });
  await user.press("F9");
  await expect(user.state).toContainText("Done");
  await user.type("=[1](A1)");
  await user.click("A1");
  await user.press("Control+Enter");
  await expect(user.cell("B1")).toHaveClass(/faulty/);
  await expect(user.value.getByRole("alert")).toBeVisible();
  await user.type("=A1\n");
  await expect(user.cell("B1")).not.toHaveClass(/faulty/);
});
