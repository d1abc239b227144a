import { defineConfig } from "vite";

export default defineConfig({
  // The server puts a new nonce in its place for each request.
  html: { cspNonce: "CSP_NONCE" },
  build: {
    outDir: process.env.STUDIO_OUT ?? "../build/release/share/esplanade/studio",
    emptyOutDir: true,
    assetsInlineLimit: 0, // The content security policy allows no data: URL.
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.txt" },
    chunkSizeWarningLimit: 600,
  },
});
