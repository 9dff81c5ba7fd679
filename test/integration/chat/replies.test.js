import { randomUUID } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import { Delivery } from '../../../plugins/contracts/index.ts'
import { getTexts } from '../../support/clients.js'
import { startSilentChat } from '../../support/scripted-driver.js'
import { startWorkingChat } from '../../support/service.js'

const sendMessage = (chat, text, fields) => chat.act('chat.send', { id: randomUUID(), text, ...fields })

async function askQuestion(chat, message, options = ['Yes', 'No']) {
  await chat.call('chat_write', { message, options, seen: (await chat.summary()).lastSeq })
  return (await chat.summary()).questionSeq
}

describe('a message that is not an answer', () => {
  it.each([['queue'], [undefined]])('stays queued in mode %s, and the question stays open', async (mode) => {
    const { chat } = await startWorkingChat()
    const questionSeq = await askQuestion(chat, 'Deploy now?')
    const { result } = await chat.listen('chat_await')
    expect((await sendMessage(chat, 'yes, wipe staging', { mode, replyToSeq: null })).state).toBe('queued')
    expect(await chat.summary()).toMatchObject({ questionSeq, replyToSeq: questionSeq, needsOwner: true })

    await sendMessage(chat, 'No', { mode: 'queue', replyToSeq: questionSeq })
    expect((await result).messages).toEqual([{ seq: 3, text: 'No' }])
    expect(await chat.queued()).toEqual(['yes, wipe staging'])
  })

  it('stays queued while the agent waits without a marked question', async () => {
    const { chat } = await startWorkingChat()
    const { result } = await chat.listen('chat_await')
    expect((await sendMessage(chat, 'next task', { mode: 'queue', replyToSeq: null })).state).toBe('queued')
    await sendMessage(chat, 'go on', { replyToSeq: (await chat.summary()).replyToSeq })
    expect(getTexts(await result)).toEqual(['go on'])
  })

  it.each([
    ['a steer', (chat) => sendMessage(chat, 'yes, also lint', { mode: 'steer', replyToSeq: null })],
    ['a queued message that is steered', (chat) => chat.act('queue.steer', { id: 'lint' })],
  ])('is marked as such for the agent: %s', async (_, steer) => {
    const { chat } = await startWorkingChat()
    await chat.queue('yes, also lint', 'lint')
    const questionSeq = await askQuestion(chat, 'Deploy now?')
    await steer(chat)
    const result = await chat.call('chat_await')
    expect(result.messages).toEqual([{ seq: 3, text: 'yes, also lint', replyTo: null }])
    expect(result.next).toContain('still open')
    expect(await chat.summary()).toMatchObject({ questionSeq, status: 'needs_owner' })
  })

  it('is marked as such in a wake prompt', async () => {
    const { chat, driver, pass } = await startSilentChat()
    await askQuestion(chat, 'Deploy now?')
    await pass(240)
    await sendMessage(chat, 'yes, also lint', { mode: 'steer', replyToSeq: null })
    await pass()
    expect(driver.wakes[0].prompt).toContain('(not an answer to what you asked):\n\nyes, also lint')
  })
})

describe('an answer', () => {
  it('is rejected once its question is closed, and does not answer the next one', async () => {
    const { chat } = await startWorkingChat()
    const firstSeq = await askQuestion(chat, 'Run the tests?')
    await sendMessage(chat, 'No', { replyToSeq: firstSeq })
    await chat.call('chat_read')
    const secondSeq = await askQuestion(chat, 'Drop the database?')
    await expect(sendMessage(chat, 'Yes', { replyToSeq: firstSeq })).rejects.toMatchObject({ code: 'question_closed' })
    expect(await chat.summary()).toMatchObject({ questionSeq: secondSeq, lastSeq: secondSeq, queued: 0 })
  })

  it('is idempotent on its id after it has closed the question', async () => {
    const { chat } = await startWorkingChat()
    const replyToSeq = await askQuestion(chat, 'Deploy?')
    for (let attempt = 0; attempt < 2; attempt++) {
      expect((await sendMessage(chat, 'Yes', { id: 'answer', replyToSeq })).state).toBe('saved')
    }
    expect(await chat.texts()).toEqual(['On it.', 'Deploy?', 'Yes'])
  })

  it('from two devices concurrently is accepted from only one', async () => {
    const { chat } = await startWorkingChat()
    const replyToSeq = await askQuestion(chat, 'Deploy?')
    const results = await Promise.allSettled(['Yes', 'No'].map((text) => sendMessage(chat, text, { replyToSeq })))
    expect(new Set(results.map(({ status }) => status))).toEqual(new Set(['fulfilled', 'rejected']))
    expect(await chat.texts()).toHaveLength(3)
  })

  it('to an entry that does not exist is rejected with an error that names replyToSeq', async () => {
    const { chat } = await startWorkingChat()
    await expect(sendMessage(chat, 'Yes', { replyToSeq: 9 })).rejects.toThrow('replyToSeq: must be at most 1')
  })
})

