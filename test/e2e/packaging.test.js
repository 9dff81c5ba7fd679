import { readdirSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import { expect, it, onTestFinished } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { createServiceClients, getTexts } from '../support/clients.js'
import { withFreePorts, createTempDirectory, writeTestFile } from '../support/directories.js'
import { createPng } from '../support/images.js'
import { killAndWait } from '../support/processes.js'

const INSTALL_TEST_OPTIONS = { timeout: 1_200_000 }
const NPM_FLAGS = ['--no-audit', '--no-fund', '--prefer-offline']

/** A repository of the working tree, so that uncommitted changes are tested too. */
async function createRepository() {
  const repository = createTempDirectory()
  const git = execa({ cwd: packageRoot, env: { GIT_DIR: join(repository, '.git'), GIT_WORK_TREE: packageRoot } })
  await execa('git', ['init', '-q', repository])
  await git('git', ['add', '-A'])
  await git('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'All'])
  return repository
}

async function installGlobally(spec) {
  const cwd = createTempDirectory()
  const prefix = createTempDirectory()
  const home = createTempDirectory({ 'config.json': withFreePorts() })
  const run = execa({ cwd, env: { BACKCHANNEL_HOME: home, PATH: join(prefix, 'bin') + delimiter + process.env.PATH } })
  await run('npm', ['install', '-g', '--install-links', '--prefix', prefix, ...NPM_FLAGS, spec])
  return { cwd, home, run, root: join(prefix, 'lib/node_modules/backchannel') }
}

function expectLicenseNotices(root) {
  // `fast-uri` is also inlined in the MCP SDK, and `toggle-selection` is only inlined in `copy-to-clipboard`.
  const librariesByBundle = {
    service: ['koa', 'ajv', 'fast-uri', '@modelcontextprotocol/server'],
    ui: ['svelte', 'markdown-it', 'highlight.js', 'toggle-selection'],
    widget: ['svelte', 'zod', '@modelcontextprotocol/ext-apps'],
  }
  for (const [bundle, names] of Object.entries(librariesByBundle)) {
    const notices = readFileSync(join(root, 'dist', bundle, 'THIRD-PARTY-NOTICES.txt'), 'utf8')
    for (const name of names) {
      const directory = join(packageRoot, 'node_modules', name)
      const licenseFile = readdirSync(directory).find((file) => /^license/i.test(file))
      expect(notices).toContain(`\n${name} `)
      expect(notices).toContain(readFileSync(join(directory, licenseFile), 'utf8').trim())
    }
  }
}

async function install(spec) {
  const [cwd, home] = [
    createTempDirectory({ 'package.json': {} }),
    createTempDirectory({ 'config.json': withFreePorts() }),
  ]
  const env = { BACKCHANNEL_HOME: home }
  const run = execa({ cwd, env, preferLocal: true, localDir: cwd })
  await run('npm', ['install', ...NPM_FLAGS, spec])
  return { cwd, home, run }
}

async function expectScaffoldWorks({ cwd, home, run }) {
  await run('backchannel', ['plugin', 'new', 'word-meter'])
  const pluginDirectory = join(cwd, 'word-meter')
  await run('npm', ['install', '--no-audit', '--no-fund', '--offline'], { cwd: pluginDirectory })
  expect((await run('npm', ['test'], { cwd: pluginDirectory })).stdout).toMatch(/pass 1/)
  await run('backchannel', ['config', 'set', 'plugins.word-meter', pluginDirectory])

  const child = run('backchannel', ['serve'], { reject: false })
  onTestFinished(() => killAndWait(child))
  let output = ''
  child.stdout.on('data', (text) => (output += text))
  await expect.poll(() => output).toContain('/mcp')
  const service = createServiceClients(home)
  const chat = await service.openChat('Two words.')
  await chat.queue('next')
  expect(getTexts(await chat.call('turn_completed'))).toEqual(['next'])
  expect((await chat.call('word_meter_words_left')).left).toBe(998)
  const image = await chat.upload('shot', await createPng())
  expect(image).toMatchObject({ mimeType: 'image/png', thumbnail: { width: 40 } })
  const [module] = (await service.act('ui.modules')).modules
  for (const path of ['/', module.url]) expect((await fetch(service.owner().origin + path)).status).toBe(200)
}

it(
  'runs from the tarball of a fresh clone, with a scaffolded plugin and one in TypeScript',
  INSTALL_TEST_OPTIONS,
  async () => {
    const clone = createTempDirectory()
    await execa('git', ['clone', '-q', await createRepository(), clone])
    const { stdout: tarballName } = await execa('npm', ['pack', '--silent', '--prefer-offline'], { cwd: clone })
    const installation = await install(join(clone, tarballName))
    expectLicenseNotices(join(installation.cwd, 'node_modules/backchannel'))

    writeTestFile(
      installation.cwd,
      'typed.mts',
      `
    import { definePlugin, Type } from 'backchannel'
    import { Chat, MessageAdded } from 'backchannel/contracts'
    import { readLines } from 'backchannel/lib'
    import type { TestKernel } from 'backchannel/testing'
    export const lines: AsyncIterable<string> = readLines(process.stdin)
    export const getTime = (test: TestKernel): number => test.clock.now()
    export default definePlugin({
      name: 'typed',
      needs: { chat: Chat },
      config: { schema: Type.Object({ limit: Type.Integer({ default: 5 }) }) },
      setup(ctx, { chat }) {
        ctx.on(MessageAdded, ({ chatId, message }) => void (message.seq > ctx.config.limit && chat.refresh(chatId)))
        // @ts-expect-error: the types must be real, not \`any\`
        const wrong: [string, string] = [ctx.config.limit, chat.summary.name]
        ctx.log.debug(wrong)
      },
    })`,
    )
    const tsc = join(packageRoot, 'node_modules/@typescript/native/bin/tsc')
    await installation.run('node', [
      tsc,
      '--strict',
      '--module',
      'nodenext',
      '--noEmit',
      '--types',
      'node',
      'typed.mts',
    ])
    await installation.run('backchannel', ['config', 'set', 'plugins.typed', join(installation.cwd, 'typed.mts')])
    await expectScaffoldWorks(installation)
    expect((await installation.run('backchannel', ['plugin', 'list'])).stdout).toMatch(/^typed +running/m)
  },
)

it('runs from a global install of a git URL, with a scaffolded plugin', INSTALL_TEST_OPTIONS, async () => {
  const installation = await installGlobally(`git+file://${await createRepository()}`)
  expectLicenseNotices(installation.root)
  await expectScaffoldWorks(installation)
})
