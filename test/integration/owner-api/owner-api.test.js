import { once } from 'node:events'
import { expect, it } from 'vitest'
import { findValidationError } from '../../../kernel/validation.ts'
import { chatActions } from '../../../plugins/contracts/index.ts'
import { startService, startWorkingChat } from '../../support/service.js'
import { openSocket } from './support.js'

const listMessageTexts = (frames) =>
  frames.flatMap(({ events }) => events.flatMap(({ data }) => data.messages.map(({ text }) => text)))

it('serves health and the app without a token, under a strict policy', async () => {
  const { origin } = (await startService()).owner()
  expect((await fetch(`${origin}/health`)).status).toBe(200)
  const page = await fetch(`${origin}/chats/any`)
  expect(await page.text()).toContain('<title>Backchannel</title>')
  expect(page.headers.get('content-security-policy')).toContain("default-src 'self'")
  expect(page.headers.get('set-cookie')).toBeNull()
  for (const path of ['/missing.js', '/assets/..%2f..%2f..%2fpackage.json']) {
    expect((await fetch(origin + path)).status).toBe(404)
  }
})

it('names the unknown action or invalid field in its error', async () => {
  const { service, chat } = await startWorkingChat()
  await expect(service.act('chat.explode')).rejects.toMatchObject({ code: 'unknown_action' })
  await expect(chat.act('chat.send', { id: '1' })).rejects.toThrow('text: is required')
  await expect(chat.send('a', 'shout')).rejects.toThrow('mode: must be "queue" or "steer"')
  await expect(chat.act('chat.messages', { limt: 5 })).rejects.toThrow('limt: unknown key; did you mean "limit"?')
})

it('returns output that matches the output schemas', async () => {
  const { service, chat } = await startWorkingChat()
  await chat.steer('now')
  await chat.queue('later')
  for (const name of ['chat.list', 'chat.view', 'chat.messages', 'queue.list']) {
    const output = await (name === 'chat.list' ? service : chat).act(name)
    expect(findValidationError(chatActions[name].output, output)).toBeUndefined()
  }
})

it('sends a socket nothing before the owner token, and closes it on any other', async () => {
  const { service, chat } = await startWorkingChat()
  const unauthenticatedSocket = await openSocket(service)
  await chat.steer('private')
  unauthenticatedSocket.socket.send(JSON.stringify({ token: service.agent().token }))
  expect((await once(unauthenticatedSocket.socket, 'close'))[0]).toBe(4401)
  expect(unauthenticatedSocket.frames).toEqual([])
  await expect(openSocket(service, undefined, { origin: 'https://other.test' })).rejects.toThrow('403')
})

it('lets a socket catch up from its cursor, or sends a reset for a stale cursor', async () => {
  const { service, chat } = await startWorkingChat()
  const { token } = service.owner()
  const firstSocket = await openSocket(service, { token })
  await expect.poll(() => firstSocket.frames.length).toBeGreaterThan(0)
  await chat.steer('live')
  await expect.poll(() => listMessageTexts(firstSocket.frames)).toEqual(['live'])
  const lastCursor = firstSocket.frames.at(-1).cursor

  await chat.steer('missed')
  const secondSocket = await openSocket(service, { token, after: lastCursor })
  await expect.poll(() => listMessageTexts(secondSocket.frames)).toEqual(['missed'])

  await service.restart()
  const thirdSocket = await openSocket(service, { token, after: lastCursor })
  await expect.poll(() => thirdSocket.frames[0]).toMatchObject({ reset: true })
})

it('keeps a long poll open until there is an event', async () => {
  const { service, chat } = await startWorkingChat()
  const { cursor } = await service.act('events.poll', { after: 0 })
  const poll = service.act('events.poll', { after: cursor })
  await chat.steer('news')
  expect(listMessageTexts([await poll])).toEqual(['news'])
})
