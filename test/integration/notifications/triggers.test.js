import { expect, it } from 'vitest'
import { startAlertingService } from '../../support/alerts.js'

async function answerRequest(chat, requestText, reply) {
  await chat.steer(requestText)
  await chat.call('chat_read')
  await chat.call('chat_write', reply)
}

it('sends "Done" for a completed owner request, and not for a greeting or a stopped request', async () => {
  const { chat, receiveAlerts } = await startAlertingService()
  await chat.call('chat_write', { message: 'Hello, I am ready.' })
  await chat.listen('turn_completed')
  expect(await receiveAlerts()).toEqual([])

  await answerRequest(chat, 'Build it', { message: 'Started.' })
  await chat.act('chat.stop')
  await chat.call('turn_completed')
  expect(await receiveAlerts()).toEqual([])

  await answerRequest(chat, 'Test it', { message: 'Tested.' })
  await chat.listen('turn_completed')
  expect(await receiveAlerts()).toEqual(['Done: Build'])
})

it('alerts once for a question that survives turn_completed, and again for the next question', async () => {
  const { chat, receiveAlerts } = await startAlertingService()
  await answerRequest(chat, 'Deploy it', { message: 'Which region?', options: ['EU', 'US'] })
  await chat.listen('turn_completed')
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
  await chat.listen('chat_await')
  expect(await receiveAlerts()).toEqual([])
  await chat.call('chat_write', { message: 'Which size?', options: ['S', 'L'] })
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
})

it('alerts once for two questions in a row, and again for one that follows a reply to the first', async () => {
  const { chat, receiveAlerts } = await startAlertingService()
  await chat.call('chat_write', { message: 'Which region?', options: ['EU', 'US'] })
  await chat.call('chat_write', { message: 'Which size?', options: ['S', 'L'] })
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
  const [replyToSeq] = (await chat.summary()).openQuestionSeqs
  await chat.act('chat.send', { id: 'reply', text: 'EU', replyToSeq })
  await chat.call('chat_read')
  await chat.call('chat_write', { message: 'Which zone?', options: ['A', 'B'] })
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build'])
})
