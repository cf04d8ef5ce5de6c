import { defineConfig } from "@playwright/test";

// `cargo xtask test` builds and serves the site, and says where it, Chromium and the command are.
export default defineConfig({
  outputDir: "../target/playwright",
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    baseURL: process.env.FLOPSHEET_SITE,
    viewport: { width: 1440, height: 900 },
    // It would hide requests from the tests that watch or refuse them. offline.spec.js allows it.
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      // No test may reach any machine but this one.
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
  },
});
