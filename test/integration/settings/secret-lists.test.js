import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { parse } from 'jsonc-parser'
import { expect, it, onTestFinished, vi } from 'vitest'
import { applyListEdit } from '../../../plugins/lib/config/list-items.ts'
import { definePlugin, Type } from '../../../kernel/index.ts'
import { writeTestFile } from '../../support/directories.js'
import { startService } from '../../support/service.js'

const key = 'agentChat.notifications.urls'
const CONFIG = `{
  "port": null,
  "agentChat": {
    "port": null,
    "notifications": {
      "urls": [
        // at work
        "\${env:WORK_URL}",
        "json://127.0.0.1/s3cret-phone" // my phone
      ]
    }
  }
}
`

async function startWithUrls() {
  vi.stubEnv('WORK_URL', 'json://127.0.0.1/s3cret-work')
  onTestFinished(() => void vi.unstubAllEnvs())
  const service = await startService()
  writeTestFile(service.home, 'config.json', CONFIG)
  await service.restart()
  const listItems = async () => (await service.act('settings.get')).settings.find((entry) => entry.key === key).items
  return { service, listItems, readConfig: () => readFileSync(join(service.home, 'config.json'), 'utf8') }
}

it('adds and removes one URL, keeping references and comments, and reads none back', async () => {
  const { service, listItems, readConfig } = await startWithUrls()
  const listing = await service.act('settings.addItems', { key, values: ['form://127.0.0.1/s3cret-tablet'] })
  expect(readConfig()).toBe(CONFIG.replace('" // my phone', '", // my phone\n        "form://127.0.0.1/s3cret-tablet"'))
  expect(JSON.stringify(listing)).not.toContain('s3cret')
  const items = await listItems()
  expect(items).toMatchObject([{ isFileOnly: true }, { scheme: 'json' }, { scheme: 'form', isFileOnly: false }])
  await service.act('settings.removeItem', { key, id: items[2].id })
  expect(readConfig()).toBe(CONFIG)
})

it('applies the edits of two devices that have the same stale listing, and of an editor, each once', async () => {
  const { service, listItems, readConfig } = await startWithUrls()
  const [, phone] = await listItems()
  writeTestFile(service.home, 'config.json', CONFIG.replace('// at work', '"json://127.0.0.1/editor",'))
  for (const name of ['a', 'b', 'b']) {
    await service.act('settings.removeItem', { key, id: phone.id })
    await service.act('settings.addItems', { key, values: [`json://127.0.0.1/${name}`] })
  }
  const { urls } = parse(readConfig()).agentChat.notifications
  expect(urls.map((url) => url.split('/').at(-1))).toEqual(['editor', '${env:WORK_URL}', 'a', 'b'])
})

it('rejects an invalid item, a reference and a key that is not a secret array, without quoting the value', async () => {
  const { service, listItems, readConfig } = await startWithUrls()
  const addItem = (value, target = key) => service.act('settings.addItems', { key: target, values: [value] })
  await expect(addItem('s3cret')).rejects.toMatchObject({
    code: 'invalid_config',
    message: expect.not.stringContaining('s3cret'),
  })
  await expect(addItem('json://127.0.0.1/${env:HOME}')).rejects.toMatchObject({ code: 'file_only' })
  await expect(addItem('./extra.js', 'plugins')).rejects.toMatchObject({ code: 'invalid_input' })
  const [reference] = await listItems()
  await expect(service.act('settings.removeItem', { key, id: reference.id })).rejects.toMatchObject({
    code: 'file_only',
  })
  expect(readConfig()).toBe(CONFIG)
})

it("edits any plugin's secret array in the same way", async () => {
  const schema = Type.Object({ keys: Type.Array(Type.String(), { default: [], secret: true }) })
  const service = await startService({ plugins: [definePlugin({ name: 'vault', config: { schema } })] })
  await service.act('settings.addItems', { key: 'pluginConfig.vault.keys', values: ['s3cret-1'] })
  const listing = await service.act('settings.addItems', { key: 'pluginConfig.vault.keys', values: ['s3cret-2'] })
  expect(service.kernel.config.saved.pluginConfig.vault.keys).toEqual(['s3cret-1', 's3cret-2'])
  expect(JSON.stringify(listing)).not.toContain('s3cret')
})

it('keeps every comment and every other item through any sequence of edits, in any layout', async () => {
  const trivia = fc.constantFrom('', ' ', '\n    ', '\r\n\t', ' // a, "b" ]\n', ' /* c, */ ')
  const value = fc.constantFrom('a', 'b', 'c', ', ]', '"\\')
  const item = fc.tuple(trivia, value, trivia)
  const edit = fc.oneof(fc.record({ add: fc.array(value, { maxLength: 2 }) }), fc.record({ remove: value }))
  const listComments = (text) => text.match(/\/\/ a, "b" \]|\/\* c, \*\//g)
  await fc.assert(
    fc.property(fc.array(item), fc.boolean(), trivia, fc.array(edit), (items, hasTrailingComma, end, edits) => {
      const body = items.map(([before, entry, after]) => before + JSON.stringify(entry) + after).join(',')
      const originalText = `{ "list": [${body}${hasTrailingComma && body ? ',' : ''}${end}] }`
      let text = originalText
      let expected = items.map(([, entry]) => entry)
      for (const step of edits) {
        text = applyListEdit(text, ['list'], step)
        if (step.add) expected = [...expected, ...new Set(step.add).difference(new Set(expected))]
        else expected = expected.filter((entry) => entry !== step.remove)
      }
      const errors = []
      expect(parse(text, errors, { allowTrailingComma: hasTrailingComma })).toEqual({ list: expected })
      expect(errors).toEqual([])
      expect(listComments(text)).toEqual(listComments(originalText))
    }),
    { numRuns: 500 },
  )
})