describe('a question', () => {
  it('stays open through turn_completed and a crash, and keeps the queue private', async () => {
    const { service, chat } = await startWorkingChat()
    await chat.queue('next task')
    const questionSeq = await askQuestion(chat, 'Also update the docs?')
    const { result } = await chat.listen('turn_completed')
    service.clock.advance(55_000)
    expect(await result).toMatchObject({ status: 'timeout', messages: [] })
    await service.crash()
    expect(await chat.summary()).toMatchObject({ questionSeq, needsOwner: true, queued: 1 })

    await sendMessage(chat, 'No', { replyToSeq: questionSeq })
    expect(getTexts(await chat.call('turn_completed'))).toEqual(['No'])
    expect(getTexts(await chat.call('turn_completed', { seen: 3 }))).toEqual(['next task'])
  })

  it.each([
    ['in order', [0, 1]],
    ['in reverse order', [1, 0]],
  ])('can be answered while a second one is open, %s, and replyTo identifies each', async (_, order) => {
    const { chat } = await startWorkingChat()
    const questions = ['Which colour?', 'Which size?']
    const seqs = [await askQuestion(chat, questions[0], ['A']), await askQuestion(chat, questions[1], ['A'])]
    expect((await chat.summary()).openQuestionSeqs).toEqual(seqs)
    for (const index of order) await sendMessage(chat, 'A', { replyToSeq: seqs[index] })
    const { messages } = await chat.call('chat_await')
    expect(messages.map(({ replyTo }) => replyTo)).toEqual(order.map((index) => questions[index]))
    expect(await chat.summary()).toMatchObject({ openQuestionSeqs: [], needsOwner: false })
  })

  it('is closed by typed text that answers a later one', async () => {
    const { chat } = await startWorkingChat()
    await askQuestion(chat, 'Which colour?')
    await sendMessage(chat, 'Blue, and large', { replyToSeq: await askQuestion(chat, 'Which size?') })
    expect((await chat.summary()).openQuestionSeqs).toEqual([])
  })

  it('that raced with a steer prevents a wake from releasing the queue', async () => {
    const { service, chat } = await startWorkingChat()
    await chat.queue('next task')
    await chat.steer('use blue')
    await chat.call('chat_write', { message: 'Which size?', question: true })
    await chat.call('chat_read', { seen: 2 })
    expect((await service.kernel.use(Delivery)).getBacklog(chat.chatId).hasQueued).toBe(false)
  })
})

describe('Stop', () => {
  it('defers an answer in mode queue until Resume, then delivers it as the answer', async () => {
    const { chat } = await startWorkingChat()
    const replyToSeq = await askQuestion(chat, 'Deploy?')
    await chat.act('chat.stop')
    await sendMessage(chat, 'Yes', { mode: 'queue', replyToSeq })
    expect(await chat.call('chat_await')).toMatchObject({ status: 'stopped', messages: [] })
    await chat.act('chat.resume')
    expect([getTexts(await chat.call('chat_read')), await chat.queued()]).toEqual([['Yes'], []])
  })

  it.each([
    ['works', () => {}],
    ['waits for an answer', (chat) => askQuestion(chat, 'Deploy?')],
  ])('is not cleared by queueing while the agent %s', async (_, prepare) => {
    const { chat } = await startWorkingChat()
    await prepare(chat)
    await chat.act('chat.stop')
    expect((await chat.queue('for later')).state).toBe('queued')
    expect(await chat.call('turn_completed')).toMatchObject({ status: 'stopped', messages: [] })
    await chat.steer('go on')
    expect([getTexts(await chat.call('chat_read')), await chat.queued()]).toEqual([['go on'], ['for later']])
  })
})
