import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'

export const MOCK_CLIENT_PATH = join(import.meta.dirname, 'tunnel-client.js')
export const KEY = 'sk-right-key'
export const TUNNEL_ID = `tunnel_${'0a'.repeat(16)}`

export const createTunnelConfig = (key = KEY) => ({
  tunnelId: TUNNEL_ID,
  apiKeyRef: `file:${join(createTempDirectory({ key }), 'key')}`,
  clientPath: MOCK_CLIENT_PATH,
})

/** Returns a handle to the mock tunnel-client that `service` is running. */
export function getMockTunnelClient(service) {
  const origin = readFileSync(join(service.home, 'tunnel-health.url'), 'utf8').trim()
  return {
    sendRequest: (path) => fetch(origin + path),
    about: async () => (await fetch(`${origin}/about`)).json(),
    /** Connects as ChatGPT does, without a token. */
    connect: () => service.connectMcp({ versionNegotiation: { mode: 'auto' } }, `${origin}/mcp`, {}),
  }
}

/** Advances the clock until the tunnel's status matches, since its health is polled on the clock. */
export async function advanceClockUntil(service, expected, stepMs = 1000) {
  function advanceAndGetStatus() {
    service.clock.advance(stepMs)
    return service.act('tunnel.status')
  }
  await expect.poll(advanceAndGetStatus).toMatchObject(expected)
  return service.act('tunnel.status')
}

export async function startTunnel(openaiTunnel = createTunnelConfig(), options = {}) {
  const service = await startService({ ...options, config: { ...options.config, openaiTunnel } })
  await advanceClockUntil(service, { state: 'ready' })
  return service
}
