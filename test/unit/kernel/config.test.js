import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, it, onTestFinished } from 'vitest'
import { ConfigChanged, service, Type } from '../../../kernel/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'

const Radio = service('radio@1')
const radio = {
  name: 'radio',
  provides: Radio,
  config: {
    at: 'audio',
    enabledBy: 'enabled',
    schema: Type.Object({
      enabled: Type.Boolean({ default: true }),
      volume: Type.Integer({ minimum: 0, maximum: 10, default: 3 }),
      tuner: Type.Object({ station: Type.String({ default: 'one', restart: true }) }),
    }),
  },
  setup: (ctx) => ({ ctx }),
}
const alarmPlugin = {
  name: 'alarm',
  needs: { radio: Radio },
  config: { at: 'audio.tuner', schema: Type.Object({ wakeWith: Type.Enum(['news', 'music'], { default: 'news' }) }) },
}

async function loadWithConfig(config, files = {}, plugins = [radio, alarmPlugin]) {
  const home = createTempDirectory({ ...(config !== undefined && { 'config.json': config }), ...files })
  const kernel = await loadKernel({ home, plugins, log: createTestLog().log, required: [Radio] })
  onTestFinished(() => kernel.stop())
  return kernel
}

const getConfigError = (kernel) => kernel.config.error?.replace(kernel.config.file, 'FILE')
const getStatus = (kernel, name) => kernel.status().find((plugin) => plugin.name === name)
const getRadioConfig = async (kernel) => (await kernel.use(Radio)).ctx.config

describe('the config file', () => {
  const configText = '// mine\n{\n  "audio": { /* loud */ "volume": 7, "tuner": { "station": "Ö1", }, },\n}\n'

  it.each([
    ['with comments and trailing commas', configText],
    ['with a byte-order mark', `\uFEFF${configText}`],
    ['with Windows line endings', configText.replaceAll('\n', '\r\n')],
    ['as UTF-16, by PowerShell', Buffer.from(`\uFEFF${configText}`, 'utf16le')],
  ])('parses to the same values %s', async (_, content) => {
    const kernel = await loadWithConfig(content)
    expect(await getRadioConfig(kernel)).toEqual({
      enabled: true,
      volume: 7,
      tuner: { station: 'Ö1', wakeWith: 'news' },
    })
  })

  it.each([undefined, '', '// nothing yet\n'])('yields the defaults when it is %j', async (content) => {
    const kernel = await loadWithConfig(content)
    expect([getConfigError(kernel), (await getRadioConfig(kernel)).volume]).toEqual([undefined, 3])
  })

  it.each([
    ['{\n"audio": {\n"volume": 11 } }', 'FILE:3: audio.volume: must be an integer from 0 to 10, got 11'],
    ['{ "audio": { "volume": "secret" } }', 'FILE:1: audio.volume: must be an integer from 0 to 10, got a string'],
    ['{ "audio": {\r\n"volme": 1 } }', 'FILE:2: audio.volme: unknown key; did you mean "volume"?'],
    ['{ "audio": { "tuner": { "wakeWith": "x" } } }', 'FILE:1: audio.tuner.wakeWith: must be "news" or "music"'],
    ['{ "plugins": { "radio": true } }', 'FILE:1: plugins.radio: must be false or a string, got true'],
    ['{ "audio": {},\n"audio": {} }', 'FILE:2: duplicate key "audio"; remove one'],
    ['{\n\n"audio": {', 'FILE:3: not valid JSON: close brace expected'],
    ['{ "audio.volume": 1 }', 'FILE:1: audio.volume: unknown key; put "volume" inside "audio": { … }'],
    ['{ “audio”: {} }', 'FILE:1: not valid JSON: invalid symbol; use plain double quotes'],
    ['[]', 'FILE:1: the file: must be an object, got an array'],
    [
      Buffer.from('{ "audio": { "tuner": { "station": "Ö1" } } }', 'latin1'),
      'FILE:1: invalid character encoding; save the file as UTF-8',
    ],
    [`{}${' '.repeat(2 ** 20)}`, 'FILE: is larger than the limit of 1 MiB'],
  ])('is rejected with its location and cause (%#)', async (content, expectedError) => {
    const kernel = await loadWithConfig(content)
    expect(getConfigError(kernel)).toBe(expectedError)
    await expect(kernel.start()).rejects.toMatchObject({ code: 'invalid_config' })
  })

  it('is either accepted or rejected with a line number, for any content', async () => {
    const corruptedArbitrary = fc
      .tuple(fc.nat(configText.length), fc.string())
      .map(([index, text]) => configText.slice(0, index) + text + configText.slice(index + 1))
    await fc.assert(
      fc.property(fc.oneof(fc.json(), corruptedArbitrary), async (content) => {
        expect(getConfigError(await loadWithConfig(content)) ?? 'FILE:1: accepted').toMatch(/^FILE:\d+: /)
      }),
      { numRuns: 60 },
    )
  })

  it('applies live, defers restart keys, and ignores an invalid edit', async () => {
    const kernel = await loadWithConfig({})
    await kernel.start()
    const { ctx } = await kernel.use(Radio)
    const volumes = []
    ctx.on(ConfigChanged, () => void volumes.push(ctx.config.volume))

    writeTestFile(kernel.home, 'config.json', { audio: { volume: 9, tuner: { station: 'two' } } })
    await expect.poll(() => volumes).toContain(9)
    expect([ctx.config.tuner.station, kernel.config.pendingRestart]).toEqual(['one', ['audio.tuner.station']])

    writeTestFile(kernel.home, 'config.json', '{ "audio": { "volume": 1, "oops": 1 } }')
    await expect.poll(() => getConfigError(kernel)).toContain('audio.oops')
    expect(ctx.config.volume).toBe(9)
    expect(readFileSync(join(kernel.home, 'config.json'), 'utf8')).toContain('oops')
  })
})

