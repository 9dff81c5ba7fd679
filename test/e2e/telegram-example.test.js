import { join } from 'node:path'
import { expect, it } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { startMockTelegram } from '../support/mock-telegram.js'
import { startWorkingChat } from '../support/service.js'

const [OWNER_ID, STRANGER_ID] = [7, 8]
const BOT_TOKEN = '123:secret'

async function startTelegramChat(botToken = BOT_TOKEN) {
  const telegram = await startMockTelegram(BOT_TOKEN)
  const config = {
    plugins: { telegram: join(packageRoot, 'examples/telegram.js') },
    telegram: { botToken, userId: OWNER_ID, server: telegram.origin },
  }
  const { service, chat } = await startWorkingChat({ config })
  async function waitForMessage(text) {
    const findMessage = () => telegram.sentMessages.find((message) => message.text.includes(text))
    await expect.poll(() => service.clock.pass(1000).then(findMessage)).toBeDefined()
    return findMessage()
  }
  return { telegram, service, chat, waitForMessage }
}

it("answers a question once from its button, and ignores another user's taps and replies", async () => {
  const { telegram, chat, waitForMessage } = await startTelegramChat()
  await chat.call('chat_write', { message: 'Deploy <b>now</b>?', options: ['Yes', 'No'] })
  const alert = await waitForMessage('Deploy <b>now</b>?')
  expect(alert.chat.id).toBe(OWNER_ID)

  telegram.tapButton(STRANGER_ID, alert, 'Yes')
  telegram.addUpdate({ message: telegram.buildMessage(STRANGER_ID, 'Yes', alert) })
  for (const option of ['No', 'No', 'Yes']) telegram.tapButton(OWNER_ID, alert, option)
  await expect.poll(() => telegram.callbackAnswers).toEqual(['Sent.', 'Sent.', expect.stringMatching(/^Not sent/)])
  expect(await chat.texts()).toEqual(['On it.', 'Deploy <b>now</b>?', 'No'])
})

it('queues a reply to an older alert instead of answering a newer question, once across a restart', async () => {
  const { telegram, service, chat, waitForMessage } = await startTelegramChat()
  await chat.steer('Build it')
  await chat.call('chat_read')
  await chat.call('chat_write', { message: 'Built.' })
  await chat.listen('turn_completed')
  const alert = await waitForMessage('Built.')
  await chat.call('chat_write', { message: 'Wipe staging?', options: ['Yes', 'No'] })

  const message = telegram.buildMessage(OWNER_ID, 'Yes', alert)
  telegram.addUpdate({ message })
  await waitForMessage('Queued.')
  await service.restart()
  telegram.addUpdate({ message })
  telegram.addUpdate({ message: telegram.buildMessage(OWNER_ID, 'Hello') })
  await waitForMessage('Reply to an alert')
  expect(await chat.queued()).toEqual(['Yes'])
})

it('reports a wrong bot token without revealing it', async () => {
  const { service } = await startTelegramChat('123:wrong')
  const { results } = await service.act('notifications.test')
  expect(results).toMatchObject([{ target: 'Telegram', ok: false, error: expect.stringContaining('Unauthorized') }])
  expect(JSON.stringify([results, service.logged])).not.toContain('123:wrong')
})
