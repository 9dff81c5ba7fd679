import { hash } from 'node:crypto'
import { chmodSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { once } from 'node:events'
import { delimiter, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import * as fc from 'fast-check'
import { expect, it, onTestFinished, vi } from 'vitest'
import which from 'which'
import { Db, Notifications } from '../../../plugins/contracts/index.ts'
import { formatMessage } from '../../../plugins/core/notifications/format.ts'
import { startAlertingService } from '../../support/alerts.js'
import { createTempDirectory } from '../../support/directories.js'
import { restoreReleasedDataDirectory } from '../../support/released-data.js'

function stubEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

/** Puts a wrapper on PATH that records its arguments and environment, then runs the real Apprise. */
function recordAppriseCalls() {
  const directory = createTempDirectory({
    apprise: `#!/bin/sh\necho "$@" >> "$0.args"\nenv >> "$0.env"\nexec ${which.sync('apprise')} "$@"\n`,
  })
  chmodSync(join(directory, 'apprise'), 0o755)
  stubEnvironment({ PATH: directory + delimiter + process.env.PATH })
  return (extension) => readFileSync(join(directory, `apprise.${extension}`), 'utf8')
}

async function setWritable(service, isWritable) {
  const db = await service.kernel.use(Db)
  db.prepare(`PRAGMA query_only = ${isWritable ? 'OFF' : 'ON'}`).run()
}

it("keeps chat text out of Apprise's arguments, and the config's variables out of its environment", async () => {
  const readRecord = recordAppriseCalls()
  stubEnvironment({ SHOP_DIRECTORY: createTempDirectory() })
  const { service, chat, receiver } = await startAlertingService({ projects: { shop: '${env:SHOP_DIRECTORY}' } })
  await chat.act('chat.rename', { title: 'Merger plan' })
  const notifications = await service.kernel.use(Notifications)
  notifications.notify({ chatId: chat.chatId, event: 'errors', headline: 'Merger failed', text: 'Merger details' })
  await service.clock.pass(1500)
  await expect.poll(() => receiver.alerts).toHaveLength(1)
  expect(readRecord('args')).not.toContain('Merger')
  expect(readRecord('env')).not.toMatch(/Merger|SHOP_DIRECTORY/)
  expect(receiver.alerts[0].message).toBe('Merger failed: Merger plan\nMerger details')
})

it('sends UTF-8 whatever the encoding of the environment, and never through a proxy to loopback', async () => {
  const proxiedUrls = []
  const proxy = createServer((request, response) => {
    proxiedUrls.push(request.url)
    response.end()
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => proxy.close())
  const { service, chat, receiver } = await startAlertingService()
  const proxyUrl = `http://127.0.0.1:${proxy.address().port}`
  const exemptHost = 'intranet.example'
  stubEnvironment({ PYTHONIOENCODING: 'cp1252', http_proxy: proxyUrl, no_proxy: exemptHost, NO_PROXY: exemptHost })
  await chat.call('chat_write', { message: 'Größe 大小?', question: true })
  await service.clock.pass(1500)
  await expect.poll(() => receiver.alerts.length + proxiedUrls.length).toBe(1)
  expect(proxiedUrls).toEqual([])
  expect(receiver.alerts[0].message).toContain('Größe 大小?')
})

it("fits a batch of long alerts into Pushover's 1,024 characters", async () => {
  const { service, receiver } = await startAlertingService({ publicUrl: 'https://phone.test' })
  for (let index = 0; index < 6; index++) {
    const chat = await service.openChat('Title '.repeat(40))
    await chat.call('chat_write', { message: 'Question '.repeat(100), question: true })
  }
  await service.clock.pass(1500)
  await expect.poll(() => receiver.alerts).toHaveLength(1)
  const [{ title, message }] = receiver.alerts
  expect(`${title}\r\n${message}`.length).toBeLessThanOrEqual(1024)
  expect(message).toMatch(/Question.*…\nhttps:\/\/phone.test\/chats\/[^…]+\n\nAnd \d more\.$/)
})

it('formats any batch within the size limit, with no split surrogate pair and no given text in the title', async () => {
  const text = fc
    .tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.integer({ min: 1, max: 300 }))
    .map(([part, count]) => part.repeat(count))
  const alert = fc.record({
    chatId: fc.uuid(),
    event: fc.constantFrom('errors', 'messages'),
    headline: text,
    text,
    chatTitle: text,
    url: fc.option(text, { nil: undefined }),
  })
  await fc.assert(
    fc.property(fc.array(alert, { minLength: 1 }), (batch) => {
      const { title, body } = formatMessage(batch)
      expect(title).toMatch(/^Backchannel( \(\+\d+\))?$/)
      expect(`${title}\r\n${body}`.length).toBeLessThanOrEqual(1024)
      expect(body.isWellFormed()).toBe(true)
    }),
  )
})

it("removes a deleted chat's text from the outbox, and still sends the other alerts of its batch", async () => {
  const { service, chat, receiver, listOutbox } = await startAlertingService()
  const deletedChat = await service.openChat('Merger plan')
  receiver.status = 500
  await chat.call('chat_write', { message: 'Which compiler?', question: true })
  await deletedChat.call('chat_write', { message: 'Merger price?', question: true })
  await service.clock.pass(1500)
  await expect.poll(listOutbox).toEqual([{ failures: 1 }])
  await deletedChat.act('chat.delete')

  const db = await service.kernel.use(Db)
  const tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'notification%'").all()
  expect(JSON.stringify(tables.map(({ name }) => db.prepare(`SELECT * FROM ${String(name)}`).all()))).not.toContain(
    'Merger',
  )
  receiver.status = 200
  await service.clock.pass(10_000)
  await expect.poll(() => receiver.alerts).toMatchObject([{ message: 'Build\nWhich compiler?' }])
})

it.each([
  ['its batch window ends', { message: 'Which?', question: true }, 1500, 'Needs your answer: Build'],
  ['the agent goes offline', { message: 'Starting.' }, 300_000, 'Agent offline: Build'],
])('sends an alert once if the disk is full when %s', async (_, reply, elapsedMs, expectedAlert) => {
  const { service, chat, receiver, receiveAlerts } = await startAlertingService()
  await service.clock.pass(61_000)
  await chat.call('chat_write', reply)
  await setWritable(service, false)
  await service.clock.pass(elapsedMs)
  await setWritable(service, true)
  await expect.poll(() => service.clock.pass(1500).then(() => receiver.requests)).toBe(1)
  expect(await receiveAlerts()).toEqual([expectedAlert])
})

it('does not repeat an alert whose delivery could not be recorded at once', async () => {
  const { service, chat, receiveAlerts } = await startAlertingService()
  await chat.call('chat_write', { message: 'Which?', question: true })
  await service.clock.pass(1500)
  await setWritable(service, false)
  await expect.poll(() => service.logged.some(({ err }) => err?.code === 'storage_unavailable')).toBe(true)
  await setWritable(service, true)
  await (await service.openChat('Other')).call('chat_write', { message: 'And here?', question: true })
  expect(await receiveAlerts()).toEqual(['Needs your answer: Build', 'Needs your answer: Other'])
})

it('delivers a notice that version 0.1.0 left in the outbox, with its title in the body', async () => {
  const { service, receiver } = await startAlertingService({ events: { offline: false } })
  await service.crash(() => {
    restoreReleasedDataDirectory(service.home)
    const sqlite = new Sqlite(join(service.home, 'backchannel.db'))
    sqlite
      .prepare("INSERT INTO notification_outbox (target, title, body, dueAt) VALUES (?, 'Done: Milk', 'Bought.', 0)")
      .run(hash('sha256', receiver.url, 'base64url'))
    sqlite.close()
    service.configure({ agentChat: { notifications: { urls: [receiver.url] } } })
  })
  await expect.poll(() => receiver.alerts).toMatchObject([{ title: 'Backchannel', message: 'Done: Milk\nBought.' }])
})
