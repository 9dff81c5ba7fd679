import { describe, expect, it } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { startWorkingChat } from '../../support/service.js'

describe('receipts', () => {
  it('go from saved to delivered to acknowledged, and each survives a crash', async () => {
    const { service, chat } = await startWorkingChat()
    async function getReceiptAfterCrash() {
      await service.crash()
      return (await chat.receipts())[0]
    }
    await chat.steer('hello')
    expect(await getReceiptAfterCrash()).toBe('saved')
    expect(await chat.call('chat_read', { seen: 0 })).toEqual({
      status: 'messages',
      chatId: chat.chatId,
      messages: [{ seq: 2, text: 'hello' }],
      more: false,
      next: expect.stringContaining('seen 2'),
    })
    expect(await getReceiptAfterCrash()).toBe('delivered')
    expect(await chat.call('chat_read', { seen: 2 })).toMatchObject({ status: 'ok', messages: [] })
    expect(await getReceiptAfterCrash()).toBe('acknowledged')
  })

  it('ignore a seen value that covers an undelivered message', async () => {
    const { chat } = await startWorkingChat()
    await chat.steer('hello')
    expect(getTexts(await chat.call('chat_read', { seen: 99 }))).toEqual(['hello'])
  })

  it('without seen, acknowledge and list the previously delivered messages', async () => {
    const { chat } = await startWorkingChat()
    await chat.steer('hello')
    await chat.call('chat_read')
    expect(await chat.call('chat_read')).toMatchObject({ messages: [], acknowledged: [{ seq: 2, preview: 'hello' }] })
    expect(await chat.call('chat_read', { seq: 2, seen: null })).toMatchObject({
      messages: [{ text: 'hello' }],
      next: expect.stringContaining('only if you have not yet'),
    })
  })
})

describe('redeliveries', () => {
  it('happen at most twice; then the message is listed as unconfirmed, unblocks the queue and causes a warning', async () => {
    const { chat } = await startWorkingChat()
    await chat.steer('hello')
    await chat.queue('next')
    const completeTurn = () => chat.call('turn_completed', { seen: 0 })
    expect((await completeTurn()).messages).toEqual([{ seq: 2, text: 'hello' }])
    for (let attemptIndex = 0; attemptIndex < 2; attemptIndex++)
      expect((await completeTurn()).messages).toEqual([{ seq: 2, text: 'hello', repeated: true }])
    expect(await completeTurn()).toMatchObject({
      messages: [{ text: 'next' }],
      unconfirmed: [{ seq: 2, preview: 'hello' }],
    })
    expect((await chat.messages())[2]).toMatchObject({ role: 'warning', text: expect.stringContaining('“hello”') })
    expect(await chat.receipts()).toEqual(['delivered', 'delivered'])
    await chat.call('chat_read', { seen: 4 })
    expect(await chat.receipts()).toEqual(['acknowledged', 'acknowledged'])
  })

  it.each(['chat_await', 'turn_completed'])(
    'happen once for a message that %s delivered, without seen',
    async (tool) => {
      const { chat } = await startWorkingChat()
      await chat.steer('hello')
      await chat.call(tool)
      expect((await chat.call(tool)).messages).toEqual([{ seq: 2, text: 'hello', repeated: true }])
      expect(await chat.call('chat_read')).toMatchObject({ messages: [], acknowledged: [{ seq: 2 }] })
    },
  )

  it('are skipped if the next call is chat_write', async () => {
    const { chat } = await startWorkingChat()
    await chat.steer('hello')
    await chat.call('chat_await')
    expect(await chat.call('chat_write', { message: 'Hi.' })).toMatchObject({
      messages: [],
      acknowledged: [{ seq: 2 }],
    })
  })
})

describe('waits', () => {
  it('deliver a message to the new wait when an earlier one was abandoned', async () => {
    const { chat } = await startWorkingChat()
    await chat.listen('chat_await')
    await chat.steer('hello')
    expect(getTexts(await chat.call('chat_await'))).toEqual(['hello'])
  })

  it('end, consuming nothing, at a newer call of the same chat', async () => {
    const { chat } = await startWorkingChat()
    const { result: older } = await chat.listen('chat_await')
    const newerWait = chat.call('chat_await')
    expect(await older).toMatchObject({ status: 'cancelled', messages: [] })
    await chat.steer('hello')
    expect((await newerWait).messages).toEqual([{ seq: 2, text: 'hello' }])
  })

  it('time out after 55 seconds, and after an hour of that let the agent end its turn', async () => {
    const { service, chat } = await startWorkingChat()
    async function waitUntilTimeout() {
      const { result } = await chat.listen('turn_completed')
      service.clock.advance(55_000)
      return result
    }
    expect(await waitUntilTimeout()).toMatchObject({
      status: 'timeout',
      messages: [],
      next: 'Nothing yet: call turn_completed again.',
    })
    service.clock.advance(59 * 60_000)
    expect(await waitUntilTimeout()).toMatchObject({
      status: 'timeout',
      mayEndTurn: true,
      next: expect.stringContaining('may end'),
    })
    await chat.call('chat_write', { message: 'One more thing.' })
    expect((await waitUntilTimeout()).mayEndTurn).toBeUndefined()
  })
})

