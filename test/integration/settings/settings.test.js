import { lstatSync, readFileSync, renameSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { editConfig } from '../../../plugins/lib/config/edit.ts'
import { parseConfig, readTextFile } from '../../../plugins/lib/config/file.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { startWorkingChat } from '../../support/service.js'

const CONFIG_TEXT = `// My settings
{
  "port": null, // any
  /* chats */
  "agentChat": {
    "maxWaitMs": 9000, // short, for Cursor
    "port": null // any too
  },
}
`

async function startWithConfig(content = CONFIG_TEXT) {
  const { service, chat } = await startWorkingChat()
  writeTestFile(service.home, 'config.json', content)
  const file = join(service.home, 'config.json')
  return {
    service,
    chat,
    file,
    readConfig: () => readFileSync(file, 'utf8'),
    setSetting: (key, value) => service.act('settings.set', { key, value }),
  }
}

it.each([
  ['as plain UTF-8', CONFIG_TEXT, '\n'],
  ['by Notepad', `\uFEFF${CONFIG_TEXT.replaceAll('\n', '\r\n')}`, '\r\n'],
  ['by PowerShell', Buffer.from(`\uFEFF${CONFIG_TEXT}`, 'utf16le'), '\n'],
])(
  'applies a setting immediately, and keeps each comment of a file saved %s beside its key',
  async (_, content, lineEnding) => {
    const { chat, readConfig, setSetting } = await startWithConfig(content)
    await setSetting('agentChat.defaultMessageMode', 'steer')
    expect((await chat.send('now')).state).toBe('saved')
    expect(readConfig()).toBe(
      CONFIG_TEXT.replace('    "maxWaitMs', '    "defaultMessageMode": "steer",\n    "maxWaitMs').replaceAll(
        '\n',
        lineEnding,
      ),
    )
    await setSetting('agentChat.defaultMessageMode', undefined)
    expect(readConfig()).toBe(CONFIG_TEXT.replaceAll('\n', lineEnding))
  },
)

it('keeps every comment and every other value through any sequence of edits', async () => {
  const file = join(createTempDirectory(), 'config.json')
  const paths = [['port'], ['agentChat', 'port'], ['agentChat', 'maxWaitMs'], ['a', 'b', 'c'], ['z']]
  const edits = fc.array(
    fc.tuple(fc.constantFrom(...paths), fc.option(fc.oneof(fc.string(), fc.array(fc.nat())), { nil: undefined })),
  )
  await fc.assert(
    fc.property(edits, (steps) => {
      writeTestFile(file, '', CONFIG_TEXT)
      const expected = new Map([[paths[0], null], [paths[1], null], [paths[2], 9000], ...steps])
      for (const [path, value] of steps) editConfig(file, {}, path, value)
      const values = parseConfig(file, readTextFile(file), {})
      for (const [path, value] of expected) expect(path.reduce((parent, key) => parent?.[key], values)).toEqual(value)
      for (const comment of CONFIG_TEXT.match(/\/[/*].*/g)) expect(readFileSync(file, 'utf8')).toContain(comment)
    }),
    { numRuns: 40 },
  )
})

it('rejects an invalid value, a fileOnly key and a malformed file, leaving the file unchanged', async () => {
  const { service, readConfig, setSetting } = await startWithConfig()
  await expect(setSetting('agentChat.maxWaitMs', 5)).rejects.toThrow(
    'agentChat.maxWaitMs: must be an integer from 1000 to 300000, got 5',
  )
  await expect(setSetting('plugins', { extra: './extra.js' })).rejects.toMatchObject({ code: 'file_only' })
  for (const key of ['plugins.extra', 'agentChat', '__proto__.x'])
    await expect(setSetting(key, {})).rejects.toMatchObject({ code: 'unknown_setting' })
  expect(readConfig()).toBe(CONFIG_TEXT)

  const malformedText = CONFIG_TEXT.replace('9000,', '9000')
  writeTestFile(service.home, 'config.json', malformedText)
  await expect(setSetting('agentChat.maxWaitMs', 5000)).rejects.toThrow('config.json:7: not valid JSON')
  expect(readConfig()).toBe(malformedText)
})

it('never reads a secret back, and shows a restart as pending', async () => {
  const { service, readConfig, setSetting } = await startWithConfig()
  const saveResult = await setSetting('agentChat.notifications.urls', ['json://127.0.0.1/s3cret'])
  const errorMessage = await setSetting('agentChat.notifications.urls', ['s3cret']).catch(({ message }) => message)
  expect(JSON.stringify([saveResult, errorMessage, await service.act('settings.get')])).not.toContain('s3cret')
  expect(saveResult.settings.find(({ isSecret }) => isSecret)).toMatchObject({ isChanged: true, page: 'Notifications' })
  expect(readConfig()).toContain('s3cret')
  await setSetting('port', 4567)
  expect((await service.act('service.status')).pendingRestart).toEqual(['port'])
})

it('writes through a config file that is a symlink', async () => {
  const { file, setSetting } = await startWithConfig()
  renameSync(file, `${file}.dotfiles`)
  symlinkSync(`${file}.dotfiles`, file)
  await setSetting('goals.turnBudget', 7)
  expect([lstatSync(file).isSymbolicLink(), parseConfig(file, readTextFile(`${file}.dotfiles`), {}).goals]).toEqual([
    true,
    { turnBudget: 7 },
  ])
})
