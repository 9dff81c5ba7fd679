import { expect, it, onTestFinished, vi } from 'vitest'
import { createTempDirectory } from '../../support/directories.js'
import { createMockTailscale } from '../../support/mock-tailscale.js'
import { startService } from '../../support/service.js'

it("derives this computer's commands from each state of Tailscale", async () => {
  const service = await startService()
  const { port } = service.owner()
  const tailscale = createMockTailscale()
  const originalPath = process.env.PATH
  onTestFinished(() => void vi.stubEnv('PATH', originalPath))
  vi.stubEnv('PATH', tailscale.path)
  function getRemoteAccess(status) {
    tailscale.setStatus(status)
    return service.act('device.getRemoteAccess', {})
  }

  const connectedAccess = await getRemoteAccess({})
  expect(connectedAccess).toMatchObject({ tailscale: 'connected', tailscaleUrl: 'https://desk.tail1234.ts.net' })
  expect(connectedAccess.steps.map(({ command }) => command)).toEqual([
    expect.stringMatching(`${service.home}.* config set agentChat.port ${port}$`),
    expect.stringMatching(`^(sudo )?tailscale serve --bg ${port}$`),
    expect.stringMatching(' config set publicUrl https://desk.tail1234.ts.net$'),
  ])
  expect((await getRemoteAccess({ CertDomains: null })).steps[0].text).toContain('HTTPS certificates')
  expect((await getRemoteAccess({ Self: { DNSName: 'not a; hostname' } })).steps).toEqual([
    { text: expect.stringContaining('MagicDNS') },
  ])

  for (const [status, expectedText] of [
    [{ BackendState: 'NeedsLogin' }, 'Connect this computer'],
    [{ BackendState: 'NeedsMachineAuth' }, 'Approve this computer'],
    ['failed to connect to local tailscaled', 'does not respond'],
  ]) {
    expect(await getRemoteAccess(status)).toEqual({
      tailscale: 'not_connected',
      steps: [{ text: expect.stringContaining(expectedText), command: expect.stringMatching(/tailscale up$/) }],
    })
  }

  vi.stubEnv('PATH', createTempDirectory())
  expect((await getRemoteAccess({})).tailscale).toBe('not_installed')
})
