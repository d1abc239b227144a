import { execSync } from "node:child_process";

export const VIEWPORT = { width: 1366, height: 768 };

export const LAUNCH = {
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
  ignoreDefaultArgs: ["--hide-scrollbars"],
  args: ["--disable-gpu", "--disable-quic"],
};
