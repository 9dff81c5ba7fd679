import { join } from 'node:path'
import { svelte } from '@sveltejs/vite-plugin-svelte'
import { defineConfig } from 'vite'
import { compression } from 'vite-plugin-compression2'
import { createNoticesPlugin } from '../scripts/third-party-notices.js'

export default defineConfig({
  plugins: [svelte(), compression({ algorithms: ['brotliCompress', 'gzip'], threshold: 1000 }), createNoticesPlugin()],
  // markdown-it imports these for rules that the app disables.
  resolve: {
    alias: [
      {
        find: /^(entities|linkify-it)$/,
        replacement: join(import.meta.dirname, 'core/markdown/unused-dependencies.ts'),
      },
    ],
  },
  build: {
    outDir: '../dist/ui',
    emptyOutDir: true,
    sourcemap: true,
    modulePreload: { polyfill: false },
    assetsInlineLimit: 0,
    rolldownOptions: {
      input: {
        index: join(import.meta.dirname, 'index.html'),
        'service-worker': join(import.meta.dirname, 'service-worker/main.ts'),
      },
      checks: { bundlerTimings: false },
      output: {
        // Lets Chromium compile the code while it downloads, instead of function by function on the main thread.
        postBanner: '//# allFunctionsCalledOnLoad',
        // A service worker's URL must be constant, and its directory is its scope.
        entryFileNames: ({ name }) => (name === 'service-worker' ? '[name].js' : 'assets/[name]-[hash].js'),
      },
    },
  },
})
