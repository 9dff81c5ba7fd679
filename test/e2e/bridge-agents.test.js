import { expect, it } from 'vitest'
import { waitForServerState, buildUpstreamConfig } from '../integration/bridge/support.js'
import { startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { getTexts } from '../support/clients.js'
import { startScriptedCodex } from '../support/codex.js'

const AGENT_RUNNERS = {
  async Codex(script, url) {
    const toml = `[mcp_servers.backchannel]\nurl = "${url}"\nrequired = true\ndefault_tools_approval_mode = "approve"`
    return (await startScriptedCodex(script, toml)).run(['exec', '--skip-git-repo-check', 'Go.'])
  },
  async 'Claude Code'(script, url) {
    const config = JSON.stringify({ mcpServers: { backchannel: { type: 'http', url } } })
    return (await startScriptedClaude(script)).run([
      '-p',
      'Go.',
      '--mcp-config',
      config,
      '--allowedTools',
      'mcp__backchannel',
    ])
  },
}

const PNG_BASE64 = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

it.each(Object.keys(AGENT_RUNNERS))('shows the model of %s a steer at its next bridged call', async (name) => {
  const service = await startBuiltService({ mcpServers: { up: buildUpstreamConfig() } })
  await waitForServerState(service, 'running')
  const results = {}
  async function* runModel() {
    const { handle, chatId } = yield ['chat_open', {}]
    results.beforeSteer = yield ['up__echo', { handle, count: 1 }]
    await service.chatWith(chatId).steer('Use tabs.')
    results.text = yield ['up__echo', { handle }]
    results.image = yield [
      'up__give',
      { handle, content: [{ type: 'image', mimeType: 'image/png', data: PNG_BASE64 }] },
    ]
    results.error = yield ['up__refuse', { handle, text: 'No.' }]
    results.read = getTexts(yield ['chat_read', { handle }])
  }
  const { origin, token } = service.agent()
  expect((await AGENT_RUNNERS[name](runModel, `${origin}/mcp/${token}`)).exitCode).toBe(0)
  const resultWithNotice = { from: 'up', notice: expect.stringContaining('call chat_read') }
  expect(results).toMatchObject({
    text: resultWithNotice,
    image: resultWithNotice,
    error: resultWithNotice,
    read: ['Use tabs.'],
  })
  expect(results.beforeSteer).toEqual({ from: 'up', data: { args: { count: 1 }, metaKeys: ['progressToken'] } })
})
