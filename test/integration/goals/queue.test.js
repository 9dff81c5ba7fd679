import { expect, it } from 'vitest'
import { getTexts } from '../../kit/index.ts'
import { startProjectChat } from '../../support/goals.js'
import { startSilentChat } from '../../support/scripted-driver.js'

it('starts queued goals in order, each with its own check, and keeps them private until then', async () => {
  const { service, chat } = await startProjectChat()
  await chat.startGoal({ checkCommand: 'echo first' })
  const secondGoal = { id: 'second', markdown: 'Secret plan', checkCommand: 'false', turnBudget: 7 }
  expect(await chat.act('goal.enqueue', secondGoal)).toEqual({ id: 'second', state: 'queued' })
  await chat.queue('A message')
  await chat.act('goal.enqueue', { id: 'third', markdown: '/goal clear' })
  expect((await chat.act('goal.enqueue', secondGoal)).state).toBe('queued')
  await expect(chat.act('goal.enqueue', { ...secondGoal, checkCommand: 'true' })).rejects.toMatchObject({
    code: 'id_reused',
  })

  const edit = { id: 'second', expectedRevision: 1, markdown: 'Secret draft', checkCommand: 'echo second' }
  await chat.act('goal.editQueued', edit)
  await expect(chat.act('goal.editQueued', { ...edit, checkCommand: null })).rejects.toMatchObject({
    code: 'stale_revision',
  })
  await chat.act('queue.edit', { id: 'second', expectedRevision: 2, text: 'Secret goal' })
  await chat.act('queue.remove', { id: 'second' })
  await chat.act('queue.restore', { id: 'second' })
  await expect(chat.act('queue.steer', { id: 'second' })).rejects.toMatchObject({ code: 'goal_exists' })
  await service.crash()
  const visibleResults = [await chat.call('chat_read'), await chat.claimCompletion(), await chat.texts()]
  expect(JSON.stringify(visibleResults)).not.toContain('Secret')

  expect(getTexts(await chat.call('turn_completed'))).toEqual(['New goal:\n\nSecret goal'])
  expect((await chat.act('goal.enqueue', secondGoal)).state).toBe('saved')
  await expect(chat.act('goal.editQueued', edit)).rejects.toMatchObject({ code: 'already_released' })
  await chat.call('chat_write', { message: 'Working.' })
  expect(await chat.claimCompletion()).toMatchObject({
    status: 'completed',
    turnBudget: 7,
    turns: 1,
    lastCheck: { output: 'second\n' },
  })
  expect(getTexts(await chat.call('turn_completed'))).toEqual(['A message'])
  await chat.call('chat_write', { message: 'Answered.' })
  await chat.call('turn_completed')
  const thirdGoal = await chat.getGoal()
  expect([thirdGoal.status, thirdGoal.markdown, thirdGoal.checkCommand, thirdGoal.turnBudget]).toEqual([
    'active',
    '/goal clear',
    undefined,
    100,
  ])
})

it('rejects bad input, and leaves a goal queued while its plugin is off', async () => {
  const { service, chat, config } = await startProjectChat()
  await chat.queue('A message', 'message')
  await chat.act('goal.enqueue', { id: 'goal', markdown: 'Ship it' })
  const largeText = 'x'.repeat(70_000)
  for (const [name, input, code] of [
    ['goal.enqueue', { id: 'a', markdown: ' ' }, 'invalid_input'],
    ['goal.enqueue', { id: 'a', markdown: 'A', reviewerAgent: 'nobody' }, 'invalid_input'],
    ['goal.enqueue', { id: 'a', markdown: largeText }, 'goal_too_large'],
    ['goal.enqueue', { id: 'a', markdown: 'A', chatId: 'none' }, 'unknown_chat'],
    ['queue.edit', { id: 'goal', expectedRevision: 1, text: largeText }, 'goal_too_large'],
    ['goal.editQueued', { id: 'message', expectedRevision: 1, markdown: 'A' }, 'invalid_input'],
  ])
    await expect(chat.act(name, input)).rejects.toMatchObject({ code })

  await chat.act('queue.move', { id: 'message' })
  service.configure({ ...config, plugins: { 'goal-queue': false } })
  await service.restart()
  const wait = chat.call('turn_completed')
  await expect.poll(chat.summary).toMatchObject({ activity: 'idle', listening: true, queued: 2 })
  await expect(chat.act('queue.steer', { id: 'goal' })).rejects.toMatchObject({ code: 'unknown_entry_kind' })
  await chat.act('queue.remove', { id: 'goal' })
  await chat.steer('Hello')
  expect(getTexts(await wait).join()).not.toContain('Ship it')
})

it('wakes an absent agent with the revision of the released goal', async () => {
  const { chat, driver, pass } = await startSilentChat()
  await chat.act('goal.enqueue', { id: 'a', markdown: 'Ship it' })
  await pass(3601)
  expect(driver.wakes[0].prompt).toContain('The goal (revision 1) is active')
})
