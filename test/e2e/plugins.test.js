import { chmodSync, mkdirSync, globSync, symlinkSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { build } from 'rolldown'
import { expect, it } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { defaultPlugins } from '../../plugins/index.ts'
import { useBrowser } from '../support/browser.js'
import { runBackchannel, startBuiltService } from '../support/built.js'
import { getTexts } from '../support/clients.js'
import { createCommandAgent, createCommandChat } from '../support/commands.js'
import { createTempDirectory, writeTestFile } from '../support/directories.js'

const openPage = useBrowser()
const IMPORTS = `import { definePlugin, service, Type } from 'backchannel'; import * as contracts from 'backchannel/contracts';`

/** Writes plugin files to a directory from which `backchannel` cannot be resolved, as with a global install. */
function writePlugins(bodies, files = {}) {
  const sources = Object.entries(bodies).map(([name, body]) => [
    `${name}.mjs`,
    `${IMPORTS} export default definePlugin({ name: '${name}', ${body} })`,
  ])
  const directory = createTempDirectory({ ...Object.fromEntries(sources), ...files })
  return Object.fromEntries(Object.keys(bodies).map((name) => [name, join(directory, `${name}.mjs`)]))
}

it('reports each invalid plugin by name with a fix, and runs the rest', async () => {
  const plugins = writePlugins(
    {
      throws: 'broken: null.field',
      hangs: 'setup: () => new Promise(() => {})',
      unsatisfied: `needs: { it: service('weather@1') }`,
      newer: `needs: { it: service('chat@3') }`,
      typo: 'needs: { it: contracts.Chatt }',
      tool: `setup: (ctx) => void ctx.add(contracts.AgentTools, { name: 'chat_write', input: {}, run() {} })`,
      input: `setup: (ctx) => void ctx.add(contracts.AgentTools, { name: 'a', input: { type: 'object', properties: {} }, run() {} })`,
      driver: `setup: (ctx) => void ctx.add(contracts.Drivers, { name: 'a', agents: [] })`,
      slot: `setup: (ctx) => void ctx.add(contracts.UiModules, { name: 'a', slot: 'chatheader' })`,
      typescript: `setup: (ctx) => void ctx.add(contracts.UiModules, { name: 'a', slot: 'page', file: new URL('./ui.ts', import.meta.url) })`,
      unbuilt: `setup: (ctx) => void ctx.add(contracts.UiModules, { name: 'a', slot: 'page', file: new URL('./ui.js', import.meta.url) })`,
      uncaught: `setup: () => void setTimeout(() => { throw new Error('Stray') })`,
      key: `config: { at: '', schema: Type.Object({ port: Type.Integer() }) }`,
      command: `commands: [{ usage: 'status', description: 'mine', run() {} }]`,
      fine: 'setup() {}',
    },
    { 'ui.ts': 'export function mount(element: HTMLElement): void {}' },
  )
  const service = await startBuiltService({ plugins: { ...plugins, missing: './nowhere.js' } })
  const listedPlugins = JSON.parse((await runBackchannel(service.home, 'plugin', 'list', '--json')).stdout).plugins
  const failedPlugins = listedPlugins
    .filter(({ state }) => state === 'failed')
    .map(({ name, reason }) => [name, reason])
  expect(Object.fromEntries(failedPlugins)).toEqual({
    missing: expect.stringMatching(/cannot find "..nowhere.js".*correct the path/),
    throws: expect.stringMatching(/threw during import .*null.*fix it/),
    hangs: expect.stringMatching(/timed out after 10 s; run slow operations/),
    unsatisfied: expect.stringMatching(/needs weather@1.*add one/),
    newer: expect.stringMatching(/"chat" provides chat@2, so update/),
    typo: expect.stringMatching(/needs.it must be a service token/),
    tool: expect.stringMatching(/"chat_write".* is already registered by "chat"; choose another name/),
    input: expect.stringMatching(/input must map each argument/),
    driver: expect.stringMatching(/agents must be a function/),
    slot: expect.stringMatching(/slot must be one of .*chatHeader/),
    typescript: expect.stringMatching(/file must be JavaScript.*compile ui\.ts/),
    unbuilt: expect.stringMatching(/file must be JavaScript.*compile ui\.ts/),
    key: expect.stringMatching(/port belongs to "mcp"; mount it elsewhere/),
  })
  const { stdout, stderr } = await runBackchannel(service.home, 'plugin', 'list')
  expect([stdout, stderr]).toEqual([
    expect.stringMatching(/^fine +running +\S+fine.mjs$/m),
    expect.stringMatching(/"command".*status/),
  ])
  expect((await (await service.openChat('Still here.')).summary()).preview).toBe('Still here.')
})

it('loads a package installed next to the config file and has only an ES module entry', async () => {
  const home = createTempDirectory({ 'config.json': { plugins: { packed: 'backchannel-packed' } } })
  const directory = join(home, 'node_modules/backchannel-packed')
  mkdirSync(directory, { recursive: true })
  writeTestFile(directory, 'package.json', { type: 'module', exports: { import: './main.js' } })
  writeTestFile(
    directory,
    'main.js',
    `${IMPORTS} export default definePlugin({ name: 'packed', commands: [{ usage: 'wave', description: 'waves', run: (cli) => cli.print('Hi') }] })`,
  )
  expect((await runBackchannel(home, 'wave')).stdout).toBe('Hi')
})

it.each([
  ['a directory with index.ts', './wave', 'wave/index.ts', `${IMPORTS} const hi: string = 'Hi'; export default`],
  [
    'CommonJS',
    './wave.cjs',
    'wave.cjs',
    `const { definePlugin } = require('backchannel'), hi = 'Hi'; module.exports =`,
  ],
])('loads %s that has no copy of the package', async (_, path, file, sourcePrefix) => {
  const home = createTempDirectory({ 'config.json': { plugins: { wave: path } } })
  mkdirSync(dirname(join(home, file)), { recursive: true })
  writeTestFile(
    home,
    file,
    `${sourcePrefix} definePlugin({ name: 'wave', commands: [{ usage: 'wave', description: 'waves', run: (cli) => cli.print(hi) }] })`,
  )
  expect((await runBackchannel(home, 'wave')).stdout).toBe('Hi')
})

it("runs with every built-in plugin loaded from a file, as a third party's would be", async () => {
  const directory = createTempDirectory()
  symlinkSync(join(packageRoot, 'node_modules'), join(directory, 'node_modules'))
  const names = defaultPlugins.map(({ name }) => name)
  const entryFiles = globSync('plugins/{core,platform,agents,features}/{,chatgpt/}*/index.ts', { cwd: packageRoot })
  const entriesByName = Object.fromEntries(entryFiles.map((file) => [basename(dirname(file)), join(packageRoot, file)]))
  for (const file of globSync('plugins/agents/*/identity.ts', { cwd: packageRoot }))
    entriesByName[`${basename(dirname(file))}-identity`] = join(packageRoot, file)
  expect(Object.keys(entriesByName).sort()).toEqual(names.toSorted())
  const PUBLIC_SPECIFIERS = { 'kernel/index.ts': 'backchannel', 'plugins/contracts/index.ts': 'backchannel/contracts' }
  const getPublicSpecifier = (path) =>
    Object.entries(PUBLIC_SPECIFIERS).find(([file]) => path === join(packageRoot, file))?.[1]
  await build({
    input: entriesByName,
    platform: 'node',
    external: ['better-sqlite3', 'sharp', 'playwright-core', 'bufferutil', 'utf-8-validate'],
    resolve: { mainFields: ['module', 'main'] },
    checks: { eval: false },
    plugins: [
      {
        name: 'public-entries',
        resolveId(source, importer) {
          const id = importer && getPublicSpecifier(resolve(dirname(importer), source))
          return id ? { id, external: true } : null
        },
      },
    ],
    output: { dir: directory, entryFileNames: '[name].mjs', chunkFileNames: '[hash].mjs' },
  })

  const service = await startBuiltService({
    ...createCommandAgent().config,
    plugins: Object.fromEntries(names.map((name) => [name, join(directory, `${name}.mjs`)])),
  })
  const { plugins } = await service.act('service.status')
  expect(
    plugins.filter(({ source, state }) => source === 'built-in' || state !== 'running').map(({ name }) => name),
  ).toEqual(['demo'])
  const chat = await service.openChat('On it.')
  await chat.queue('next')
  expect(getTexts(await chat.call('turn_completed'))).toEqual(['next'])
  const commandChat = await createCommandChat(service)
  await commandChat.steer('say Awake')
  await (await openPage(commandChat.url())).page.getByText('Awake', { exact: true }).first().waitFor()
})

it('mounts a module in each slot, and one that throws affects only its own element', async () => {
  const slots = ['aboveComposer', 'chatHeader', 'messageActions', 'sidebar', 'settings', 'page']
  const formatModule = (name, slot, file) =>
    `{ name: '${name}', title: '${name}', slot: '${slot}', file: new URL('./${file}', import.meta.url) }`
  const modules = [
    ...slots.map((slot) => formatModule(`my ${slot}`, slot, 'ui.js')),
    formatModule('thrower', 'aboveComposer', 'throws.js'),
    formatModule('malformed', 'sidebar', 'malformed.js'),
    formatModule('absent', 'chatHeader', 'absent.js'),
  ]
  const plugins = writePlugins(
    { everywhere: `setup: (ctx) => void ctx.add(contracts.UiModules, ${modules.join()})` },
    {
      'ui.js': `export function mount(element, { slot, message }) {
        element.textContent = ['In', slot, message?.seq].join(' ')
        return () => (document.body.dataset[slot] = 'gone')
      }`,
      'throws.js': `export function mount(_, host) { host.chat.watch(() => { throw new Error('Oops') }) }`,
      'malformed.js': 'export function (',
    },
  )
  const chat = await (await startBuiltService({ plugins })).openChat('Hello')
  const { page, expectVisibleText, entry, type, link } = await openPage(chat.url())
  for (const text of [
    'In aboveComposer',
    'In chatHeader',
    'In sidebar',
    'thrower failed: Oops',
    'malformed failed',
    'absent failed',
  ])
    await expectVisibleText(text)
  await entry('Hello').hover()
  await expectVisibleText('In messageActions 1')
  await type('Still works')
  await expect.poll(chat.queued).toEqual(['Still works'])
  await link('my page').click()
  await expectVisibleText('In page')
  expect(await page.locator('body').getAttribute('data-chat-header')).toBe('gone')
  await page.reload()
  await expectVisibleText('In page')
  await link('Settings').click()
  await link('my settings').click()
  await expectVisibleText('In settings')
})

it('shows a working app with every optional plugin disabled', async () => {
  const requiredNames = ['cli', 'clock', 'storage', 'http', 'owner-api', 'mcp', 'chat']
  const disabledPlugins = defaultPlugins
    .filter(({ name }) => !requiredNames.includes(name))
    .map(({ name }) => [name, false])
  const chat = await (await startBuiltService({ plugins: Object.fromEntries(disabledPlugins) })).openChat('Hello')
  const { page, type, button, link, expectVisibleText, choose } = await openPage(chat.url())
  await type('A message')
  await expect.poll(chat.queued).toEqual(['A message'])
  await button('New chat').waitFor({ state: 'detached' })
  await button('Chat menu').click()
  expect((await page.getByRole('menuitem').allInnerTexts()).join()).not.toMatch(
    /goal|progress|pairing|search|conversation/i,
  )
  await page.keyboard.press('Escape')
  await choose('Rename and settings')
  await button('Save').click()
  await link('Connect an agent').click()
  await expectVisibleText('/mcp')
  expect(await page.getByRole('alert').count()).toBe(0)
  await link('Settings').click()
  await expectVisibleText('storage@2')
  expect(await page.getByRole('alert').count()).toBe(0)
})

it('reads secrets from the environment without showing them, and shows a read-only file as such', async () => {
  const service = await startBuiltService(
    { publicUrl: 'https://${env:SECRET_HOST}' },
    { ...process.env, SECRET_HOST: 's3cret.test' },
  )
  expect(JSON.stringify(await service.act('settings.get'))).not.toContain('s3cret')
  for (const [key, value] of [
    ['publicUrl', 'https://a.test'],
    ['allowedHosts', ['${env:HOME}']],
  ]) {
    await expect(service.act('settings.set', { key, value })).rejects.toMatchObject({ code: 'file_only' })
  }
  expect((await runBackchannel(service.home, 'config', 'validate')).stderr).toMatch(
    /config.json:1: the environment variable SECRET_HOST is not set/,
  )

  chmodSync(join(service.home, 'config.json'), 0o400)
  await expect(service.act('settings.set', { key: 'goals.turnBudget', value: 5 })).rejects.toMatchObject({
    code: 'config_not_writable',
  })
  const { page, expectVisibleText } = await openPage(`${service.owner().origin}/settings#${service.owner().token}`)
  await expectVisibleText('The config file is read-only')
  expect(await page.getByLabel('Turn budget').isDisabled()).toBe(true)
})
