import { expect, it } from 'vitest'
import { startSilentChat } from '../../support/scripted-driver.js'

it.each([
  ['a new conversation may reuse a requestId', true, 2],
  ['a resumed conversation repeats a requestId', false, 1],
])('after a wake, %s', async (_, isNewConversation, expectedCount) => {
  const { driver, chat, pass } = await startSilentChat()
  const writeReply = () => chat.call('chat_write', { message: 'Done.', requestId: '1' })
  await writeReply()
  await pass(240)
  driver.script.push(async (wake) => {
    wake.commit({ isNewConversation })
    return { kind: 'accepted' }
  })
  await chat.steer('Next')
  await pass()
  expect(driver.wakes.at(-1).prompt).toContain('Next')
  await writeReply()
  await writeReply()
  expect((await chat.messages()).filter(({ text }) => text === 'Done.')).toHaveLength(expectedCount)
})
