import {
  chmodSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { execa } from 'execa'
import { describe, expect, it, onTestFinished } from 'vitest'
import { packageRoot } from '../../../plugins/lib/package.ts'
import { Db } from '../../../plugins/contracts/index.ts'
import { formatRecord, writeChat } from '../../support/codexify-source.js'
import { runBackchannel, startBuiltService } from '../../support/built.js'
import { getTexts } from '../../support/clients.js'
import { withFreePorts, createTempDirectory } from '../../support/directories.js'
import { startWorkingChat } from '../../support/service.js'

/** Matches exit code 1 with `pattern` on stderr and no stack trace. */
const matchCliError = (pattern) => ({
  exitCode: 1,
  stderr: expect.stringMatching(new RegExp(`^(?![^]*\\n +at )[^]*${pattern.source}`)),
})

/** Simulates a full disk: `ulimit -f` limits each file to 1 or 2 MiB, depending on the shell's block size. */
function runWithFileSizeLimit(home, ...args) {
  const command = [process.execPath, join(packageRoot, 'dist/service/main.js'), ...args]
  const child = execa('sh', ['-c', 'ulimit -f 2048 && exec "$@"', 'sh', ...command], {
    env: { BACKCHANNEL_HOME: home },
    reject: false,
  })
  onTestFinished(() => {
    child.kill('SIGKILL')
    return child
  })
  return child
}

describe('a full disk', () => {
  it('rejects writes and uploads, keeps serving, and loses no confirmed write', async () => {
    const service = await startBuiltService()
    const chat = await service.openChat('On it.')
    await service.stop()
    const child = runWithFileSizeLimit(service.home, 'serve')
    await expect.poll(() => chat.summary()).toBeDefined()

    const confirmedMessages = []
    let writeError
    const createLargeText = (index) => `${index} ${'x'.repeat(50_000)}`
    while (!writeError)
      await chat.queue(createLargeText(confirmedMessages.length), `m${confirmedMessages.length}`).then(
        () => confirmedMessages.push(createLargeText(confirmedMessages.length)),
        (error) => (writeError = error),
      )
    expect(writeError).toMatchObject({
      code: 'storage_unavailable',
      message: expect.stringMatching(/Nothing was saved.* has free space/),
    })
    expect(await chat.call('chat_write', { message: createLargeText(0).repeat(2) })).toMatchObject({
      error: { code: 'storage_unavailable' },
    })
    expect(await chat.upload('large', Buffer.alloc(3_000_000, 1))).toMatchObject({
      error: { code: 'storage_unavailable' },
    })
    expect(await chat.queued()).toEqual(confirmedMessages)

    child.kill('SIGKILL')
    await child
    await service.start()
    await chat.queue(createLargeText(confirmedMessages.length), `m${confirmedMessages.length}`)
    expect(await chat.queued()).toEqual([...confirmedMessages, createLargeText(confirmedMessages.length)])
    expect(await chat.messages()).toHaveLength(1)
  })

  it('keeps a message in the queue when its release cannot be saved, and recovers with no restart', async () => {
    const { service, chat } = await startWorkingChat()
    const text = 'x'.repeat(5000)
    await chat.queue(text)
    const db = await service.kernel.use(Db)
    db.prepare('PRAGMA query_only = ON').run()
    expect(await chat.call('turn_completed')).toMatchObject({ error: { code: 'storage_unavailable' } })
    expect(await chat.queued()).toEqual([text])
    db.prepare('PRAGMA query_only = OFF').run()
    expect(getTexts(await chat.call('turn_completed'))).toEqual([text])
  })

  it('fails an import and a backup, which succeed once there is free space', async () => {
    const source = createTempDirectory()
    const home = createTempDirectory({ 'config.json': withFreePorts() })
    writeChat(
      source,
      'long',
      Array.from({ length: 100 }, (_, index) => formatRecord('agent', `a${index}`, 'x'.repeat(50_000))),
    )
    expect(await runWithFileSizeLimit(home, 'import', 'codexify', source)).toMatchObject(
      matchCliError(/Nothing was saved.*\n.*Run it again/),
    )
    const { counts } = JSON.parse((await runBackchannel(home, 'import', 'codexify', source, '--json')).stdout)
    expect(counts.messages).toBeLessThan(100)
    const sqlite = new Sqlite(join(home, 'backchannel.db'))
    expect(sqlite.prepare('SELECT id FROM chat_messages ORDER BY seq').pluck().all()).toEqual(
      Array.from({ length: 100 }, (_, index) => `a${index}`),
    )
    sqlite.close()

    const backupDirectory = join(createTempDirectory(), 'backup')
    expect(await runWithFileSizeLimit(home, 'backup', backupDirectory)).toMatchObject(
      matchCliError(/No backup was made/),
    )
    expect(existsSync(backupDirectory)).toBe(false)
    expect((await runBackchannel(home, 'backup', backupDirectory)).exitCode).toBe(0)
  })
})

// Root bypasses permission checks, so these tests block the path with a file or directory instead.
describe('an unwritable data directory', () => {
  it('fails the start and doctor, naming the path', async () => {
    const directory = createTempDirectory({ file: '', 'config.json': withFreePorts() })
    const runCommand = (command) =>
      runBackchannel(join(directory, 'file', 'home'), command, '--config', join(directory, 'config.json'))
    expect(await runCommand('serve')).toMatchObject(matchCliError(/Cannot open .*file\/home.* is writable/))
    expect((await runCommand('doctor')).stdout).toMatch(/problem +home +Cannot write in .*file/)

    mkdirSync(join(directory, 'agent.json.new'))
    expect(await runBackchannel(directory, 'serve')).toMatchObject(matchCliError(/Cannot write .*agent.json/))
  })

  it('fails the start and doctor when only the database is read-only', async () => {
    const service = await startBuiltService()
    await service.stop()
    chmodSync(join(service.home, 'backchannel.db'), 0o400)
    // Root is subject to permission checks only after it drops its capabilities.
    const commandPrefix = process.getuid() === 0 ? ['setpriv', '--inh-caps=-all', '--bounding-set=-all'] : []
    const [program, ...args] = [...commandPrefix, process.execPath, join(packageRoot, 'dist/service/main.js')]
    const runCommand = (command) =>
      execa(program, [...args, command], { env: { BACKCHANNEL_HOME: service.home }, reject: false })
    expect(await runCommand('serve')).toMatchObject(matchCliError(/Cannot open .*backchannel.db.* is writable/))
    expect((await runCommand('doctor')).stdout).toMatch(/problem +database +Cannot open/)
  })

  it('keeps chatting while CHAT.md cannot be written, and catches up', async () => {
    const { service } = await startWorkingChat()
    const chat = await service.openChat()
    const directory = join(service.home, 'chats', chat.chatId)
    mkdirSync(join(service.home, 'chats'), { recursive: true })
    writeFileSync(directory, '')
    await chat.steer('Hello')
    await expect
      .poll(() => {
        service.clock.advance(100)
        return service.logged.map(({ msg }) => msg).join()
      })
      .toContain('cannot write')
    expect(getTexts(await chat.call('chat_read'))).toEqual(['Hello'])
    rmSync(directory)
    await expect
      .poll(() => {
        service.clock.advance(30_000)
        return readFileSync(join(directory, 'CHAT.md'), 'utf8')
      })
      .toContain('Hello')
  })
})

describe('a damaged database', () => {
  function overwriteBytes(file, position, length) {
    const descriptor = openSync(file, 'r+')
    writeSync(descriptor, Buffer.alloc(length, 0xab), 0, length, position)
    closeSync(descriptor)
  }

  async function createStoppedService() {
    const { service, chat } = await startWorkingChat()
    await service.stop()
    return { service, chat, file: join(service.home, 'backchannel.db') }
  }

  it.each([
    ['its header overwritten', (file) => overwriteBytes(file, 0, 100)],
    ['its schema table overwritten', (file) => overwriteBytes(file, 100, 3000)],
    ['its end truncated', (file) => truncateSync(file, 8192)],
    ['zero length', (file) => truncateSync(file, 0)],
    [
      'only its WAL left',
      (file) => {
        rmSync(file)
        writeFileSync(`${file}-wal`, 'the latest commits')
      },
    ],
  ])('with %s is rejected unmodified, and never backed up', async (_, corruptFile) => {
    const { service, file } = await createStoppedService()
    corruptFile(file)
    const readDatabaseFiles = () =>
      [file, `${file}-wal`].map((path) => (existsSync(path) ? readFileSync(path, 'base64') : ''))
    const originalContents = readDatabaseFiles()
    expect(await runBackchannel(service.home, 'serve')).toMatchObject(
      matchCliError(/backchannel.db: .* is damaged.*backup/),
    )
    expect(await runBackchannel(service.home, 'backup')).toMatchObject(matchCliError(/damaged|nothing to back up/))
    expect(readDatabaseFiles()).toEqual(originalContents)
  })

  it('fails only the requests that read a corrupt page', async () => {
    const { service, chat, file } = await createStoppedService()
    const sqlite = new Sqlite(file)
    const page = sqlite.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'chat_messages'").pluck().get()
    sqlite.close()
    overwriteBytes(file, (page - 1) * 4096, 4096)
    await service.start()
    await expect(chat.messages()).rejects.toMatchObject({ code: 'database_damaged' })
    expect(await chat.call('chat_write', { message: 'Lost?' })).toMatchObject({ error: { code: 'database_damaged' } })
    expect((await service.act('chat.list')).chats).toHaveLength(1)
    expect((await runBackchannel(service.home, 'doctor')).stdout).toMatch(/problem +database .* is damaged/)
    expect(await runBackchannel(service.home, 'backup')).toMatchObject(matchCliError(/damaged/))
  })
})
