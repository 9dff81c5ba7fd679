import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { ShutdownRequested } from '../../../plugins/contracts/index.ts'
import { startSessionChat } from '../../support/sessions.js'

async function startChat() {
  const shutdowns = []
  const setup = (ctx) => void ctx.on(ShutdownRequested, (shutdown) => void shutdowns.push(shutdown))
  return { shutdowns, ...(await startSessionChat({ plugins: [definePlugin({ name: 'recorder', setup })] })) }
}

it('waits for the running turn and its approval, and leaves the next queued message for the next start', async () => {
  const { service, chat, shutdowns } = await startChat()
  await chat.send('ask npm test\nwait finish\nsay first')
  await chat.queue('say second')
  await expect.poll(async () => (await service.act('approval.list')).approvals).toHaveLength(1)

  expect((await service.act('service.restart', { whenIdle: true })).busyChats).toMatchObject([{ id: chat.chatId }])
  const [{ id }] = (await service.act('approval.list')).approvals
  await service.act('approval.respond', { id, decision: 'allow' })
  await chat.act('chat.view')
  expect(shutdowns).toEqual([])

  chat.writeFile('finish')
  await expect.poll(() => shutdowns[0]).toEqual({ isRestart: true })
  expect([await chat.texts(), chat.listPrompts().length]).toEqual([expect.arrayContaining(['first']), 1])
  await service.restart()
  await chat.waitForLastText('second')
  expect(chat.listPrompts()).toHaveLength(2)
})

it('starts turns again when the shutdown is cancelled', async () => {
  const { service, chat, createOtherChat, shutdowns } = await startChat()
  await chat.send('wait finish\nsay first')
  await chat.waitForReceipts('acknowledged')
  await service.act('service.stop', { whenIdle: true })
  const otherChat = await createOtherChat()
  await otherChat.send('say second')
  await expect.poll(otherChat.getWakeStatus).toMatchObject({ phase: 'deferred' })

  await service.act('service.cancelShutdown')
  await otherChat.waitForLastText('second')
  chat.writeFile('finish')
  await chat.waitForLastText('first')
  expect(shutdowns).toEqual([])
})

it('stops when a turn fails, although its chat then needs the owner', async () => {
  const { service, chat, shutdowns } = await startChat()
  await chat.send('wait finish\nexit')
  await chat.waitForReceipts('acknowledged')
  await service.act('service.stop', { whenIdle: true })
  chat.writeFile('finish')
  await expect.poll(() => shutdowns[0]).toEqual({ isRestart: false })
})
