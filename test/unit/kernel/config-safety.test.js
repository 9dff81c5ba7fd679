import { readFileSync, rmSync } from 'node:fs'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { service, Type } from '../../../kernel/index.ts'
import { loadKernel } from '../../../plugins/lib/host/load-kernel.ts'
import { Chat, Cli, Db } from '../../../plugins/contracts/index.ts'
import { defaultPlugins } from '../../../plugins/index.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { createTestLog } from '../../support/log.js'
import { startService } from '../../support/service.js'

const UNSET = '${env:BACKCHANNEL_TEST_UNSET}'
const UNSET_ERROR = /config.json:1: the environment variable BACKCHANNEL_TEST_UNSET is not set/
const Url = Type.String({ pattern: '^https://' })

function createPlugin(name, properties) {
  return {
    name,
    provides: service(`${name}@1`),
    config: { at: name, schema: Type.Object(properties) },
    setup: (ctx) => ({ ctx }),
  }
}

const radio = createPlugin('radio', { volume: Type.Integer({ default: 3, maximum: 10 }), url: Type.Optional(Url) })
const relay = createPlugin('relay', {
  servers: Type.Record(Type.String(), Type.Object({ url: Url, retryCount: Type.Integer({ default: 2 }) }), {
    default: {},
    independentEntries: true,
  }),
})

async function loadWithConfig(config, { files, plugins = [radio, relay], required } = {}) {
  const home = createTempDirectory({ 'config.json': config, ...files })
  const kernel = await loadKernel({ home, plugins, required, log: createTestLog().log })
  onTestFinished(() => kernel.stop())
  return kernel
}

async function startWithConfig(config, options) {
  const kernel = await loadWithConfig(config, options)
  await kernel.start()
  return kernel
}

const getStatus = (kernel, name) => kernel.status().find((plugin) => plugin.name === name)
const getConfig = async (kernel, plugin) => (await kernel.use(plugin.provides)).ctx.config

describe('a config file during a save', () => {
  it.each([
    ['empty', ''],
    ['truncated after its first comment', '// My settings\n'],
    ['truncated inside its object', '{ "radio": { "vol'],
    ['missing', undefined],
  ])('keeps the last valid settings while it is %s', async (_, content) => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
    onTestFinished(() => vi.useRealTimers())
    const kernel = await startWithConfig({ radio: { volume: 7 } })
    const { home } = kernel

    if (content === undefined) rmSync(kernel.config.file)
    else writeTestFile(home, 'config.json', content)
    vi.advanceTimersByTime(2000)
    expect(kernel.config.error).toContain('config.json')
    expect(() => kernel.config.save(['radio', 'url'], 'https://a.test')).toThrow('config.json')
    expect(await getConfig(kernel, radio)).toEqual({ volume: 7 })

    writeTestFile(home, 'config.json', {})
    vi.advanceTimersByTime(500)
    expect(await getConfig(kernel, radio)).toEqual({ volume: 3 })
    expect(kernel.config.error).toBeUndefined()
  })
})

describe('a reference that cannot be resolved', () => {
  it('fails only the plugin that owns the key', async () => {
    const kernel = await startWithConfig({ radio: { url: UNSET } })
    expect(getStatus(kernel, 'radio')).toMatchObject({ state: 'failed', reason: expect.stringMatching(UNSET_ERROR) })
    expect([getStatus(kernel, 'relay').state, kernel.config.error]).toEqual(['running', undefined])
  })

  it('fails the start if that plugin is required', async () => {
    await expect(startWithConfig({ radio: { url: UNSET } }, { required: [radio.provides] })).rejects.toThrow(
      UNSET_ERROR,
    )
  })

  it('is ignored in the keys of a plugin that is off or absent', async () => {
    const kernel = await startWithConfig({
      plugins: { radio: false },
      radio: { url: UNSET },
      pluginConfig: { a: { b: UNSET } },
    })
    expect(kernel.status().map(({ state }) => state)).toEqual(['off', 'running'])
  })

  it('is reported for one entry of a key with independentEntries', async () => {
    const kernel = await startWithConfig({ relay: { servers: { a: { url: UNSET }, b: { url: 'https://b.test' } } } })
    expect(kernel.config.getReferenceError(['relay', 'servers', 'a'])).toMatch(UNSET_ERROR)
    expect(kernel.config.getReferenceError(['relay', 'servers', 'b'])).toBeUndefined()
    expect((await getConfig(kernel, relay)).servers.b).toEqual({ url: 'https://b.test', retryCount: 2 })
  })

  it('does not hide an invalid value', async () => {
    const kernel = await loadWithConfig({ relay: { servers: { a: { url: UNSET }, b: { url: 'ftp://b.test' } } } })
    expect(kernel.config.error).toContain('relay.servers.b.url: must match')
  })

  it('keeps the last valid value of its key in a running service, and other keys still apply', async () => {
    const config = { radio: { url: '${file:url.txt}' } }
    const kernel = await startWithConfig(config, { files: { 'url.txt': 'https://a.test' } })
    rmSync(`${kernel.home}/url.txt`)
    kernel.config.save(['radio', 'volume'], 9)
    expect(await getConfig(kernel, radio)).toEqual({ volume: 9, url: 'https://a.test' })
    expect(kernel.config.error).toContain('url.txt does not exist')
  })

  it('is rejected in a value that is being saved, and its correction waits for a restart', async () => {
    const kernel = await startWithConfig({ radio: { url: UNSET } })
    expect(() => kernel.config.save(['radio', 'url'], '${file:missing}')).toThrow(
      `radio.url: the file ${kernel.home}/missing does not exist`,
    )
    kernel.config.save(['radio', 'url'], 'https://a.test')
    expect(kernel.config.pendingRestart).toEqual(['radio.url'])
  })
})

