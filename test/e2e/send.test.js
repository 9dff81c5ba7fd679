import { join } from 'node:path'
import { execa } from 'execa'
import { expect, it } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { runBackchannel } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { startWorkingChat } from '../support/service.js'

function runSend({ home }, input, ...args) {
  const child = runBackchannel(home, 'send', ...args)
  child.stdin.on('error', () => {}).end(input)
  return child
}
const matchFailure = (text) => ({ exitCode: 1, stderr: expect.stringContaining(text) })

it('sends its arguments or standard input to the only chat, in either mode', async () => {
  const { service, chat } = await startWorkingChat()
  expect((await runSend(service, '', 'run', 'the tests')).stdout).toBe('Queued for "On it.".')
  await runSend(service, Buffer.from('\uFEFFGröße\r\n  two\r\n', 'utf16le'), '--mode', 'steer')
  expect(await chat.queued()).toEqual(['run the tests'])
  expect((await chat.messages()).at(-1)).toMatchObject({ role: 'user', text: 'Größe\n  two' })
  expect((await runSend(service, '', '/goal status')).stdout).toContain('no goal')
})

it('appends standard input after "-" without ANSI codes, and otherwise warns that it is ignored', async () => {
  const { service, chat } = await startWorkingChat()
  await runSend(service, '\x1b]0;npm test\x07\x1b[31mFAIL\x1b[0m a.js\n', 'Why?', '-')
  const command = [process.execPath, join(packageRoot, 'dist/service/main.js'), 'send', 'Well?']
  const env = { BACKCHANNEL_HOME: service.home }
  const { stderr } = await execa('sh', ['-c', 'echo log | "$@"', 'sh', ...command], { env })
  expect([await chat.queued(), stderr]).toEqual([['Why?\n\nFAIL a.js', 'Well?'], expect.stringContaining('is ignored')])
})

it('finds a chat by id, title or title substring, and rejects an ambiguous match', async () => {
  const { service, chat } = await startWorkingChat()
  const docs = await service.openChat('Docs')
  const siteChat = await service.openChat('Docs site')
  const resolveChatId = async (name) =>
    JSON.parse((await runSend(service, '', 'hi', '--json', '--chat', name)).stdout).chatId
  expect(await Promise.all([chat.chatId, 'DOCS', 'site'].map(resolveChatId))).toEqual([
    chat.chatId,
    docs.chatId,
    siteChat.chatId,
  ])
  const flags = [['--chat', 'doc'], ['--chat', 'other'], ['--chat', ''], []]
  expect(await Promise.all(flags.map((flagArgs) => runSend(service, '', 'lost', ...flagArgs)))).toMatchObject([
    matchFailure(`${siteChat.chatId}  Docs site`),
    matchFailure('No chats match "other"'),
    matchFailure('No chats match ""'),
    matchFailure('No chat is named'),
  ])
  expect(await docs.queued()).toEqual(['hi'])
})

it('sends a message with files once for its id', async () => {
  const { service, chat } = await startWorkingChat()
  const directory = createTempDirectory({ 'a b.log': 'x'.repeat(5_000_000), 'c.txt': 'two' })
  const args = [
    '--id',
    'nightly',
    '--file',
    join(directory, 'a b.log'),
    '--file',
    join(directory, 'c.txt'),
    'See these',
  ]
  const results = [
    ...(await Promise.all([1, 2].map(() => runSend(service, '', ...args)))),
    await runSend(service, '', ...args),
  ]
  expect(results).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }, { exitCode: 0 }])
  expect((await chat.act('queue.list')).messages).toMatchObject([
    { id: 'nightly', text: 'See these', attachments: [{ name: 'a b.log', size: 5_000_000 }, { name: 'c.txt' }] },
  ])
  expect(await runSend(service, '', '--id', 'nightly', 'Other')).toMatchObject(matchFailure('already used'))
})

it('exits with a specific error for each invalid input', async () => {
  const { service, chat } = await startWorkingChat()
  const results = await Promise.all([
    runSend(service, '\n'),
    runSend(service, Buffer.from('caf\xe9', 'latin1')),
    runSend(service, 'x'.repeat(5_000_000)),
    runSend(service, '', 'hi', '--mode', 'now'),
    runSend(service, '', 'hi', '--file', join(service.home, 'absent')),
    runSend({ home: createTempDirectory() }, '', 'hi'),
  ])
  expect(results).toMatchObject(
    ['empty', 'not UTF-8', '1 MiB', 'mode: must be', 'Cannot read', 'not running'].map(matchFailure),
  )
  expect(await chat.queued()).toEqual([])
})
