import { mkdtempDisposableSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execaNode } from 'execa'
import { afterAll, beforeAll, vi } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { createServiceClients } from './clients.js'
import { withFreePorts, writeTestFile } from './directories.js'

/** Runs one built service for the whole test file, and returns its clients. Tests are isolated by using their own chats. */
export function useSharedService(config = {}) {
  const dataDirectory = mkdtempDisposableSync(join(tmpdir(), 'backchannel-'))
  let child

  beforeAll(async () => {
    writeTestFile(dataDirectory.path, 'config.json', withFreePorts(config))
    child = execaNode(join(packageRoot, 'dist/service/main.js'), ['serve'], {
      env: { BACKCHANNEL_HOME: dataDirectory.path },
      reject: false,
      ipc: false,
      nodeOptions: [],
    })
    let stdout = ''
    child.stdout.on('data', (text) => (stdout += text))
    await vi.waitUntil(() => stdout.includes('/mcp'), { timeout: 180_000 })
  })

  afterAll(async () => {
    child.kill()
    await child
    dataDirectory.remove()
  })

  return createServiceClients(dataDirectory.path)
}
