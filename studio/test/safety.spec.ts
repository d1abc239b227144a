// The server's guards, tried on the test's own server.
import { expect } from "@playwright/test";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { request, type IncomingHttpHeaders } from "node:http";
import { join } from "node:path";
import { test, type Studio } from "./studio";

const SCRIPT = { parameters: [], cells: [['>file("ran.txt").write("x")']] };
const tokenOf = (studio: Studio) => new URL(studio.address).hash.replace("#token=", "");

/** With a body, it is a call that has the token unless `headers` says otherwise. */
function send(studio: Studio, path: string, body?: unknown, headers: Record<string, string> = {}) {
  const { hostname: host, port } = new URL(studio.address);
  const own =
    body === undefined
      ? {}
      : { Authorization: `Bearer ${tokenOf(studio)}`, "Content-Type": "application/json" };
  return new Promise<{ status?: number; text: string; headers: IncomingHttpHeaders }>((resolve, reject) => {
    const sent = request(
      { host, port, path, method: body === undefined ? "GET" : "POST", headers: { ...own, ...headers } },
      async (answer) =>
        resolve({
          status: answer.statusCode,
          headers: answer.headers,
          text: Buffer.concat((await answer.toArray()) as Buffer[]).toString(),
        }),
    );
    sent.on("error", reject).end(typeof body === "string" ? body : JSON.stringify(body));
  });
}

test("it listens on loopback alone, with a new token for each start", async ({ studio }) => {
  const first = await studio.start();
  expect(first).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[0-9a-f]{48}$/);
  const { port } = new URL(first);
  const hexPort = Number(port).toString(16).toUpperCase().padStart(4, "0");
  const sockets = ["tcp", "tcp6"]
    .filter((name) => existsSync(`/proc/net/${name}`))
    .map((name) => readFileSync(`/proc/net/${name}`, "utf8"));
  expect(sockets.join().match(new RegExp(`\\w+:${hexPort}(?= \\S+ 0A )`, "g"))).toEqual([
    `0100007F:${hexPort}`,
  ]);
  expect(() => studio.spl(["studio", "--no-browser", "--port", port])).toThrow(
    `cannot listen on port ${port}`,
  );
  await studio.stop();
  expect(await studio.start(["--no-browser", "--port", port])).not.toBe(first);
});

test("every call needs the token, the right Host and no foreign Origin", async ({ studio }) => {
  const { port, origin } = new URL(await studio.start());
  const calls = [
    ...readFileSync(join(import.meta.dirname, "../src/api.ts"), "utf8").matchAll(
      /^ {2}"?([a-z/-]+)"?: \[(?!\w+, \w+\];\n\})/gm,
    ),
  ];
  expect(calls.length).toBeGreaterThan(20);
  const body = { tab: "t", path: "a.spl", script: SCRIPT };
  for (const [, name] of calls) {
    for (const [headers, status] of [
      [{ Authorization: "" }, 401],
      [{ Authorization: `Bearer ${"0".repeat(48)}` }, 401],
      [{ Host: `example.test:${port}` }, 403],
      [{ Origin: "http://example.test" }, 403],
      [{ Origin: "http://127.0.0.1:1" }, 403],
      [{ Origin: "null" }, 403],
    ] as const) {
      expect(
        (await send(studio, `/api/${name}`, body, headers)).status,
        `${name} ${JSON.stringify(headers)}`,
      ).toBe(status);
    }
  }
  expect((await send(studio, "/", undefined, { Host: `example.test:${port}` })).status).toBe(403);
  expect(readdirSync(studio.folder)).toEqual([]);
  expect((await send(studio, "/api/run/start", body, { Origin: origin })).status).toBe(200);
  await expect.poll(() => readdirSync(studio.folder)).toEqual(["ran.txt"]);
});

