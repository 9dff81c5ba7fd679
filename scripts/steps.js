// The install and build steps that the other scripts share. Imports only Node's own modules.
import { execSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'

const SOURCES = [
  'bin.ts',
  'main.ts',
  'kernel',
  'plugins',
  'companion',
  'test/kit',
  'ui',
  'examples/demo',
  'scripts/bundle.js',
  'scripts/third-party-notices.js',
  'scripts/licenses',
  'package.json',
  'package-lock.json',
]

function getLatestMtime(path) {
  const stats = statSync(path, { throwIfNoEntry: false })
  const children = stats?.isDirectory() ? readdirSync(path).map((name) => getLatestMtime(join(path, name))) : []
  return Math.max(stats?.mtimeMs ?? 0, ...children)
}

export function runStep(description, command, variables) {
  console.error(`${description}…`)
  try {
    // Standard output belongs to the caller: `npm pack` prints the tarball's name there.
    execSync(command, { stdio: ['inherit', process.stderr, 'inherit'], env: { ...process.env, ...variables } })
  } catch {
    console.error(`\`${command}\` failed; see its output above.`)
    process.exit(1)
  }
}

/** npm passes its own options to scripts as variables, so `npm install -g` and `npm pack --dry-run` would apply here too. */
const CI_FLAGS =
  '--global=false --location=project --dry-run=false --include=dev --include=optional --no-audit --no-fund'

function installFromLockfile(directory, description) {
  // Every native module is prebuilt, but npm would run node-gyp for SQLite, which needs Python.
  runStep(description, `npm ci --prefix ${directory} --ignore-scripts ${CI_FLAGS}`)
}

export function installDependencies(directory, description) {
  const isStale =
    getLatestMtime(join(directory, 'package-lock.json')) >
    getLatestMtime(join(directory, 'node_modules/.package-lock.json'))
  if (isStale) installFromLockfile(directory, description)
}

function hasDevDependencies() {
  const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
  return Object.keys(devDependencies).every((name) => existsSync(join('node_modules', name)))
}

/** Builds if `dist` is stale, first installing the build's dependencies if a fresh clone lacks them. */
export function build() {
  const builtAt = Math.min(...['dist/service/main.js', 'dist/widget/index.html', 'dist/types'].map(getLatestMtime))
  // An installed copy has no sources.
  if (!getLatestMtime('kernel') || Math.max(...SOURCES.map(getLatestMtime)) <= builtAt) return
  if (!hasDevDependencies()) installFromLockfile('.', 'Installing dependencies')
  // Vite makes a development build under any other NODE_ENV, such as Vitest's.
  runStep('Building', 'npm run --silent --global=false --location=project build', { NODE_ENV: 'production' })
}
