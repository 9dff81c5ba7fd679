// Sessions, checks, worktrees, devices and push while writes fail. storage-failures.test.js has the messages.
import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { Db } from '../../../plugins/contracts/index.ts'
import { pairDevice, postAction } from '../../integration/devices/support.js'
import { writeTestFile } from '../../support/directories.js'
import { COMMENT, createAgentRepository, createWorktreeChat, waitForApproval } from '../../support/full-state.js'
import { startProjectChat } from '../../support/goals.js'
import { startPushService } from '../../support/push-service.js'
import { startService, startWorkingChat } from '../../support/service.js'
import { createSessionPlugin, startSessionChat } from '../../support/sessions.js'

const STORAGE_ERROR = { code: 'storage_unavailable', message: expect.stringMatching(/has free space/) }

/** Makes every write to the database fail, until the returned function is called. */
async function rejectWrites(service) {
  const db = await service.kernel.use(Db)
  db.prepare('PRAGMA query_only = ON').run()
  return () => db.prepare('PRAGMA query_only = OFF').run()
}

const waitForFailedWrite = (service) =>
  expect.poll(() => service.logged.some(({ err }) => err?.code === 'storage_unavailable')).toBe(true)

it("passes on no unsaved decision, and saves a session's output once, when there is space again", async () => {
  const { service, chat } = await startSessionChat()
  const events = [
    { type: 'usage', usage: { inputTokens: 7, outputTokens: 2 } },
    { type: 'background_command_end', command: 'make', status: 'failed' },
  ]
  const emitLines = events.map((event) => `emit ${JSON.stringify(event)}`)
  await chat.steer(['ask npm publish', 'wait go', ...emitLines, 'say Published'].join('\n'))
  await chat.queue('say Next')
  const { id } = await waitForApproval(chat)
  const respond = () => service.act('approval.respond', { id, decision: 'allow' })

  let acceptWrites = await rejectWrites(service)
  await expect(respond()).rejects.toMatchObject(STORAGE_ERROR)
  await expect(chat.act('session.setAccess', { access: 'edit' })).rejects.toMatchObject(STORAGE_ERROR)
  acceptWrites()
  expect([...chat.listRequests('respond'), ...chat.listRequests('setAccess')]).toEqual([])
  await respond()

  acceptWrites = await rejectWrites(service)
  chat.writeFile('go')
  await waitForFailedWrite(service)
  await service.clock.pass(60_000)
  expect([await chat.queued(), (await chat.summary()).status]).toEqual([['say Next'], 'working'])

  acceptWrites()
  await chat.waitForLastText('Next')
  await service.clock.pass(60_000)
  await service.crash()
  expect((await chat.texts()).slice(1)).toEqual(['A background command failed: make', 'Published', 'say Next', 'Next'])
  expect([chat.listPrompts().length, chat.listRequests('respond').length]).toEqual([2, 1])
  expect(await chat.act('usage.get')).toMatchObject({ inputTokens: 7, outputTokens: 2 })
  expect((await chat.act('timeline.list')).items).toMatchObject([{ title: 'npm publish', status: 'completed' }])
})

it.each([
  [0, 'completed'],
  [1, 'active'],
])('keeps the result of a check that exits with code %i until it can be saved', async (exitCode, status) => {
  const { service, chat, directory } = await startProjectChat()
  await chat.startGoal({ checkCommand: `echo run >> runs; until [ -e go ]; do sleep 0.02; done; exit ${exitCode}` })
  await chat.queue('Next')
  const claim = chat.claimCompletion()
  await expect.poll(() => existsSync(join(directory, 'runs'))).toBe(true)

  const acceptWrites = await rejectWrites(service)
  writeTestFile(directory, 'go', '')
  await waitForFailedWrite(service)
  expect([(await chat.getGoal()).status, await chat.queued()]).toEqual(['active', ['Next']])
  acceptWrites()
  expect(await claim).toMatchObject({ status, lastCheck: { exitCode } })
})

