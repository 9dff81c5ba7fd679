import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

/** Creates a directory that is removed after the test. An object in `files` is written as JSON. */
export function createTempDirectory(files = {}, registerCleanup = onTestFinished) {
  const directory = mkdtempSync(join(tmpdir(), 'backchannel-'))
  registerCleanup(() => {
    // A data directory has its workspaces and its generation file beside it.
    for (const path of [directory, `${directory}-workspaces`, `${directory}-generation`])
      rmSync(path, { recursive: true, force: true, maxRetries: 5 })
  })
  for (const [name, content] of Object.entries(files)) writeTestFile(directory, name, content)
  return directory
}

export function writeTestFile(directory, name, content) {
  const isRaw = typeof content === 'string' || Buffer.isBuffer(content)
  writeFileSync(join(directory, name), isRaw ? content : JSON.stringify(content))
}

/** Adds OS-assigned ports to `config`. */
export const withFreePorts = (config = {}) => ({
  port: null,
  ...config,
  agentChat: { port: null, ...config.agentChat },
})
