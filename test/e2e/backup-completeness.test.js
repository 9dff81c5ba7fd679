import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, it } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { restoreBackup } from '../support/backups.js'
import { runBackchannel } from '../support/built.js'
import { createServiceClients } from '../support/clients.js'
import { withFreePorts, createTempDirectory } from '../support/directories.js'
import { startReceiver } from '../support/receiver.js'
import { startWithDriver } from '../support/scripted-driver.js'
import { startService, startWorkingChat } from '../support/service.js'

const COMMAND = [process.execPath, join(packageRoot, 'dist/service/main.js')]

it("copies empty directories, symlinks and the service's --config file, and lists what is missing", async () => {
  const root = createTempDirectory({ 'host.txt': 'example.test', 'mine.mjs': 'export default { name: "mine" }' })
  const home = join(root, 'home')
  const configFile = join(root, 'service.json')
  const config = withFreePorts({ allowedHosts: ['${file:host.txt}'], plugins: { mine: './mine.mjs' } })
  writeFileSync(configFile, JSON.stringify(config))
  for (const path of ['home/notes/.git/refs/tags', 'home-workspaces']) mkdirSync(join(root, path), { recursive: true })
  symlinkSync('notes', join(home, 'inner-link'))
  symlinkSync(join(root, 'home-workspaces'), join(home, 'outer-link'))
  await execa('mkfifo', [join(home, 'pipe')])
  const child = runBackchannel(home, 'serve', '--config', configFile)
  await expect.poll(() => child.printed).toContain('/mcp')
  const chat = await createServiceClients(home).openChat('On it.')
  await chat.sendFiles('Trashed', [await chat.upload('a.txt', 'bytes')], 'queue', 'trashed')
  await chat.act('queue.remove', { id: 'trashed' })
  expect(existsSync(join(home, 'trash'))).toBe(true)

  const backupDirectory = createTempDirectory()
  const { missing } = JSON.parse((await runBackchannel(home, 'backup', '--json', backupDirectory)).stdout)
  const expectedMissing = ['home/outer-link', 'home/pipe', 'host.txt', 'mine.mjs', 'home-workspaces']
  expect(new Set(missing)).toEqual(new Set(expectedMissing.map((path) => join(root, path))))
  for (const path of missing) expect(readFileSync(join(backupDirectory, 'not-included.txt'), 'utf8')).toContain(path)
  expect(JSON.parse(readFileSync(join(backupDirectory, 'config.json'), 'utf8'))).toEqual(config)
  expect(readlinkSync(join(backupDirectory, 'inner-link'))).toBe('notes')
  expect(existsSync(join(backupDirectory, 'notes/.git/refs/tags'))).toBe(true)
  expect(existsSync(join(backupDirectory, 'trash'))).toBe(false)
})

it.each(['a clean stop', 'a crash'])('backs up a read-only data directory after %s', async (exitKind) => {
  const { service, chat } = await startWorkingChat()
  await chat.steer('The last message')
  if (exitKind === 'a clean stop') await service.stop()
  const home = join(createTempDirectory(), 'home')
  cpSync(service.home, home, { recursive: true, filter: (path) => !path.endsWith('-shm') })
  chmodSync(home, 0o500)

  // Root is subject to permission checks only after it drops its capabilities.
  const prefix = process.getuid() === 0 ? ['setpriv', '--inh-caps=-all', '--bounding-set=-all'] : []
  const [program, ...args] = [...prefix, ...COMMAND, 'backup']
  const options = { env: { BACKCHANNEL_HOME: home }, reject: false }
  const backupDirectory = createTempDirectory()
  const results = await Promise.all([
    execa(program, [...args, backupDirectory], options),
    execa(program, args, options),
  ])
  chmodSync(home, 0o700)
  expect(results).toMatchObject([
    { exitCode: 0, stderr: '' },
    { exitCode: 1, stderr: expect.stringContaining('Specify a directory on another disk') },
  ])
  await restoreBackup(service, backupDirectory)
  expect(await chat.texts()).toEqual(['On it.', 'The last message'])
})

it('stops every restored chat that has pending work, with the reason, and wakes none', async () => {
  const { service, driver, pass, pairedChat } = await startWithDriver()
  const queueChat = await pairedChat()
  const goalChat = await pairedChat()
  const steerChat = await pairedChat()
  const idleChat = await service.openChat()
  await queueChat.call('chat_write', { message: 'On it.' })
  await queueChat.queue('Deploy')
  await goalChat.runGoal()
  await steerChat.steer('Drop the table')
  const backupDirectory = createTempDirectory()
  await runBackchannel(service.home, 'backup', backupDirectory)

  await restoreBackup(service, backupDirectory)
  const wakeCount = driver.wakes.length
  await pass(3600)
  expect(driver.wakes).toHaveLength(wakeCount)
  for (const chat of [queueChat, goalChat, steerChat]) {
    const { stopped, holds } = await chat.summary()
    expect(stopped).toBe(true)
    expect(holds).toContainEqual(expect.objectContaining({ reason: expect.stringContaining('restored from a backup') }))
  }
  expect([await queueChat.queued(), (await idleChat.summary()).stopped]).toEqual([['Deploy'], false])

  await steerChat.steer('Go on')
  await service.restart()
  expect((await steerChat.summary()).stopped).toBe(false)
})

it('does not send an alert that was pending in a restored backup', async () => {
  const receiver = await startReceiver()
  receiver.status = 500
  const service = await startService({ config: { agentChat: { notifications: { urls: [receiver.url] } } } })
  const chat = await service.openChat('On it.')
  await chat.call('chat_write', { message: 'Before the backup?', options: ['Yes'] })
  await expect
    .poll(async () => {
      await service.clock.pass(1000)
      return receiver.requests
    })
    .toBeGreaterThan(0)
  const backupDirectory = createTempDirectory()
  await runBackchannel(service.home, 'backup', backupDirectory)

  await restoreBackup(service, backupDirectory)
  receiver.status = 200
  await service.clock.pass(120_000)
  await (await service.openChat('On it.')).call('chat_write', { message: 'After the restore?', options: ['Yes'] })
  const getAlertText = async () => {
    await service.clock.pass(1000)
    return JSON.stringify(receiver.alerts)
  }
  await expect.poll(getAlertText).toContain('After the restore?')
  expect(await getAlertText()).not.toContain('Before the backup?')
})
