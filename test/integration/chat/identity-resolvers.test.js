import { hash } from 'node:crypto'
import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Db, IdentityResolvers } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'

const openChat = async (service, meta) => (await service.conversation(meta)('chat_open')).chatId
const getAgentName = async (service, chatId) => (await service.chatWith(chatId).summary()).agent

it.each([
  ['ChatGPT', 'openai/session', { threadId: 'other', 'backchannel/session': 'other' }],
  ['Codex', 'threadId', { 'backchannel/session': 'other' }],
  ['Claude Code', 'backchannel/session', { 'claudecode/toolUseId': 'other' }],
])('stores the identity of %s under %s, and resolves it with every driver disabled', async (agent, key, otherMeta) => {
  const service = await startService()
  const meta = { [key]: 'a', ...otherMeta }
  const chatId = await openChat(service, meta)
  expect(await getAgentName(service, chatId)).toBe(agent)
  const storedRows = (await service.kernel.use(Db)).prepare('SELECT key FROM chat_conversations').all()
  expect(storedRows).toEqual([{ key: hash('sha256', `${key}\0a`, 'base64url') }])
  service.configure({
    plugins: { codex: false, 'claude-code': false, 'driver-command': false, 'driver-browser': false },
  })
  await service.restart()
  expect(await openChat(service, meta)).toBe(chatId)
})

it("identifies conversations with another plugin's resolver", async () => {
  const resolveIdentity = ({ room }) => room && { agent: 'Bot', conversationId: room }
  const plugin = definePlugin({
    name: 'bot',
    setup: (ctx) => ctx.add(IdentityResolvers, { name: 'bot', resolveIdentity }),
  })
  const service = await startService({ plugins: [plugin] })
  const chatId = await openChat(service, { room: 'a' })
  expect(await getAgentName(service, chatId)).toBe('Bot')
  expect(await openChat(service, { room: 'a' })).toBe(chatId)
  expect(await openChat(service, { room: 'b' })).not.toBe(chatId)
})