describe('the plugins key', () => {
  it('disables a plugin, and then does not validate its keys', async () => {
    const kernel = await loadWithConfig({
      plugins: { alarm: false },
      audio: { tuner: { wakeWith: 5 } },
      pluginConfig: { absent: { a: 1 } },
    })
    await kernel.start()
    expect(getStatus(kernel, 'alarm').state).toBe('off')
  })

  it('replaces a plugin with a module beside the config file', async () => {
    const module = `export default { name: 'radio', provides: { id: 'radio@1' }, setup: (ctx) => ({ ctx }),
      config: { schema: { type: 'object', properties: { band: { type: 'string', default: 'FM' } } } } }`
    const kernel = await loadWithConfig(
      { plugins: { radio: './mine.mjs' }, audio: { volume: 99 } },
      { 'mine.mjs': module },
    )
    await kernel.start()
    expect(await getRadioConfig(kernel)).toEqual({ band: 'FM' })
    expect([getStatus(kernel, 'radio').source, getStatus(kernel, 'alarm').state]).toEqual(['./mine.mjs', 'running'])
  })

  it.each([
    [undefined, 'cannot find "./extra.mjs"'],
    ['throw new Error("bad import")', 'bad import'],
    ['export const extra = {}', 'must have a default export'],
    ['export default { name: "other" }', 'defines "other"'],
    [
      'export default { name: "extra", config: { at: "audio", schema: { properties: { volume: {} } } } }',
      'audio.volume belongs to "radio"',
    ],
    ['export default { name: "extra", config: { schema: { properties: { a: { type: "txt" } } } } }', 'txt'],
  ])('reports a module that does not load, and runs the rest: %s', async (source, reason) => {
    const kernel = await loadWithConfig({ plugins: { extra: './extra.mjs' } }, source ? { 'extra.mjs': source } : {})
    await kernel.start()
    expect(getStatus(kernel, 'extra')).toMatchObject({ state: 'failed', reason: expect.stringContaining(reason) })
    expect(getStatus(kernel, 'alarm').state).toBe('running')
  })

  it('differs from enabledBy, which may disable even a required service', async () => {
    await expect((await loadWithConfig({ plugins: { radio: false } })).start()).rejects.toThrow('"radio" is off')
    const kernel = await loadWithConfig({ audio: { enabled: false } })
    await kernel.start()
    expect(getStatus(kernel, 'alarm')).toMatchObject({ state: 'dormant', reason: 'audio.enabled is false' })
  })
})