it('expands references under plugins, and fails only the plugin whose reference is unset', async () => {
  vi.stubEnv('BACKCHANNEL_TEST_MODULE', 'extra')
  onTestFinished(() => vi.unstubAllEnvs())
  const config = { plugins: { extra: './${env:BACKCHANNEL_TEST_MODULE}.mjs', other: UNSET } }
  const kernel = await startWithConfig(config, { files: { 'extra.mjs': 'export default { name: "extra" }' } })
  expect(getStatus(kernel, 'extra').state).toBe('running')
  expect(getStatus(kernel, 'other')).toMatchObject({ state: 'failed', reason: expect.stringContaining('is not set') })
})

describe('a rejected save', () => {
  it('cites no line for the value that it did not write', async () => {
    const kernel = await loadWithConfig('{\n  "radio": {}\n}\n')
    expect(() => kernel.config.save(['radio', 'volume'], 11)).toThrow(/^Not saved: radio.volume: must be/)
  })

  it('cites the line that an existing error has in the file on disk', async () => {
    const kernel = await loadWithConfig('{\n  "oops": 1\n}\n')
    expect(() => kernel.config.save(['radio', 'volume'], 5)).toThrow('config.json:2: oops: unknown key')
  })
})

describe('settings that would fail the next startup', () => {
  const PORTS_ERROR = 'agentChat.port: must differ from port; both are 4567'

  it('are rejected in Settings: equal ports', async () => {
    const testService = await startService()
    await testService.act('settings.set', { key: 'port', value: 4567 })
    const savedText = readFileSync(testService.kernel.config.file, 'utf8')
    await expect(testService.act('settings.set', { key: 'agentChat.port', value: 4567 })).rejects.toThrow(PORTS_ERROR)
    expect(readFileSync(testService.kernel.config.file, 'utf8')).toBe(savedText)
  })

  it('are rejected in the file: equal ports, unless the owner app is off', async () => {
    const options = { plugins: defaultPlugins }
    const kernel = await loadWithConfig({ port: 4567, agentChat: { port: 4567 } }, options)
    expect(kernel.config.error).toContain(`config.json:1: ${PORTS_ERROR}`)
    kernel.config.save(['agentChat', 'enabled'], false)
    expect(kernel.config.error).toBeUndefined()
    expect((await loadWithConfig({ port: 3120 }, options)).config.error).toContain('both are 3120')
  })

  it.each(['storage', 'clock', 'http', 'cli'])('are rejected by config set: plugins.%s false', async (name) => {
    const kernel = await loadWithConfig({}, { plugins: defaultPlugins, required: [Db, Chat, Cli] })
    expect(() => kernel.config.save(['plugins', name], false)).toThrow(`"${name}"`)
    kernel.config.save(['plugins', 'search'], false)
    expect(kernel.config.raw).toEqual({ plugins: { search: false } })
  })

  it('are not assumed from a validator that throws', async () => {
    const faultyPlugin = { name: 'faulty', validateConfig: (values) => values.missing.key }
    const kernel = await startWithConfig({}, { plugins: [radio, faultyPlugin] })
    expect(getStatus(kernel, 'radio').state).toBe('running')
  })
})
