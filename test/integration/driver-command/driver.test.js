import { rmSync } from 'node:fs'
import { expect, it, onTestFinished, vi } from 'vitest'
import { getProcessStartTime } from '../../../plugins/lib/process-table.ts'
import { createCommandAgent, createCommandChat } from '../../support/commands.js'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { startService } from '../../support/service.js'

async function startChat(entry) {
  const agent = createCommandAgent(entry)
  const service = await startService({ config: agent.config })
  return { ...agent, service, chat: await createCommandChat(service) }
}
const waitForRunCount = (runs, count) => expect.poll(runs).toHaveLength(count)

it('starts and then resumes one conversation, a request at a time, showing each final answer', async () => {
  const { chat, runs } = await startChat({ extraArgs: ['$(touch x); --flag'] })
  await Promise.all([chat.queue('say One'), chat.queue('say Two')])
  await expect.poll(chat.texts).toEqual(['say One', 'One', 'say Two', 'Two'])
  const sessionId = runs()[0].args[1]
  expect(sessionId).toMatch(/^[\da-f-]{36}$/)
  expect(runs().map(({ args }) => args)).toEqual(
    ['start', 'resume'].map((subcommand) => [subcommand, sessionId, '$(touch x); --flag']),
  )
  await expect.poll(chat.summary).toMatchObject({ activity: 'idle', wake: 'asleep', agent: 'script' })
  expect(await chat.receipts()).toEqual(['acknowledged', 'acknowledged'])
})

it('binds its URL to the chat, and shows no final answer after a reply', async () => {
  const { service, chat } = await startChat()
  await chat.steer('write Written\nsay Printed')
  await expect.poll(async () => (await chat.summary()).activity).toBe('idle')
  expect((await chat.texts()).slice(1)).toEqual(['Written'])
  expect((await service.act('chat.list')).chats).toHaveLength(1)
})

it('shows a non-zero exit without the token, and neither resends the message nor releases the next one', async () => {
  const { service, chat, runs } = await startChat()
  await chat.steer('say Hi')
  await expect.poll(chat.texts).toContain('Hi')
  await Promise.all([chat.queue('fail Out of credit'), chat.queue('say Next')])
  await expect
    .poll(chat.status)
    .toMatchObject({ phase: 'attention', error: expect.stringMatching(/code 3.*Out of credit/) })
  expect(JSON.stringify(await chat.act('chat.view'))).not.toContain(runs()[1].url)
  await service.clock.pass(3_600_000)
  expect([runs().length, await chat.queued()]).toEqual([2, ['say Next']])
  await chat.act('wake.retry')
  await expect.poll(async () => (await chat.texts()).at(-1)).toBe('Next')
  expect(runs()[2].prompt).toMatch(/cut short[^]*not confirmed seq 3/)
  // The agent never fetched the message, so exit code 0 does not acknowledge it.
  expect([(await chat.receipts())[1], (await chat.texts())[4]]).toEqual([
    'delivered',
    expect.stringContaining('not confirmed “fail Out'),
  ])
})

it('retries a goal after a non-zero exit, with the recovery backoff', async () => {
  const { service, chat, runs } = await startChat()
  await chat.act('goal.set', { markdown: 'fail Overloaded' })
  await chat.act('goal.run')
  await expect.poll(async () => (await chat.status()).phase).toBe('retrying')
  expect((await chat.status()).until - service.clock.now()).toSatisfy((ms) => ms >= 60_000 && ms <= 66_000)
  await service.clock.pass(66_000)
  await waitForRunCount(runs, 2)
})

it('does not complete a goal at exit, and pauses one whose agent does no work', async () => {
  const { chat, runs } = await startChat()
  await chat.act('goal.set', { markdown: 'say Nothing to do' })
  await chat.act('goal.run')
  await expect.poll(() => chat.act('goal.get')).toMatchObject({ status: 'paused', turns: 3 })
  expect(runs()).toHaveLength(3)
})

it('finds a program under ~, and reports when it is not executable', async () => {
  vi.stubEnv('HOME', createTempDirectory({ 'agent.sh': '#!/bin/sh\n' }))
  onTestFinished(vi.unstubAllEnvs)
  const { chat } = await startChat({ start: ['~/agent.sh'] })
  await chat.steer('say Hi')
  await expect.poll(async () => (await chat.status()).error).toContain(`${process.env.HOME}/agent.sh is not executable`)
})