it('creates no chat without its worktree, keeps files and comments, and names the cause', async () => {
  const repository = createAgentRepository()
  const config = { projects: { app: repository.directory } }
  const service = await startService({ config, plugins: [createSessionPlugin()] })
  const chat = await createWorktreeChat(service)
  chat.writeFiles({ 'app.js': 'ship()\n' })
  await chat.act('changes.saveComment', { id: 'comment', ...COMMENT })
  const { revision: expectedRevision } = (await chat.act('worktree.get')).worktree
  const branches = repository.git('branch')

  const acceptWrites = await rejectWrites(service)
  await expect(createWorktreeChat(service)).rejects.toMatchObject(STORAGE_ERROR)
  await expect(chat.act('changes.sendComments', { id: 'review' })).rejects.toMatchObject(STORAGE_ERROR)
  await expect(chat.act('worktree.deleteWithChat', { expectedRevision })).rejects.toMatchObject(STORAGE_ERROR)
  acceptWrites()
  expect([repository.git('branch'), chat.readFile('app.js')]).toEqual([branches, 'ship()\n'])
  expect((await service.act('chat.list')).chats).toHaveLength(1)
  expect([(await chat.act('changes.listComments')).comments.length, await chat.texts()]).toEqual([1, []])

  // Linux only: each write to /dev/full fails with ENOSPC.
  if (!existsSync('/dev/full')) return
  await service.stop()
  const snapshotFile = `${service.home}-workspaces/snapshots/${chat.chatId}/objects/info/alternates`
  rmSync(snapshotFile)
  symlinkSync('/dev/full', snapshotFile)
  await service.start()
  await expect(chat.act('changes.list')).rejects.toMatchObject({
    code: 'storage_unavailable',
    message: expect.stringMatching(/no space left.*free space/),
  })
  rmSync(snapshotFile)
  expect((await chat.act('changes.list')).files).toMatchObject([{ path: 'app.js' }])
})

it('keeps a pairing code valid, and confirms no revocation or subscription that it has not saved', async () => {
  const service = await startService()
  const phone = await pairDevice(service, 'Phone')
  const { subscription } = (await startPushService()).createSubscriber()
  const { code } = await service.act('device.createPairingCode')
  const pairTablet = () => postAction(service, 'device.pair', { code, name: 'Tablet' })

  const acceptWrites = await rejectWrites(service)
  expect((await pairTablet()).body.error).toMatchObject(STORAGE_ERROR)
  await expect(service.act('device.revoke', { id: phone.id })).rejects.toMatchObject(STORAGE_ERROR)
  await expect(service.act('push.getPublicKey')).rejects.toMatchObject(STORAGE_ERROR)
  await expect(service.act('push.subscribe', subscription)).rejects.toMatchObject(STORAGE_ERROR)
  await service.clock.pass(60_000)
  expect(await phone.getStatus()).toBe(200)

  acceptWrites()
  expect([(await pairTablet()).status, (await pairTablet()).status]).toEqual([200, 403])
  expect((await service.act('device.list')).devices).toMatchObject([{ name: 'Phone' }, { name: 'Tablet' }])
  expect(await service.act('push.getSubscription', { endpoint: subscription.endpoint })).toEqual({
    isSubscribed: false,
  })
})

it('sends a push message once if its delivery cannot be saved, and withdraws it later', async () => {
  const { service, chat } = await startWorkingChat()
  const subscriber = (await startPushService()).createSubscriber()
  await service.act('push.getPublicKey')
  await service.act('push.subscribe', subscriber.subscription)
  const writesRejected = Promise.withResolvers()
  subscriber.beforeResponse = async () => {
    subscriber.beforeResponse = undefined
    writesRejected.resolve(await rejectWrites(service))
  }
  await chat.call('chat_write', { message: 'Deploy?', options: ['Yes'] })
  await expect.poll(() => service.clock.pass(1000).then(subscriber.listPayloads)).toHaveLength(1)
  await waitForFailedWrite(service)

  const acceptWrites = await writesRejected.promise
  acceptWrites()
  await expect.poll(() => service.act('notifications.status')).toMatchObject({ results: [{ ok: true }] })
  await service.clock.pass(60_000)
  await chat.send('Yes')
  await expect
    .poll(subscriber.listPayloads)
    .toEqual([expect.objectContaining({ body: expect.stringContaining('Deploy?') }), { tag: chat.chatId }])
})
