import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { ChatDetails } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'
import { buildUpstreamConfig, getServerStatus, startBridge, waitForServerState } from './support.js'

const SECRET = 'sk-0123456789abcdefghij'

const findToolName = async (service, suffix) =>
  (await getServerStatus(service)).tools.find((name) => name.endsWith(suffix))

it('records bridged calls as tool items, without secrets or the handle', async () => {
  const { service } = await startBridge(buildUpstreamConfig({ env: { KEY: SECRET } }))
  const call = service.conversation({})
  const { chatId, handle } = await call('chat_open')
  const [echo, give, block] = await Promise.all(['echo', 'give', 'block'].map((name) => findToolName(service, name)))
  const listItems = async () => (await service.act('timeline.list', { chatId })).items

  expect((await call(echo, { handle, text: `key ${SECRET}` })).data.args).toEqual({ text: `key ${SECRET}` })
  await call(give, { handle, isError: true, content: [{ type: 'text', text: `bad key ${SECRET}` }] })
  const controller = new AbortController()
  const blockedCall = call(block, { handle }, { signal: controller.signal }).catch(() => {})
  await expect.poll(listItems).toMatchObject([
    { kind: 'tool', title: `${echo} key [hidden]`, status: 'completed', seq: 0 },
    { kind: 'tool', status: 'failed' },
    { kind: 'tool', title: block, status: 'running' },
  ])
  controller.abort()
  await blockedCall
  await expect.poll(async () => (await listItems())[2].status).toBe('interrupted')

  const items = await Promise.all((await listItems()).map(({ id }) => service.act('timeline.get', { chatId, id })))
  expect(items[0].output).toContain('"text": "key [hidden]"')
  expect(items[1].output).toBe('bad key [hidden]')
  for (const secret of [SECRET, handle]) expect(JSON.stringify(items)).not.toContain(secret)
})

it('records no call in a chat that a live session manages', async () => {
  const sessions = definePlugin({
    name: 'driver-command',
    setup: (ctx) => void ctx.add(ChatDetails, { name: 'session', of: () => ({ agent: 'codex' }) }),
  })
  const service = await startService({ plugins: [sessions], config: { mcpServers: { up: buildUpstreamConfig() } } })
  await waitForServerState(service, 'running')
  const chat = await service.openChat()
  expect((await chat.call(await findToolName(service, 'echo'))).from).toBe('up')
  expect((await chat.act('timeline.list')).items).toEqual([])
})
