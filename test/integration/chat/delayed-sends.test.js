import { randomUUID } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import { startWorkingChat } from '../../support/service.js'

const sendMessage = (chat, text, fields) => chat.act('chat.send', { id: randomUUID(), text, ...fields })
const getOwnerTexts = async (chat) =>
  (await chat.messages()).filter(({ role }) => role === 'user').map(({ text }) => text)

async function askQuestion(chat, message, options) {
  await chat.call('chat_write', { message, options, seen: (await chat.summary()).lastSeq })
  return (await chat.summary()).questionSeq
}

describe('expectedGoalRevision', () => {
  it('rejects each mutating command at another revision, and no other text', async () => {
    const { chat } = await startWorkingChat()
    const goal = await chat.act('goal.set', { markdown: 'A later goal' })
    const staleFields = { expectedGoalRevision: 0 }
    for (const command of ['/goal clear', '/goal run', '/goal stop', '/goal set Another'])
      await expect(sendMessage(chat, command, staleFields)).rejects.toMatchObject({ code: 'stale_revision' })
    expect(await sendMessage(chat, '/goal status', staleFields)).not.toHaveProperty('goalRevision')
    expect((await sendMessage(chat, 'plain text', staleFields)).state).toBe('queued')
    expect(await chat.act('goal.get')).toMatchObject({ revision: goal.revision, markdown: 'A later goal' })
    const clearResult = await sendMessage(chat, '/goal clear', { expectedGoalRevision: goal.revision })
    expect(clearResult.goalRevision).toBe(goal.revision + 1)
  })
})

describe('expectedStopCount', () => {
  it('rejects a steer, an answer and /goal run that would clear a newer Stop', async () => {
    const { chat } = await startWorkingChat()
    await chat.act('goal.set', { markdown: 'Ship it' })
    const replyToSeq = await askQuestion(chat, 'Deploy?', ['Yes'])
    await chat.act('chat.stop')
    for (const [text, fields] of [
      ['go', { replyToSeq: null }],
      ['Yes', { replyToSeq }],
      ['/goal run', {}],
    ]) {
      const pendingSend = sendMessage(chat, text, { mode: 'steer', expectedStopCount: 0, ...fields })
      await expect(pendingSend).rejects.toMatchObject({ code: 'chat_stopped' })
    }
    expect((await sendMessage(chat, 'later', { mode: 'queue', expectedStopCount: 0 })).state).toBe('queued')
    expect(await chat.summary()).toMatchObject({ stopped: true, stopCount: 1, questionSeq: replyToSeq })
    expect([await getOwnerTexts(chat), (await chat.act('goal.get')).status]).toEqual([[], 'paused'])
    await sendMessage(chat, 'go', { mode: 'steer', expectedStopCount: 1 })
    expect((await chat.summary()).stopped).toBe(false)
  })

  it.each([
    ['queue.steer', { id: 'later' }],
    ['chat.resume', {}],
    ['goal.run', {}],
  ])('rejects a %s that would clear a newer Stop', async (action, input) => {
    const { chat } = await startWorkingChat()
    await chat.queue('later', 'later')
    await chat.act('goal.set', { markdown: 'Ship it.' })
    await chat.act('chat.stop')
    await chat.act('chat.resume')
    await chat.act('chat.stop')
    await expect(chat.act(action, { ...input, expectedStopCount: 1 })).rejects.toMatchObject({ code: 'chat_stopped' })
    expect(await chat.summary()).toMatchObject({ stopped: true, queued: 1 })
    await chat.act(action, { ...input, expectedStopCount: 2 })
    expect((await chat.summary()).stopped).toBe(false)
  })

  it('accepts a repeated id, and a steer after the Stop was cleared', async () => {
    const { chat } = await startWorkingChat()
    const fields = { mode: 'steer', expectedStopCount: 0 }
    await sendMessage(chat, 'first', { ...fields, id: 'first' })
    await chat.act('chat.stop', { id: 'stop' })
    expect((await sendMessage(chat, 'first', { ...fields, id: 'first' })).state).toBe('saved')
    await chat.act('chat.resume')
    await chat.act('chat.stop', { id: 'stop' })
    await sendMessage(chat, 'second', fields)
    expect(await getOwnerTexts(chat)).toEqual(['first', 'second'])
  })
})

it('rejects a message that arrives after chat.cancelSend, and reports one that arrived before', async () => {
  const { chat } = await startWorkingChat()
  await sendMessage(chat, 'early', { id: 'early' })
  expect(await chat.act('chat.cancelSend', { id: 'early' })).toEqual({ isCancelled: false })
  expect(await chat.act('chat.cancelSend', { id: 'late' })).toEqual({ isCancelled: true })
  expect(await chat.act('chat.cancelSend', { id: 'late' })).toEqual({ isCancelled: true })
  await expect(sendMessage(chat, 'late', { id: 'late' })).rejects.toMatchObject({ code: 'send_cancelled' })
  expect(await chat.queued()).toEqual(['early'])
})

describe('an answer that equals an option', () => {
  it.each(['/goal clear', '//goal clear', '/goal nonsense'])('is saved verbatim: %s', async (option) => {
    const { chat } = await startWorkingChat()
    await chat.act('goal.set', { markdown: 'Ship it' })
    await sendMessage(chat, option, { replyToSeq: await askQuestion(chat, 'Next?', [option]) })
    await askQuestion(chat, 'And now?', [option])
    await sendMessage(chat, option)
    expect([await getOwnerTexts(chat), (await chat.act('goal.get')).markdown]).toEqual([[option, option], 'Ship it'])
  })

  it.each([
    ['message', (chat) => chat.steer('Fix the build')],
    ['goal', (chat) => chat.act('goal.set', { markdown: 'Fix the build' })],
  ])('does not set the title, which the first %s then does', async (_, sendRequest) => {
    const { chat } = await startWorkingChat()
    for (const option of ['Yes', 'No'])
      await sendMessage(chat, option, { replyToSeq: await askQuestion(chat, 'Ready?', [option]) })
    expect((await chat.summary()).title).toBe('On it.')
    await sendRequest(chat)
    await chat.steer('Another request')
    expect((await chat.summary()).title).toBe('Fix the build')
  })
})
