import { describe, expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { ChatChanged, ChatDetails, Queue, RequestCompleted } from '../../../plugins/contracts/index.ts'
import { getTexts } from '../../support/clients.js'
import { startSilentChat, createUnsentOutcome } from '../../support/scripted-driver.js'
import { startService, startWorkingChat } from '../../support/service.js'

const getStatus = async (chat) => (await chat.summary()).status

async function waitUntilTimeout(service, chat, tool, args) {
  const { result } = await chat.listen(tool, args)
  service.clock.advance(55_000)
  await result
}

describe('status', () => {
  it.each([
    ['a message', (chat) => chat.send('Do this')],
    ['a goal', (chat) => chat.act('goal.set', { markdown: 'Ship' }).then(() => chat.act('goal.run'))],
  ])('is not working after %s until the agent calls', async (_, assignWork) => {
    const { service, chat } = await startWorkingChat()
    await waitUntilTimeout(service, chat, 'turn_completed')
    await assignWork(chat)
    expect(await getStatus(chat)).toBe('not_listening')
    await service.restart()
    expect(await getStatus(chat)).toBe('not_listening')
    await chat.call('chat_read')
    expect(await getStatus(chat)).toBe('working')
    service.clock.advance(180_000)
    expect(await getStatus(chat)).toBe('silent')
  })

  it('is working immediately when a wait receives the message', async () => {
    const { chat } = await startWorkingChat()
    const { result } = await chat.listen('turn_completed')
    expect(await getStatus(chat)).toBe('listening')
    await chat.send('Do this')
    await result
    expect(await getStatus(chat)).toBe('working')
  })

  it('is not working after a Resume, if the agent was told to end its turn', async () => {
    const { chat } = await startWorkingChat()
    await chat.act('chat.stop')
    await chat.call('chat_read')
    expect(await getStatus(chat)).toBe('stopped')
    await chat.act('chat.resume')
    expect(await getStatus(chat)).toBe('not_listening')
  })
})

it('calls RequestCompleted for a completed message or goal, and for nothing else', async () => {
  let completedCount = 0
  const counter = definePlugin({
    name: 'counter',
    setup: (ctx) => ctx.on(RequestCompleted, () => completedCount++),
  })
  const { service, chat } = await startWorkingChat({ plugins: [counter] })
  const runGoal = () => chat.act('goal.set', { markdown: 'Ship' }).then(() => chat.act('goal.run'))
  async function completeTurn() {
    const { lastSeq: seen } = await chat.summary()
    await chat.call('chat_read')
    await chat.call('goal_read')
    await waitUntilTimeout(service, chat, 'turn_completed', { seen })
    return completedCount
  }

  expect(await completeTurn(), 'a greeting').toBe(0)
  await chat.send('Do this')
  expect(await completeTurn(), 'a message').toBe(1)
  expect(await completeTurn(), 'a repeated completion').toBe(1)

  await chat.send('Do that')
  await chat.call('chat_read')
  await chat.act('chat.stop')
  await chat.call('turn_completed')
  await chat.act('chat.resume')
  expect(await completeTurn(), 'a stopped request').toBe(1)

  await runGoal()
  await chat.act('goal.pause')
  expect(await completeTurn(), 'a paused goal').toBe(1)
  const { revision } = await chat.act('goal.run')
  await chat.call('goal_finish', { expectedRevision: revision, status: 'completed' })
  expect(await completeTurn(), 'a completed goal').toBe(2)
})

describe('an archived chat', () => {
  const isArchived = async (chat) => (await chat.summary()).archived

  it('is unarchived when its agent starts to wait for an answer', async () => {
    const { chat } = await startWorkingChat()
    await chat.act('chat.archive', { archived: true })
    await chat.listen('chat_await')
    await expect.poll(() => isArchived(chat)).toBe(false)
  })

  it('is unarchived when its agent cannot be woken', async () => {
    const { chat, driver, pass } = await startSilentChat()
    driver.script.push(createUnsentOutcome('failed'))
    await chat.steer('Do this')
    await pass()
    await chat.act('chat.archive', { archived: true })
    driver.setStatus({ state: 'unavailable', message: 'Sign in.' })
    await pass(60)
    await expect.poll(() => isArchived(chat)).toBe(false)
  })

  it('stays archived if it already needed the owner when it was archived', async () => {
    const { service, chat } = await startWorkingChat()
    await chat.call('chat_write', { message: 'Deploy?', question: true })
    await chat.act('chat.archive', { archived: true })
    await waitUntilTimeout(service, chat, 'chat_await')
    await service.clock.pass(300_000)
    expect(await isArchived(chat)).toBe(true)
  })
})

it('pages each section of the list independently', async () => {
  const service = await startService()
  const chatIds = []
  for (let index = 0; index < 7; index++) {
    chatIds.push((await service.act('chat.create')).chatId)
    service.clock.advance(1)
  }
  for (const chatId of chatIds.slice(1, 4)) await service.act('chat.archive', { chatId, archived: true })
  for (const chatId of chatIds.slice(4)) await service.act('chat.pin', { chatId, pinned: true })
  const chatList = await service.act('chat.list', { sectionLimits: { pinned: 2, recent: 2, archived: 3 } })
  expect(chatList.chats.map(({ id }) => chatIds.indexOf(id))).toEqual([6, 5, 0, 3, 2, 1])
  expect(chatList.sectionsWithMore).toEqual(['pinned'])
})

it.each([
  ['throws', () => JSON.parse('{')],
  ['is asynchronous', async () => Promise.reject(new Error('late'))],
  ['returns a BigInt', () => 1n],
])('omits only the detail of a contributor that %s', async (_, getDetail) => {
  const changedIds = []
  const plugin = definePlugin({
    name: 'broken',
    setup(ctx) {
      ctx.add(ChatDetails, { name: 'weather', of: getDetail })
      ctx.on(ChatChanged, ({ id }) => void changedIds.push(id))
    },
  })
  const { service, chat } = await startWorkingChat({ plugins: [plugin] })
  await service.clock.pass(0)
  changedIds.length = 0
  await chat.act('goal.set', { markdown: 'Ship' })
  const { details } = await chat.act('chat.view')
  expect(details).toMatchObject({
    goal: { markdown: 'Ship' },
    errors: [{ name: 'weather', message: expect.any(String) }],
  })
  await expect.poll(() => changedIds).toContain(chat.chatId)
})

describe("a goal's hold", () => {
  it('can be removed while the goals plugin is disabled, and is restored when it is enabled', async () => {
    const { service, chat } = await startWorkingChat()
    await chat.act('goal.set', { markdown: 'Ship' })
    for (const text of ['first', 'second']) await chat.queue(text)
    await expect(chat.act('chat.liftHold', { name: 'goal' })).rejects.toMatchObject({ code: 'hold_managed' })

    service.configure({ plugins: { goals: false } })
    await service.restart()
    expect((await chat.summary()).holds).toMatchObject([{ name: 'goal', isOrphaned: true }])
    await chat.act('chat.liftHold', { name: 'goal' })
    expect(getTexts(await chat.call('turn_completed'))).toEqual(['first'])

    service.configure({})
    await service.restart()
    expect((await chat.summary()).holds).toEqual([{ name: 'goal', label: 'the paused goal', needsOwner: false }])
  })
})

it('shows the reason of a Stop by a plugin, and pauses the goal with it', async () => {
  const { service, chat } = await startWorkingChat()
  await chat.act('goal.set', { markdown: 'Ship' })
  await chat.act('goal.run')
  const queue = await service.kernel.use(Queue)
  queue.stopChat(chat.chatId, 'Maintenance.')
  expect((await chat.summary()).holds).toContainEqual(expect.objectContaining({ name: 'stop', reason: 'Maintenance.' }))
  expect(await chat.act('goal.get')).toMatchObject({ status: 'paused', reason: 'Maintenance.' })
})