describe('size', () => {
  it('pages many messages in order', async () => {
    const { chat } = await startWorkingChat()
    const sentTexts = Array.from({ length: 7 }, (_, n) => String(n).repeat(3000))
    for (const text of sentTexts) await chat.steer(text)
    const pages = [await chat.call('chat_read'), await chat.call('chat_read'), await chat.call('chat_read')]
    expect(pages.map(({ more }) => more)).toEqual([true, true, false])
    expect(pages.flatMap(getTexts)).toEqual(sentTexts)
  })

  it.each([
    ['by offset', (part) => ({ seq: part.seq, offset: part.nextOffset })],
    ['by seen', (part) => ({ seen: part.seq })],
  ])(
    'delivers a long message in parts, %s, and acknowledges it only after the last part',
    async (_, buildNextArguments) => {
      const { chat } = await startWorkingChat()
      const longText = `a${'😀'.repeat(12_000)}\u0000end`
      await chat.steer(longText)
      await chat.steer('after')
      const parts = (await chat.call('chat_read', { seen: 0 })).messages
      while (parts.at(-1).nextOffset) {
        expect(await chat.receipts()).toEqual(['delivered', 'saved'])
        parts.push((await chat.call('chat_read', buildNextArguments(parts.at(-1)))).messages[0])
      }
      expect(parts.map(({ text }) => text.isWellFormed())).toEqual([true, true, true])
      expect(parts.map(({ text }) => text).join('')).toBe(longText)
      expect(getTexts(await chat.call('chat_read', { seen: 2 }))).toEqual(['after'])
      expect(await chat.receipts()).toEqual(['acknowledged', 'delivered'])
    },
  )

  it('does not count a part as read that the agent skipped', async () => {
    const { chat } = await startWorkingChat()
    await chat.steer('x'.repeat(35_000))
    await chat.call('chat_read', { seen: 0 })
    await chat.call('chat_read', { seq: 2, offset: 34_000 })
    expect((await chat.call('chat_read', { seen: 2 })).messages).toMatchObject([{ seq: 2, offset: 10_000 }])
  })

  it('accepts a message of 1 MiB and rejects one more byte, from the owner or the agent', async () => {
    const { chat } = await startWorkingChat()
    const largestText = 'é'.repeat(2 ** 19)
    expect((await chat.call('chat_write', { message: `${largestText}!` })).error.code).toBe('message_too_large')
    await expect(chat.steer(`${largestText}!`)).rejects.toThrow('over the limit of 1 MiB')
    await expect(chat.steer(' \n')).rejects.toMatchObject({ code: 'empty_message' })
    await chat.steer(largestText)
    expect(getTexts(await chat.act('chat.messages'))).toEqual(['On it.', largestText])
  })
})

describe('repeated writes', () => {
  it('keep one owner message for one id, across a crash, and two for two', async () => {
    const { service, chat } = await startWorkingChat()
    await chat.steer('hello', 'a')
    await service.crash()
    expect(await chat.steer('hello', 'a')).toEqual({ id: 'a', state: 'saved' })
    await chat.steer('hello', 'b')
    await expect(chat.steer('other', 'a')).rejects.toMatchObject({ code: 'id_reused' })
    expect(getTexts(await chat.call('chat_read'))).toEqual(['hello', 'hello'])
  })

  it('post one agent message for one requestId, and redeliver the messages of the lost result', async () => {
    const { service, chat } = await startWorkingChat()
    await chat.steer('hello')
    const write = () => chat.call('chat_write', { message: 'Done.', requestId: 'r1' })
    await write()
    await service.crash()
    expect((await write()).messages).toEqual([{ seq: 2, text: 'hello', repeated: true }])
    expect(getTexts(await chat.act('chat.messages'))).toEqual(['On it.', 'hello', 'Done.'])
  })

  it('do not reopen a question that has been answered', async () => {
    const { chat } = await startWorkingChat()
    const ask = (seen) => chat.call('chat_write', { message: 'Sure?', question: true, requestId: 'q', seen })
    await ask(0)
    await chat.queue('yes')
    await chat.call('chat_await')
    await ask(3)
    expect(await chat.summary()).toMatchObject({ activity: 'working' })
  })
})

it('pages the transcript backwards, oldest first', async () => {
  const { chat } = await startWorkingChat()
  for (const text of ['b', 'c', 'd']) await chat.steer(text)
  expect(await chat.act('chat.messages', { limit: 2 })).toMatchObject({
    messages: [{ seq: 3 }, { seq: 4 }],
    hasMore: true,
  })
  expect(await chat.act('chat.messages', { before: 3 })).toMatchObject({
    messages: [{ seq: 1 }, { seq: 2 }],
    hasMore: false,
  })
})
