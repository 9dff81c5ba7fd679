import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Chat, GoalReports, InboxContributors, Usage } from '../../../plugins/contracts/index.ts'
import { startControlledSessions } from '../../support/controlled-sessions.js'
import { writeTestFile } from '../../support/directories.js'
import { addGoalHelpers, createGitDirectory, startProjectChat } from '../../support/goals.js'
import { createUnsentOutcome, startWithDriver } from '../../support/scripted-driver.js'
import { startService, startWorkingChat } from '../../support/service.js'

const MINUTE_MS = 60_000
const listItems = async (service, section) => (await service.act('inbox.list'))[section].items
const pressButton = (service, { chat, buttons }, label) => {
  const { action, input } = buttons.find((button) => button.label === label)
  return service.act(action, { ...input, chatId: chat.id })
}

async function completeRequest(chat, message) {
  await chat.steer('Do it.')
  await chat.call('chat_read')
  await chat.call('chat_write', { message })
  await chat.listen('turn_completed')
}

it('lists a blocked and a paused goal, also when archived, with buttons bound to their revision', async () => {
  const { service, chat } = await startWorkingChat()
  await addGoalHelpers(chat).startGoal()
  expect(await listItems(service, 'running')).toMatchObject([{ label: 'Working on the goal', text: 'Ship it' }])
  const { revision } = await chat.call('goal_read')
  await chat.call('goal_finish', { expectedRevision: revision, status: 'blocked', reason: 'No key.' })
  await chat.act('chat.archive', { archived: true })
  await service.restart()
  const [blockedItem, ...otherItems] = await listItems(service, 'needsOwner')
  expect(blockedItem).toMatchObject({ state: 'refused', text: 'No key.', chat: { archived: true } })
  expect(otherItems).toEqual([])

  await pressButton(service, blockedItem, 'Run the goal')
  expect(await listItems(service, 'needsOwner')).toEqual([])
  await chat.act('goal.pause')
  expect(await listItems(service, 'needsOwner')).toMatchObject([{ state: 'stuck', label: 'Goal paused' }])
  await expect(pressButton(service, blockedItem, 'Run the goal')).rejects.toMatchObject({ code: 'stale_revision' })
})

it('lists a chat as stuck once its agent is silent, until it is stopped', async () => {
  const { service } = await startWorkingChat()
  expect(await listItems(service, 'running')).toMatchObject([{ state: 'running' }])
  await service.clock.pass(30 * MINUTE_MS)
  const [item] = await listItems(service, 'needsOwner')
  expect(item.state).toBe('stuck')
  await pressButton(service, item, 'Stop')
  expect(await service.act('inbox.getCounts')).toEqual({ needsOwnerCount: 0, unseenCount: 0 })
})

it('lists a retry with its time, and a failure with its controls', async () => {
  const { service, driver, pass, pairedChat } = await startWithDriver()
  const chat = await pairedChat()
  driver.script.push(createUnsentOutcome('editor'), createUnsentOutcome('needs_owner'))
  await chat.steer('Go on.')
  await pass(240)
  const { until } = await chat.status()
  expect(await listItems(service, 'running')).toMatchObject([{ label: 'Waiting to retry', until }])
  await service.clock.pass(until - service.clock.now())
  const [item] = await listItems(service, 'needsOwner')
  expect(item.state).toBe('failed')
  await pressButton(service, item, 'Dismiss')
  expect(await listItems(service, 'needsOwner')).not.toContainEqual(expect.objectContaining({ state: 'failed' }))
})

it('lists a sleeping goal once, with the end of its sleep', async () => {
  const { service, createChat, takeTurn } = await startControlledSessions()
  const chat = await createChat()
  await chat.runGoal()
  const turn = await takeTurn()
  await turn.call('goal_sleep', { durationSeconds: 3600, reason: 'CI is running' })
  const expectedItem = { state: 'waiting', until: service.clock.now() + 60 * MINUTE_MS }
  expect(await listItems(service, 'running')).toMatchObject([expectedItem])
  turn.end()
  await chat.waitForPhase('deferred')
  expect(await listItems(service, 'running')).toMatchObject([expectedItem])
})

it("lists a completed goal once, with its check and the goal's own diff size and cost", async () => {
  const { service, chat, directory } = await startProjectChat({ directory: createGitDirectory({ 'a.txt': 'a\n' }) })
  const usage = await service.kernel.use(Usage)
  usage.recordUsage(chat.chatId, 'test', { costUsd: 1 })
  await chat.startGoal({ checkCommand: 'true' })
  await (await service.kernel.use(GoalReports)).getBaselineSnapshot(chat.chatId)
  writeTestFile(directory, 'a.txt', 'b\nc\n')
  usage.recordUsage(chat.chatId, 'test', { costUsd: 0.5 })
  await chat.claimCompletion()
  await expect.poll(async () => (await chat.getGoal()).status).toBe('completed')
  await chat.listen('turn_completed')
  expect(await listItems(service, 'finished')).toMatchObject([
    {
      label: 'Goal completed',
      passedCheck: 'true',
      changes: { fileCount: 1, additions: 2, deletions: 1 },
      costUsd: 0.5,
    },
  ])
})

it('keeps a completion until it has been seen, and clears none that is newer than the listing', async () => {
  const service = await startService()
  const chats = await Array.fromAsync([1, 2, 3], () => service.openChat())
  await completeRequest(chats[0], 'First.')
  await completeRequest(chats[1], 'Second.')
  const [second, first] = await listItems(service, 'finished')
  expect(first).not.toHaveProperty('passedCheck')
  await service.act('inbox.markSeen', { ids: [first.id] })
  await service.restart()
  expect(await listItems(service, 'finished')).toMatchObject([{ isSeen: false }, { isSeen: true }])
  await service.clock.pass(30 * MINUTE_MS)
  expect(await listItems(service, 'finished')).toMatchObject([{ text: 'Second.' }])

  await chats[2].steer('Do it.')
  await chats[2].call('chat_read')
  ;(await service.kernel.use(Chat)).postEntry(chats[2].chatId, { role: 'warning', text: 'The model refused.' })
  await chats[2].listen('turn_completed')
  await service.act('inbox.clear', { throughId: second.id })
  expect(await listItems(service, 'finished')).toMatchObject([{ state: 'refused', text: 'The model refused.' }])
  await chats[2].act('chat.delete')
  expect((await service.act('inbox.list')).finished).toEqual({ items: [], totalCount: 0 })
})

it('lists the text of a completion without its Markdown', async () => {
  const { service, chat } = await startWorkingChat()
  await completeRequest(chat, '**Fixed** `a.js`')
  expect(await listItems(service, 'finished')).toMatchObject([{ text: 'Fixed a.js' }])
})

it('bounds the items of a plugin, and omits those of a contributor that fails', async () => {
  const createItem = (_, index) => ({ key: String(index), state: 'asking', label: 'Review' })
  const contributors = [
    { name: 'invalid', listItems: () => [{ key: 'a', state: 'unknown', label: 'Invalid' }] },
    { name: 'reviews', listItems: () => Array.from({ length: 30 }, createItem) },
  ]
  const plugin = definePlugin({ name: 'reviews', setup: (ctx) => void ctx.add(InboxContributors, ...contributors) })
  const { service } = await startWorkingChat({ plugins: [plugin] })
  const { items, totalCount } = (await service.act('inbox.list')).needsOwner
  expect([items.length, totalCount]).toEqual([20, 30])
  expect(service.logged).toContainEqual(expect.objectContaining({ contributor: 'invalid' }))
  await expect(service.act('inbox.list', { limit: 201 })).rejects.toThrow('limit')
})
