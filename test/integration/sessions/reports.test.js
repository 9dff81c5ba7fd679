import { expect, it } from 'vitest'
import { startAlertingService } from '../../support/alerts.js'
import { startSessionChat } from '../../support/sessions.js'

const formatEmitLine = (event) => `emit ${JSON.stringify(event)}`

it('posts each final answer of a turn, even if two have the same text', async () => {
  const { chat } = await startSessionChat()
  const prompt = `${formatEmitLine({ type: 'reply', text: 'Done' })}\nwait go\nsay Done`
  await chat.steer(prompt)
  await chat.waitForLastText('Done')
  chat.writeFile('go')
  await expect.poll(chat.texts).toEqual([prompt, 'Done', 'Done'])
})

it('posts a final answer before its turn ends, and not again at the end', async () => {
  const { chat } = await startSessionChat()
  const prompt = [
    formatEmitLine({ type: 'reply', text: 'Done', itemId: 'answer' }),
    'wait go',
    formatEmitLine({ type: 'turn_end', status: 'completed', reply: 'Done', replyItemId: 'answer' }),
    'wait never',
  ].join('\n')
  await chat.steer(prompt)
  await chat.waitForLastText('Done')
  expect(await chat.summary()).toMatchObject({ status: 'working' })
  chat.writeFile('go')
  await chat.waitForTurnEnd()
  expect(await chat.texts()).toEqual([prompt, 'Done'])
})

it('posts the result of a background command, and raises an alert for a failure after "Done"', async () => {
  let alertingFixture
  async function start({ plugins, config }) {
    alertingFixture = await startAlertingService({ ...config, plugins })
    return alertingFixture.service
  }
  const { chat } = await startSessionChat({ start })
  const event = { type: 'background_command_end', command: 'make' }
  const formatDelayedLine = (fileName, fields) => `emitAfter ${JSON.stringify([fileName, { ...event, ...fields }])}`
  const failureLine = formatDelayedLine('failure', { status: 'failed', exitCode: 1 })
  await chat.steer(['say Started', failureLine, formatDelayedLine('success', { status: 'completed' })].join('\n'))
  await chat.waitForLastText('Started')
  await chat.waitForTurnEnd()
  expect(await alertingFixture.receiveAlerts()).toEqual([expect.stringMatching(/^Done/)])

  chat.writeFile('failure')
  await chat.waitForLastText('A background command failed with exit code 1: make')
  expect(await alertingFixture.receiveAlerts()).toEqual([expect.stringMatching(/^Problem/)])
  chat.writeFile('success')
  await chat.waitForLastText('A background command has finished:\n\n    make')
})

it('stores the model that the agent has changed to, and keeps its process', async () => {
  const { chat } = await startSessionChat()
  await chat.steer(`${formatEmitLine({ type: 'model', model: 'large' })}\nsay Changed`)
  await chat.waitForLastText('Changed')
  expect((await chat.act('chat.view')).details.session.model).toBe('large')
  await chat.steer('say Hi')
  await chat.waitForLastText('Hi')
  expect(chat.listRequests('open')).toHaveLength(1)
})
