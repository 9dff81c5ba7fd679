import { chmodSync, rmSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { gzipSync } from 'node:zlib'
import { build } from 'rolldown'
import { createNoticesPlugin } from './third-party-notices.js'

/**
 * Each becomes one chunk with its static imports, unless an earlier one has them. By default, every module that lazily
 * loaded code shares would get a file of its own, and a start would load 45 files.
 */
const CHUNK_ROOTS = {
  hook: 'plugins/agents/hooks/forward.ts',
  kernel: 'kernel/index.ts',
  contracts: 'plugins/contracts/index.ts',
  lib: 'plugins/lib/index.ts',
  plugins: 'plugins/index.ts',
}
const groups = Object.entries(CHUNK_ROOTS).map(([name, path]) => ({ name, test: (id) => id === resolve(path) }))

// One bundle starts in about a third of the time that the same code takes as separate packages.
const { output } = await build({
  input: {
    main: 'bin.ts',
    kernel: 'kernel/index.ts',
    contracts: 'plugins/contracts/index.ts',
    lib: 'plugins/lib/index.ts',
    testing: 'test/kit/index.ts',
    companion: 'companion/main.ts',
  },
  platform: 'node',
  external: ['better-sqlite3', 'sharp', 'playwright-core', 'bufferutil', 'utf-8-validate'],
  resolve: { mainFields: ['module', 'main'] },
  plugins: [createNoticesPlugin()],
  checks: { eval: false, bundlerTimings: false },
  // One non-ASCII character would make V8 store a whole file's source with two bytes a character.
  output: {
    dir: 'dist/service',
    cleanDir: true,
    codeSplitting: { groups },
    sourcemap: true,
    charset: 'ascii',
    minify: { compress: true, mangle: false },
  },
})
// Read by plugins/platform/cli/bundle-chunks.ts.
const sources = output.filter(({ type }) => type === 'chunk').map(({ fileName, code }) => [fileName, code])
writeFileSync('dist/service/chunks.json.gz', gzipSync(JSON.stringify(sources), { level: 1 }))
chmodSync('dist/service/main.js', 0o755)
// Node's compile cache refers to the previous bundle.
rmSync('dist/cache', { recursive: true, force: true })
