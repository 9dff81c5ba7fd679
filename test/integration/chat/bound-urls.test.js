import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { Conversations } from '../../../plugins/contracts/index.ts'
import { startWorkingChat } from '../../support/service.js'

async function startBoundChat() {
  const { service, chat } = await startWorkingChat()
  const issueToken = async () => (await service.kernel.use(Conversations)).issueBoundToken(chat.chatId)
  const connect = (secret) => service.connectMcp(undefined, `${service.agent().origin}/mcp/${secret}`, {})
  const isAccepted = (secret) =>
    connect(secret).then(
      () => true,
      () => false,
    )
  return { service, chat, issueToken, connect, isAccepted }
}

it('accepts only the latest chat-bound URL, also after a restart', async () => {
  const { service, issueToken, isAccepted } = await startBoundChat()
  const secrets = [await issueToken(), await issueToken()]
  await service.restart()
  expect(await Promise.all(secrets.map(isAccepted))).toEqual([false, true])
})

async function rotateWhileStopped(service) {
  await service.stop()
  rmSync(join(service.home, 'agent.json'))
  await service.start()
}

it.each([
  ['runs', (service) => service.act('agent.rotateToken')],
  ['is stopped', rotateWhileStopped],
])('revokes the URL when the agent token is rotated while the service %s', async (_, rotate) => {
  const { service, issueToken, isAccepted } = await startBoundChat()
  const secret = await issueToken()
  await rotate(service)
  expect([await isAccepted(secret), await isAccepted(await issueToken())]).toEqual([false, true])
})

it.each([
  ['a later bind', ({ issueToken }) => issueToken()],
  ['a rotation', ({ service }) => service.act('agent.rotateToken')],
])('delivers no message to a wait that was opened on the URL before %s', async (_, revoke) => {
  const fixture = await startBoundChat()
  const { chat, issueToken, connect } = fixture
  const result = (await connect(await issueToken())).callTool({ name: 'chat_await', arguments: {} })
  await expect.poll(async () => (await chat.summary()).listening).toBe(true)
  await revoke(fixture)
  await chat.steer('private')
  expect((await result).structuredContent).toMatchObject({ status: 'cancelled', messages: [] })
})