test("the page holds no token, and has a strict policy", async ({ studio, page }) => {
  const { origin } = new URL(await studio.start());
  const { text, headers } = await send(studio, "/");
  expect(text).not.toContain(tokenOf(studio));
  expect(headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
  expect(headers["content-security-policy"]).not.toContain("unsafe");
  await page.goto(origin);
  await expect(page.getByText("Open the address that spl studio printed")).toBeVisible();
});

test("the browser is started with a ticket that works once", async ({ studio, page }) => {
  studio.write({ "../browser": `#!/bin/sh\necho "$1" >"$0.part" && mv "$0.part" "$0.address"\n` });
  const browser = join(studio.outside, "browser");
  chmodSync(browser, 0o755);
  await studio.start(["--port", "0"], { BROWSER: browser });
  await expect.poll(() => existsSync(`${browser}.address`)).toBe(true);
  const address = studio.read("../browser.address").trim();
  expect(address).not.toContain(tokenOf(studio));
  await page.goto(address);
  await expect(page).toHaveURL(studio.address);
  expect(
    (await send(studio, "/api/token", null, { Authorization: `Bearer ${address.split("=")[1]}` })).status,
  ).toBe(401);
});

test("no name or link leads out of the folder", async ({ studio }) => {
  studio.write({
    "../private/a.spl": "=private",
    "../private/a.csv": "private\n1\n",
    "../work2/a.spl": "=private",
    "own/b.spl": "=1",
  });
  const link = (name: string, target: string) => symlinkSync(target, join(studio.folder, name));
  link("out", "../private");
  link("leak.spl", "../private/a.spl");
  link("dangling.spl", "../private/new.spl");
  link("near.spl", "own/b.spl");
  await studio.start();
  const names = [
    "../private/a.spl",
    "../work2/a.spl",
    join(studio.outside, "private/a.csv"),
    "out/a.csv",
    "out/new.spl",
    "out",
    "leak.spl",
    "dangling.spl",
    "own/../../private/a.spl",
    "none/../out/a.spl",
    "..\\private\\a.csv",
    "own/b.spl\0",
  ];
  const calls = [
    "file/list",
    "file/text",
    "file/version",
    "file/layout",
    "file/table",
    "script/open",
    "script/save",
    "value/export",
    "etl/open",
    "etl/save",
  ];
  for (const path of names) {
    for (const name of calls) {
      expect(
        (await send(studio, `/api/${name}`, { tab: "t", path, script: SCRIPT })).text,
        `${name} ${path}`,
      ).toContain("is not inside the workbench's folder");
    }
  }
  expect((await send(studio, "/api/file/table", { tab: "t", path: "*/a.csv" })).text).toContain(
    "there is no file",
  );
  expect((await send(studio, "/../../../../CMakeCache.txt")).status).toBe(404);
  expect(JSON.parse((await send(studio, "/api/file/list", { path: "" })).text)).toMatchObject([
    { name: "own" },
    { name: "near.spl" },
  ]);
  expect(readdirSync(join(studio.outside, "private"))).toEqual(["a.csv", "a.spl"]);
});

test("a malformed call gets an error, and the server goes on", async ({ studio }) => {
  await studio.start();
  for (const [name, body] of [
    ["script/check", "{"],
    ["script/check", "[".repeat(1000) + "]".repeat(1000)],
    ["script/open", { path: 7 }],
    ["script/rearrange", { script: SCRIPT, edits: [{ action: "move", axis: "row", at: -1 }] }],
    ["script/rearrange", { script: SCRIPT, edits: [{ action: "delete", axis: "row", at: 9 }] }],
    ["script/save", { path: "a.spl", script: { parameters: [{ name: "a\n=1" }] } }],
    ["script/save", { path: "a.sh", script: SCRIPT }],
    ["value/show", { tab: "t", subject: { cell: "0:0" } }],
  ] as const) {
    expect((await send(studio, `/api/${name}`, body)).status, JSON.stringify(body)).toBe(400);
  }
  expect(readdirSync(studio.folder)).toEqual([]);
});

test("opening a script runs nothing, and markup stays text", async ({ user, page, studio }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await user.begin({
    "<b>a.spl": `>file("ran.txt").write("x")\n>output("${markup}")\n=[{'${markup}':"${markup}"}]\n=\${file("macro.txt").write("x")}nosuch(\n`,
  });
  await page.reload();
  await user.click("A4");
  await expect(user.code("A4")).toBeVisible();
  expect(readdirSync(studio.folder)).toEqual(["<b>a.spl"]);
  await user.click("A3");
  await user.press("F4");
  await expect(user.row(1)).toHaveText([markup]);
  await expect(user.value.getByRole("columnheader")).toContainText(markup);
  await expect(page.getByRole("region", { name: "Messages" })).toContainText(markup);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("no password reaches the page", async ({ user, page, studio }) => {
  const secrets = ["hunter2-config", "hunter2-url", "hunter2-xml"];
  const sources = `[sources.shop]\nurl = "sqlite:none/shop.db"\npassword = "${secrets[0]}"\n[sources.far]\nurl = "nosuch://u:${secrets[1]}@host/db"\n`;
  const answers: Promise<string>[] = [];
  page.on("response", (response) => answers.push(response.text().catch(() => "")));
  await user.begin({
    "a.spl": '=file("spl.toml").read()\n>output(A1)\n=A1.split("\\n")\n=connect("far")\n',
    "spl.toml": sources,
    "copy.txt.bak": sources,
    "copy.txt": sources,
    "old.xml": `<DB><property name="password"\n value="${secrets[2]}"/></DB>`,
  });
  await user.press("F9");
  await expect(user.state).toHaveText("Failed");
  await user.click("A1");
  await expect(user.value).toContainText('password = "*****');
  for (const name of ["spl.toml", "copy.txt.bak", "copy.txt", "old.xml"]) {
    await user.open(name);
    await expect(user.value).toContainText("This file may hold passwords");
  }
  await user.button("New ETL job").click();
  await user.button("far nosuch").click();
  await expect(page.getByRole("alert")).toBeVisible();
  const seen =
    (await Promise.all(answers)).join() + (await send(studio, "/api/etl/open", { path: "spl.toml" })).text;
  for (const secret of secrets) expect(seen).not.toContain(secret);
});
