import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { applyContentChange } from '../../../plugins/lib/bounded-output.ts'
import { startTimelineChat } from './support.js'

/** Returns a function that resolves with the payloads of the events on `topics` since its previous call. */
async function subscribeToTopics(service, topics) {
  let { cursor } = await service.act('events.poll', { after: 0, topics })
  return async (type) => {
    const batch = await service.act('events.poll', { after: cursor, topics })
    cursor = batch.cursor
    return batch.events.filter((event) => event.type === type).map(({ data }) => data)
  }
}

it.each([
  ['text', 'chat', 'timeline.changed'],
  ['command', 'timeline', 'timeline.contentChanged'],
])('yields the whole output of a %s item from any snapshot and the later events', async (kind, topic, type) => {
  const { service, chat, saveItem, appendOutput, getItem } = await startTimelineChat()
  const readEvents = await subscribeToTopics(service, [`${topic}:${chat.chatId}`])
  const operation = fc.oneof(fc.constantFrom('snapshot', 'publish', 'replace'), fc.constantFrom(1, 7, 15_000, 40_000))
  let itemCount = 0
  await fc.assert(
    fc.asyncProperty(fc.array(operation, { minLength: 5, maxLength: 12 }), async (operations) => {
      const id = `item ${itemCount++}`
      saveItem({ id, kind })
      const snapshots = [await getItem(id)]
      for (const [index, step] of [...operations, 1].entries()) {
        if (step === 'snapshot') snapshots.push(await getItem(id))
        else if (step === 'publish') await service.clock.pass(300)
        else if (step === 'replace') saveItem({ id, output: `replaced ${index}` })
        else appendOutput(id, index.toString(36).repeat(step))
      }
      const expected = await getItem(id)
      const events = await readEvents(type)
      for (const snapshot of snapshots) {
        const contents = events
          .filter(({ revision }) => revision > snapshot.revision)
          .flatMap((event) => event.contents)
        expect(contents.reduce(applyContentChange, snapshot).output).toBe(expected.output)
      }
    }),
    { seed: 17, numRuns: 15 },
  )
})

it('coalesces a burst into one event, which omits the output of commands', async () => {
  const { service, services, chat, saveItem, appendOutput } = await startTimelineChat()
  const readEvents = await subscribeToTopics(service, [`chat:${chat.chatId}`])
  saveItem({ id: 'test', kind: 'command', title: 'npm test', output: 'passed' })
  saveItem({ id: 'text', kind: 'text' })
  for (const character of 'Done') appendOutput('text', character)
  expect(await readEvents('timeline.changed')).toMatchObject([
    {
      items: [{ id: 'test' }, { id: 'text' }],
      groups: [{ seq: 1, stepCount: 1, textCount: 1 }],
      runningStep: { id: 'test' },
      contents: [{ id: 'text', appendedText: 'Done' }],
    },
  ])
  services.timeline.removeItem(chat.chatId, 'text')
  services.timeline.closeItems(chat.chatId, 'interrupted')
  await service.clock.pass(20)
  const [change] = await readEvents('timeline.changed')
  expect(change).toMatchObject({ items: [{ status: 'interrupted' }], removedIds: ['text'], groups: [{ textCount: 0 }] })
  expect(change.runningStep).toBeUndefined()
})

it("publishes a chat's activity only when its label has changed, and keeps it out of the chat's view", async () => {
  const { service, services, chat, saveItem, appendOutput } = await startTimelineChat()
  const { chatId } = chat
  const readEvents = await subscribeToTopics(service, ['chats'])
  saveItem({ id: 'short', kind: 'tool', title: 'Read a.js' })
  await service.clock.pass(100)
  saveItem({ id: 'short', status: 'completed' })
  saveItem({ id: 'test', kind: 'command', title: 'npm\n  test' })
  saveItem({ id: 'plan', kind: 'plan' })
  for (let index = 0; index < 5; index++) {
    appendOutput('test', '.')
    await service.clock.pass(500)
  }
  expect(await service.act('timeline.listActivity')).toEqual({ chats: [{ chatId, label: 'Running npm test' }] })
  expect(JSON.stringify(await chat.act('chat.view'))).not.toContain('npm')
  services.timeline.closeItems(chatId, 'completed')
  await service.clock.pass(500)
  expect(await readEvents('timeline.activityChanged')).toEqual([{ chatId, label: 'Running npm test' }, { chatId }])
})
