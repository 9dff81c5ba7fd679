import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { runBackchannel } from '../support/built.js'
import { getTexts } from '../support/clients.js'
import { createTempDirectory } from '../support/directories.js'
import { startWorkingChat } from '../support/service.js'

async function createBackup({ home }, ...args) {
  const result = await runBackchannel(home, 'backup', '--json', ...args)
  expect(result).toMatchObject({ exitCode: 0, stderr: '' })
  return JSON.parse(result.stdout).folder
}

async function restoreBackup(service, backupDirectory) {
  await service.stop()
  rmSync(service.home, { recursive: true })
  cpSync(backupDirectory, service.home, { recursive: true })
  await service.start()
}

function readChatFile({ home, clock }, { chatId }) {
  clock.advance(500)
  const file = join(home, 'chats', chatId, 'CHAT.md')
  return existsSync(file) ? readFileSync(file, 'utf8') : ''
}
const downloadFile = async (service, { url }) => (await fetch(service.owner().origin + url)).text()

it('restores what was confirmed before a backup that ran under load', async () => {
  const { service, chat } = await startWorkingChat({ config: { agentChat: { maxWaitMs: 2000 } } })
  const tokens = [service.owner().token, service.agent().token]
  await chat.sendFiles('sent', [await chat.upload('a.txt', 'sent bytes')])
  await chat.sendFiles('queued', [await chat.upload('b.txt', 'queued bytes')], 'queue')
  await chat.act('goal.set', { markdown: 'Ship it' })
  const busyChat = await service.openChat('0')
  // Enough for the copy to take several steps.
  for (let index = 0; index < 5; index++) await chat.call('chat_write', { message: 'x'.repeat(1_000_000) })
  await busyChat.steer('1')

  let backupDirectory
  const backupResult = createBackup(service, join(createTempDirectory(), 'new directory')).then(
    (directory) => (backupDirectory = directory),
    (error) => (backupDirectory = error),
  )
  for (let index = 2; !backupDirectory; index++) await busyChat.steer(String(index))
  expect(await backupResult).toBeTypeOf('string')
  await busyChat.steer('too late')
  expect(
    ['.', ...readdirSync(backupDirectory, { recursive: true })].filter(
      (name) => statSync(join(backupDirectory, name)).mode & 0o077,
    ),
  ).toEqual([])

  await restoreBackup(service, backupDirectory)
  const restoredMessages = await busyChat.messages()
  expect(restoredMessages.at(-1).seq).toBeGreaterThan(1)
  expect(restoredMessages.map(({ text }) => text)).toEqual(restoredMessages.map(({ seq }) => String(seq - 1)))
  expect([service.owner().token, service.agent().token]).toEqual(tokens)
  expect(service.kernel.config.saved.agentChat.maxWaitMs).toBe(2000)
  const [queued] = (await chat.act('queue.list')).messages
  expect(queued).toMatchObject({ text: 'queued' })
  await chat.act('queue.steer', { id: queued.id })
  const { messages } = await chat.act('chat.messages', { before: 3 })
  const files = [messages[1], (await chat.act('chat.messages', { limit: 1 })).messages[0]].map(
    ({ attachments }) => attachments[0],
  )
  expect(await Promise.all(files.map((file) => downloadFile(service, file)))).toEqual(['sent bytes', 'queued bytes'])
  expect(await chat.call('goal_read')).toMatchObject({ markdown: 'Ship it' })
  await expect
    .poll(() => readChatFile(service, busyChat))
    .toContain(`<!-- end of message ${restoredMessages.at(-1).seq} -->`)
  expect(service.logged).toEqual([])
})

it('finds a file that was released while the backup ran', async () => {
  const { service, chat } = await startWorkingChat()
  const file = await chat.upload('a.txt', 'bytes')
  await chat.sendFiles('queued', [file], 'queue')
  const backupDirectory = await createBackup(service, join(createTempDirectory(), 'backup'))
  const attachmentsDirectory = join(backupDirectory, 'chats', chat.chatId, 'attachments')
  mkdirSync(attachmentsDirectory, { recursive: true })
  renameSync(join(backupDirectory, 'uploads', file.id), join(attachmentsDirectory, `${file.id}.txt`))
  await restoreBackup(service, backupDirectory)
  expect(await downloadFile(service, file)).toBe('bytes')
})

it("does not send later messages as the owner's when only the database is restored", async () => {
  const { service, chat } = await startWorkingChat()
  const backupDirectory = await createBackup(service)
  await chat.call('chat_write', { message: 'Shall I delete everything?' })
  await expect.poll(() => readChatFile(service, chat)).toContain('delete everything')
  await service.stop()
  copyFileSync(join(backupDirectory, 'backchannel.db'), join(service.home, 'backchannel.db'))
  await service.start()
  await expect
    .poll(async () => (await chat.messages()).at(-1))
    .toMatchObject({ role: 'warning', text: expect.stringContaining('is kept as') })
  expect(getTexts(await chat.call('chat_read'))).toEqual([])
})

it('lists each symlink whose target it omits', async () => {
  const { service } = await startWorkingChat()
  symlinkSync(createTempDirectory(), join(service.home, 'uploads-elsewhere'))
  expect((await runBackchannel(service.home, 'backup')).stdout).toMatch(
    /Not included: .*uploads-elsewhere is a symlink/,
  )
})

it("omits the browser's sign-in, and reports that", async () => {
  const { service } = await startWorkingChat()
  mkdirSync(join(service.home, 'browser/profile'), { recursive: true })
  writeFileSync(join(service.home, 'browser/profile/Cookies'), 'secret')
  const backupDirectory = createTempDirectory()
  expect((await runBackchannel(service.home, 'backup', backupDirectory)).stdout).toContain(
    "Not included: the browser's sign-in",
  )
  expect(readdirSync(backupDirectory)).not.toContain('browser')
})

it('works with the service down, includes no earlier backup, and overwrites nothing', async () => {
  const { service } = await startWorkingChat()
  await service.stop()
  const firstBackup = await createBackup(service)
  expect(readdirSync(await createBackup(service)).filter((name) => /^back|lock/.test(name))).toEqual(['backchannel.db'])
  const failedResults = await Promise.all([
    runBackchannel(service.home, 'backup', firstBackup),
    runBackchannel(service.home, 'backup', join(service.home, 'inside')),
    runBackchannel(createTempDirectory(), 'backup'),
    runBackchannel(service.home, 'backup', ''),
  ])
  expect(failedResults).toMatchObject(
    ['not empty', 'inside the data directory', 'nothing to back up', 'directory argument is empty'].map((text) => ({
      exitCode: 1,
      stderr: expect.stringContaining(text),
    })),
  )
  expect([existsSync(join(firstBackup, 'backchannel.db')), existsSync(join(service.home, 'inside'))]).toEqual([
    true,
    false,
  ])
})
