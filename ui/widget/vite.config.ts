import { join } from 'node:path'
import { svelte } from '@sveltejs/vite-plugin-svelte'
import { defineConfig } from 'vite'
import { viteSingleFile } from 'vite-plugin-singlefile'
import { createNoticesPlugin } from '../../scripts/third-party-notices.js'

export default defineConfig({
  plugins: [svelte({ configFile: '../svelte.config.js' }), viteSingleFile(), createNoticesPlugin()],
  // The widget reuses the app's components with a different transport.
  resolve: {
    alias: [{ find: /^.*\/transport\.svelte\.ts$/, replacement: join(import.meta.dirname, 'transport.svelte.ts') }],
  },
  build: { outDir: '../../dist/widget', emptyOutDir: true, rolldownOptions: { checks: { bundlerTimings: false } } },
})
