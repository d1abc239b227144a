import { defineConfig } from "@playwright/test";
import { LAUNCH, VIEWPORT } from "./test/launch";

export default defineConfig({
  testDir: "test",
  outputDir: "../build/studio-results",
  reporter: "dot",
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 60_000 },
  projects: [
    { name: "test", testMatch: "*.spec.ts" },
    // These two are run by name: bench/workloads/studio.py runs one, and `npm run picture` the other.
    { name: "speed", testMatch: "speed.ts" },
    { name: "picture", testMatch: "picture.ts" },
  ],
  use: {
    viewport: VIEWPORT,
    launchOptions: LAUNCH,
    actionTimeout: 60_000,
    permissions: ["clipboard-read", "clipboard-write"],
    screenshot: "only-on-failure",
  },
});
