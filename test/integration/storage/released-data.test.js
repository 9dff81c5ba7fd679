import { readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, it } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { createTempDirectory } from '../../support/directories.js'
import { createAgentPlugins } from '../../support/full-state.js'
import { restoreReleasedDataDirectory } from '../../support/released-data.js'
import { startWithDriver } from '../../support/scripted-driver.js'
import { postAction } from '../devices/support.js'

const FIXTURES_DIRECTORY = join(import.meta.dirname, '../../fixtures/data-directories')
const versions = readdirSync(FIXTURES_DIRECTORY)
  .filter((name) => name.endsWith('.json'))
  .map((name) => basename(name, '.json'))

it.each(versions)('opens a data directory of version %s without data loss, and continues its chat', async (version) => {
  const {
    chatId,
    continuationToken,
    savedAt = 0,
    deviceToken,
    pushEndpoints = [],
    seen: recordedActions,
  } = JSON.parse(readFileSync(join(FIXTURES_DIRECTORY, `${version}.json`)))
  const { service, driver, pass } = await startWithDriver({
    plugins: createAgentPlugins(),
    config: { projects: { app: createTempDirectory() } },
  })
  await pass(Math.max(300, (savedAt - service.clock.now()) / 1000))
  await service.crash(() => restoreReleasedDataDirectory(service.home, { version }))
  for (const [name, input, expectedOutput] of recordedActions)
    await expect.poll(() => service.act(name, input)).toMatchObject(expectedOutput)
  // 0.1.0 had no devices. The push endpoints are unreachable, so an alert would be logged as a failure.
  if (deviceToken) expect((await postAction(service, 'service.status', {}, deviceToken)).status).toBe(200)
  for (const endpoint of pushEndpoints) {
    expect(await service.act('push.getSubscription', { endpoint })).toEqual({ isSubscribed: true })
    await service.act('push.unsubscribe', { endpoint })
  }

  const chat = service.chatWith(chatId, service.conversation())
  expect(await chat.call('continue_task', { continuationToken })).toMatchObject({ goal: { markdown: 'Buy the milk' } })
  await chat.act('goal.clear')
  // The fixture's open question holds the queue until it is answered.
  await chat.act('chat.send', { id: 'answer', text: 'Oat', replyToSeq: 3 })
  expect(getTexts(await chat.call('chat_read', { seen: 2 }))).toEqual(['Oat'])
  await chat.call('goal_read')
  const releaseResult = await chat.call('turn_completed', { seen: 4 })
  expect(getTexts(releaseResult)).toEqual(['A private plan'])
  expect(
    (await chat.call('chat_get_attachment', { attachmentId: releaseResult.messages[0].attachments[0].id })).text,
  ).toBe('Not yet')
  await pass(3600)
  await expect
    .poll(() => readFileSync(join(service.home, 'chats', chatId, 'CHAT.md'), 'utf8'))
    .toMatch(/世界[^]*A private plan/)
  expect([driver.wakes, service.logged]).toEqual([[], []])
})
