import { expect, it } from 'vitest'
import { startWorkingChat } from '../../support/service.js'

it('restores a trashed message to its position, with its edit and its files', async () => {
  const { service, chat } = await startWorkingChat()
  await chat.queue('first', 'a')
  await chat.sendFiles('draft', [await chat.upload('notes.txt', 'file content')], 'queue', 'b')
  await chat.act('queue.edit', { id: 'b', text: 'second', expectedRevision: 1 })
  await chat.queue('third', 'c')
  const expected = await chat.act('queue.get', { id: 'b' })

  await chat.act('queue.remove', { id: 'b' })
  await chat.queue('fourth')
  for (let attempt = 0; attempt < 2; attempt++) await chat.act('queue.restore', { id: 'b' })
  expect(await chat.queued()).toEqual(['first', 'second', 'third', 'fourth'])
  expect(await chat.act('queue.get', { id: 'b' })).toEqual(expected)

  await chat.act('queue.steer', { id: 'b' })
  const [{ url }] = (await chat.messages()).at(-1).attachments
  expect(await (await fetch(service.owner().origin + url)).text()).toBe('file content')
})

it.each([
  ['five minutes', (service) => service.clock.advance(300_000)],
  ['a restart', (service) => service.restart()],
])('fails with undo_expired after %s', async (_, expire) => {
  const { service, chat } = await startWorkingChat()
  await chat.queue('secret', 'a')
  await chat.act('queue.remove', { id: 'a' })
  await expire(service)
  await expect(chat.act('queue.restore', { id: 'a' })).rejects.toMatchObject({ code: 'undo_expired' })
})