it('expands ~ in the path of a script too', async () => {
  vi.stubEnv('HOME', createTempDirectory({ 'agent.sh': 'echo Found' }))
  onTestFinished(vi.unstubAllEnvs)
  const { chat } = await startChat({ start: ['sh', '~/agent.sh'] })
  await chat.steer('Hi')
  await expect.poll(chat.texts).toEqual(['Hi', 'Found'])
})

it('reports a missing program or directory, and keeps the message', async () => {
  const { chat, directory } = await startChat({ start: ['no-such-agent'] })
  await chat.steer('say Hi')
  await expect
    .poll(chat.status)
    .toMatchObject({ phase: 'attention', error: expect.stringContaining('no-such-agent is not installed') })
  rmSync(directory, { recursive: true })
  await chat.act('wake.retry')
  await expect.poll(async () => (await chat.status()).error).toContain('does not exist')
  expect(await chat.receipts()).toEqual(['saved'])
})

it('counts a running process as present, and kills one that ignores SIGTERM at Stop', async () => {
  const { service, chat, runs, daemon } = await startChat()
  await chat.steer('stubborn\ndaemon\nhang\nwrite Ready')
  await expect.poll(chat.texts).toContain('Ready')
  await service.clock.pass(3_600_000)
  expect([(await chat.summary()).presence, runs().length]).toEqual(['online', 1])
  await chat.act('chat.stop')
  await expect.poll(() => getProcessStartTime(runs()[0].pid)).toBeUndefined()
  await chat.steer('say Again')
  await expect.poll(chat.texts).toContain('Again')
  expect([getProcessStartTime(daemon()), runs().length]).toEqual([undefined, 2])
  expect(runs()[1].prompt).toContain('The owner stopped your last turn')
  expect(runs()[1].prompt).not.toMatch(/cut short|not confirmed/)
})

it('runs no more processes than maxRunning, and terminates that of a deleted chat', async () => {
  const { service, chat, runs } = await startChat({ maxRunning: 1 })
  const otherChat = await createCommandChat(service)
  await chat.steer('hang')
  await waitForRunCount(runs, 1)
  await otherChat.steer('say Mine')
  expect(await otherChat.status()).toMatchObject({
    phase: 'queued',
    text: expect.stringContaining('free process slot'),
  })
  await chat.act('chat.delete')
  await expect.poll(otherChat.texts).toContain('Mine')
  expect([getProcessStartTime(runs()[0].pid), service.logged]).toEqual([undefined, []])
})

it('hands a chat off to a new conversation, which is prompted to call continue_task', async () => {
  const { chat, runs } = await startChat()
  await chat.steer('hang')
  await waitForRunCount(runs, 1)
  await chat.act('pairing.start', { agent: 'script' })
  await expect
    .poll(() => runs()[1])
    .toMatchObject({ args: ['start', expect.anything()], prompt: expect.stringContaining('continue_task') })
  expect(getProcessStartTime(runs()[0].pid)).toBeUndefined()
})

it('is not blocked by a long message that the agent never fetches, and does not mark it as delivered', async () => {
  const { chat } = await startChat()
  const padding = 'x'.repeat(5000)
  await Promise.all([padding + padding, `say One\n${padding}`, `say Two\n${padding}`].map((text) => chat.steer(text)))
  await expect
    .poll(async () => (await chat.texts()).slice(3))
    .toEqual([expect.stringContaining('not confirmed “xxx'), 'One', 'Two'])
  expect(await chat.receipts()).toEqual(['saved', 'acknowledged', 'acknowledged'])
})

it('shows no final answer after a reply, even if the owner has written since', async () => {
  const { chat, directory } = await startChat()
  await chat.steer('write Four\nnap\nsay Four')
  await expect.poll(chat.texts).toContain('Four')
  await chat.steer('say Thanks')
  writeTestFile(directory, 'wake-up', '')
  await expect.poll(async () => (await chat.texts()).slice(1)).toEqual(['Four', 'say Thanks', 'Thanks'])
})
