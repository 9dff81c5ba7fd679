#!/usr/bin/env node
import module from 'node:module'
import { join } from 'node:path'
import manifest from './package.json' with { type: 'json' }
import { runHook } from './plugins/agents/hooks/forward.ts'

const [command, ...args] = process.argv.slice(2)
const shouldWait = args[0] === '--wait'
const [option, dataDirectory] = args.slice(shouldWait ? 1 : 0)
const minNodeMajor = Number.parseInt(manifest.engines.node.replace('>=', ''))

if (Number.parseInt(process.versions.node) < minNodeMajor) {
  // On an older Node, the SQLite addon crashes the process without an error message.
  console.error(`Backchannel needs Node ${minNodeMajor} or later, but ${process.execPath} is ${process.version}.`)
  process.exitCode = 1
} else if (command === 'hook' && (option === undefined || option === '--home')) {
  // An agent waits for `hook` after each of its tool calls, so that command runs without loading the kernel.
  void runHook(dataDirectory, shouldWait)
} else {
  const isBundle = import.meta.filename.endsWith('.js')
  // Inside `dist`, because other users can write to the default cache directory.
  if (isBundle) module.enableCompileCache(join(import.meta.dirname, '..', 'cache'))
  // Only on request, because Node keeps every source map in memory.
  if (process.env.BACKCHANNEL_DEBUG) module.setSourceMapsSupport(true, { nodeModules: true })
  void import('./main.ts')
}
