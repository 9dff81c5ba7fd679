import { expect, it } from 'vitest'
import { getProcessStartTime } from '../../../plugins/lib/process-table.ts'
import { startSessionChat } from '../../support/sessions.js'

const MINUTE_MS = 60_000

it('keeps a process for ten idle minutes, longer with background work, and then resumes on demand', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('background built\nsay Building')
  await expect.poll(chat.summary).toMatchObject({ status: 'idle', preview: 'Building', hasBackgroundWork: true })
  await service.clock.pass(60 * MINUTE_MS)
  chat.writeFile('built')
  await expect.poll(chat.summary).toMatchObject({ status: 'idle', preview: 'Built' })
  expect((await chat.summary()).hasBackgroundWork).toBeUndefined()
  await service.clock.pass(9 * MINUTE_MS)
  await chat.steer('say Warm')
  await expect.poll(chat.summary).toMatchObject({ status: 'idle', preview: 'Warm' })
  expect(chat.listRequests('open')).toHaveLength(1)
  await service.clock.pass(10 * MINUTE_MS)
  await expect.poll(() => chat.isProcessAlive()).toBe(false)
  await chat.queue('say Cold')
  await chat.waitForLastText('Cold')
  expect(chat.listRequests('open')[1].resumeId).toMatch(/^[\da-f-]{36}$/)
  expect(chat.listPrompts().at(-1)).toBe('say Cold')
})

it('holds a maxRunning slot only during a turn', async () => {
  const { chat, createOtherChat } = await startSessionChat({ entry: { maxRunning: 1 } })
  const otherChat = await createOtherChat()
  await chat.steer('wait go')
  await otherChat.steer('say Second')
  await expect
    .poll(otherChat.getWakeStatus)
    .toMatchObject({ phase: 'queued', text: expect.stringContaining('maxRunning') })
  chat.writeFile('go')
  await otherChat.waitForLastText('Second')
  await expect.poll(() => chat.isProcessAlive()).toBe(false)
})

it("answers a chat while another chat's process is starting, and ends that process at Stop", async () => {
  const { chat, createOtherChat } = await startSessionChat()
  const slowChat = await createOtherChat()
  slowChat.writeFile('slow-start')
  await slowChat.steer('say Slow')
  await expect.poll(() => slowChat.listRequests('open')).toHaveLength(1)
  await chat.steer('say Fast')
  await chat.waitForLastText('Fast')
  await slowChat.act('chat.stop')
  await expect.poll(() => slowChat.isProcessAlive()).toBe(false)
  expect(await slowChat.receipts()).toEqual(['saved'])
})

it('interrupts at Stop and ends detached processes, and terminates an agent that ignores the interruption', async () => {
  const { chat } = await startSessionChat()
  await chat.steer('daemon\nwait forever')
  await expect.poll(() => chat.readFile('daemon.pid')).not.toBe('')
  await chat.steer('unread steer')
  await chat.act('chat.stop')
  await chat.waitForTurnEnd()
  await expect.poll(() => getProcessStartTime(Number(chat.readFile('daemon.pid')))).toBeUndefined()
  expect([chat.isProcessAlive(), await chat.receipts()]).toEqual([true, ['acknowledged', 'saved']])

  await chat.steer('stubborn\nwait forever')
  await chat.waitForReceipts('acknowledged', 'acknowledged', 'acknowledged')
  await chat.act('chat.stop')
  await chat.waitForTurnEnd()
  expect([chat.isProcessAlive(), chat.listRequests('open').length, (await chat.texts()).length]).toEqual([false, 1, 3])
})

it('ends the process of a deleted chat', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('wait forever')
  await chat.waitForReceipts('acknowledged')
  await chat.act('chat.delete')
  await expect.poll(() => chat.isProcessAlive()).toBe(false)
  await service.stop()
  expect(service.logged.filter(({ level }) => level >= 40)).toEqual([])
})

it('hands the history to a new conversation, and ends the previous process', async () => {
  const { chat } = await startSessionChat()
  await chat.steer('The password is kiwi\nwait forever')
  await chat.waitForReceipts('acknowledged')
  await chat.act('pairing.start', { agent: 'scripted' })
  await expect.poll(chat.listPrompts).toEqual([expect.anything(), expect.stringMatching(/taking over[^]*kiwi/)])
  await expect.poll(chat.summary).toMatchObject({ status: 'idle' })
  expect([chat.isProcessAlive(0), chat.listRequests('open')[1].resumeId]).toEqual([false, undefined])
})

it('leaves a conversation to the terminal that has opened it, until the owner takes it back', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('say Hi')
  await expect.poll(chat.summary).toMatchObject({ status: 'idle', preview: 'Hi' })
  const { url, token } = await service.act('agent.connection')
  const params = { name: 'goal_read', _meta: { threadId: chat.readFile('session-id') } }
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })
  await (await fetch(`${url}/${token}`, { method: 'POST', headers, body })).text()
  await expect.poll(() => chat.isProcessAlive()).toBe(false)
  await chat.steer('say Back')
  await service.clock.pass(10 * MINUTE_MS)
  await expect.poll(chat.getWakeStatus).toMatchObject({ error: expect.stringContaining('in a terminal') })
  await chat.act('wake.retry')
  await chat.waitForLastText('Back')
  expect(chat.listRequests('open')[1].resumeId).toBe(chat.readFile('session-id'))
})

it('starts a new process after the agent token is rotated', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('say Hi')
  await chat.waitForLastText('Hi')
  await service.act('agent.rotateToken')
  await chat.steer('mcp ["tools/list"]\nsay Again')
  await chat.waitForLastText('Again')
  expect(chat.readLog('mcp.jsonl')[0].result.tools).not.toEqual([])
})
