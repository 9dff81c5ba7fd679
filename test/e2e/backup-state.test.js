import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { Db } from '../../plugins/contracts/index.ts'
import { restoreBackup } from '../support/backups.js'
import { runBackchannel } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { createWorktreeChat, readFullState, startWithFullState } from '../support/full-state.js'

it('restores every kind of state but credentials and open requests, and says that worktrees are left out', async () => {
  const state = await startWithFullState()
  const { service, sessionChat, queueChat, subscribedChat, phone, browserPush, phonePush } = state
  // The backup sees this worktree in the middle of its checkout.
  const newChat = await createWorktreeChat(service)
  await expect.poll(async () => (await newChat.act('chat.view')).details.changes.state).toBe('ready')
  const db = await service.kernel.use(Db)
  db.prepare("UPDATE changes_worktrees SET state = 'checkout' WHERE chatId = ?").run(newChat.chatId)
  const recordedActions = await readFullState(state)

  const backupDirectory = createTempDirectory()
  const { stdout } = await runBackchannel(service.home, 'backup', backupDirectory)
  const omission = `${dirname(sessionChat.directory)}, the chats' Git worktrees`
  expect(stdout).toContain(`Not included: ${omission}`)
  expect(readFileSync(join(backupDirectory, 'not-included.txt'), 'utf8')).toContain(omission)
  expect(readdirSync(backupDirectory, { recursive: true }).map((path) => basename(path))).not.toContain('app.js')

  sessionChat.commitFiles({ 'app.js': 'committed()\n' })
  newChat.writeFiles({ 'later.js': 'uncommitted()\n' })
  await service.act('approval.respond', { id: state.deferredApprovalId, decision: 'allow' })
  rmSync(sessionChat.directory, { recursive: true })
  rmSync(`${service.home}-workspaces/snapshots`, { recursive: true })
  await restoreBackup(service, backupDirectory)

  expect(await readFullState(state)).toEqual(recordedActions)
  expect((await queueChat.summary()).stopped).toBe(true)
  expect((await newChat.act('changes.list')).files).toMatchObject([{ path: 'later.js' }])

  // A request may have been decided, a device revoked, and a subscription ended since the backup.
  expect(await service.act('approval.list')).toEqual({ approvals: [] })
  const respond = (id) => service.act('approval.respond', { id, decision: 'allow' })
  await expect(respond(state.deferredApprovalId)).rejects.toMatchObject({ code: 'approval_expired' })
  await expect(respond(state.decidedApprovalId)).rejects.toMatchObject({ code: 'approval_decided' })
  expect([await phone.getStatus(), (await service.act('device.list')).devices]).toEqual([401, []])
  await service.act('notifications.test')
  expect([browserPush.listPayloads().at(-1).tag, phonePush.listPayloads()]).toEqual([
    'test',
    expect.not.arrayContaining([expect.objectContaining({ tag: 'test' })]),
  ])
  expect((await subscribedChat.texts()).at(-1)).toContain('The data was restored')

  expect((await sessionChat.act('chat.view')).details.changes).toMatchObject({ state: 'missing', commentCount: 1 })
  await sessionChat.steer('say Back')
  await expect
    .poll(sessionChat.getWakeStatus)
    .toMatchObject({ phase: 'attention', error: expect.stringMatching(/worktree .* is missing.*Changes/) })
  expect(existsSync(sessionChat.directory)).toBe(false)
  await sessionChat.act('worktree.restore')
  expect(sessionChat.readFile('app.js')).toBe('committed()\n')
  await sessionChat.act('wake.retry')
  await sessionChat.waitForLastText('Back')
  expect(sessionChat.listRequests('open')[0].grants).toEqual(['network'])
})
