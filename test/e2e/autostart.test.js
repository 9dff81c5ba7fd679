// The PATH contains only mocks, so these tests cannot reach the real service manager.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { userInfo } from 'node:os'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import * as plist from 'plist'
import { describe, expect, it, onTestFinished } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { withFreePorts, createTempDirectory, writeTestFile } from '../support/directories.js'
import { startService } from '../support/service.js'

const SPECIAL_CHARACTERS = `it's "50%h" $HOME & <b>; é`
const DEFINITION_PATHS = {
  linux: '.config/systemd/user/backchannel.service',
  darwin: 'Library/LaunchAgents/local.backchannel.plist',
}

function createMockSystem(
  platform,
  { failingCommand = 'print', home, variables, main = join(packageRoot, 'dist/service/main.js') } = {},
) {
  const userDirectory = createTempDirectory({ calls: '' })
  const binDirectory = join(userDirectory, 'mock executables')
  mkdirSync(binDirectory)
  const script = `#!/bin/sh\necho "$*" >> "$HOME/calls"\ncase "$*" in *${failingCommand}*) echo 'No bus.' >&2; exit 1; esac\n`
  for (const name of ['systemctl', 'launchctl']) writeFileSync(join(binDirectory, name), script, { mode: 0o755 })
  const env = {
    ...variables,
    HOME: userDirectory,
    PATH: `${binDirectory}:.:${userDirectory}/node_modules/.bin`,
    BACKCHANNEL_HOME: home ?? join(userDirectory, SPECIAL_CHARACTERS),
  }
  const platformOverride = `data:text/javascript,Object.defineProperty(process,'platform',{value:'${platform}'})`
  return {
    userDirectory,
    binDirectory,
    main,
    home: env.BACKCHANNEL_HOME,
    path: `${binDirectory}:${dirname(process.execPath)}`,
    file: join(userDirectory, DEFINITION_PATHS[platform] ?? ''),
    runCli: (...args) =>
      execa(process.execPath, ['--import', platformOverride, main, ...args], {
        env,
        extendEnv: false,
        cwd: userDirectory,
        reject: false,
      }),
    listCalls: () => readFileSync(join(userDirectory, 'calls'), 'utf8').split('\n').slice(0, -1),
  }
}

/** A unit's command and environment, read by the rules of systemd.syntax(7) and systemd.service(5). */
function parseUnit(text) {
  const listValues = (key) =>
    [...text.matchAll(new RegExp(`^${key}=(.*)`, 'gm'))].map(([, value]) =>
      value.replaceAll(/%./g, (specifier) => (specifier === '%%' ? '%' : '?')),
    )
  const splitWords = (value) =>
    value.match(/"(\\.|[^"\\])*"|\S+/g).map((word) => (word[0] === '"' ? JSON.parse(word) : word))
  const argv = splitWords(listValues('ExecStart')[0]).map((word) =>
    word.replaceAll(/\$./g, (variable) => (variable === '$$' ? '$' : '?')),
  )
  return {
    argv: argv.slice(1),
    env: Object.fromEntries(
      listValues('Environment')
        .flatMap(splitWords)
        .map((pair) => pair.split(/=(.*)/s, 2)),
    ),
  }
}

function parsePlist(text) {
  const { ProgramArguments: argv, EnvironmentVariables: env } = plist.parse(text)
  return { argv, env }
}

/** Reproduces the layout of `npm install --global`, including the symlink to the entry file. */
function createGlobalInstall() {
  const prefix = join(createTempDirectory(), SPECIAL_CHARACTERS)
  const root = join(prefix, 'lib/node_modules/backchannel')
  for (const name of ['package.json', 'dist/service'])
    cpSync(join(packageRoot, name), join(root, name), { recursive: true })
  symlinkSync(join(packageRoot, 'node_modules'), join(root, 'node_modules'))
  symlinkSync(join(root, 'dist/service/main.js'), join(prefix, 'backchannel'))
  return { link: join(prefix, 'backchannel'), main: join(root, 'dist/service/main.js') }
}

async function findLoginFinding(runCli) {
  return JSON.parse((await runCli('doctor', '--json')).stdout).findings.find(({ check }) => check === 'login')
}

const serviceTarget = `gui/${userInfo().uid}/local.backchannel`
describe.each([
  ['linux', parseUnit, '--user start backchannel.service', '--user stop backchannel.service'],
  ['darwin', parsePlist, expect.stringMatching(/^bootstrap gui\/\d+ .*plist$/), `bootout ${serviceTarget}`],
])('on %s', (platform, parseDefinition, expectedStartCall, expectedStopCall) => {
  it('writes a command that starts the service, from a global install with special characters in its paths', async () => {
    const { link, main } = createGlobalInstall()
    const { userDirectory, home, path, file, runCli, listCalls } = createMockSystem(platform, { main: link })
    const config = `${SPECIAL_CHARACTERS} \\ config.json`
    writeTestFile(userDirectory, config, withFreePorts())
    expect(await runCli('service', 'install', '--config', config)).toMatchObject({ exitCode: 0, stderr: '' })
    expect(listCalls().at(-1)).toEqual(expectedStartCall)

    const { argv, env } = parseDefinition(readFileSync(file, 'utf8'))
    expect(argv).toEqual([process.execPath, main, 'serve', '--config', join(userDirectory, config)])
    expect(env).toEqual({ BACKCHANNEL_HOME: home, PATH: path })
    const service = execa(argv[0], argv.slice(1), {
      env: { ...env, HOME: userDirectory },
      extendEnv: false,
      reject: false,
    })
    onTestFinished(() => {
      service.kill('SIGKILL')
      return service
    })
    await expect.poll(() => existsSync(join(home, 'agent.json'))).toBe(true)
  })

  it('restarts on a second install from a clone, and leaves only the data directory on uninstall', async () => {
    const { main, home, file, runCli, listCalls } = createMockSystem(platform)
    await runCli('service', 'install')
    expect(parseDefinition(readFileSync(file, 'utf8')).argv).toEqual([process.execPath, main, 'serve'])
    expect(listCalls()).not.toContainEqual(expectedStopCall)
    await runCli('service', 'install')
    expect(listCalls().slice(-3)).toEqual(expect.arrayContaining([expectedStopCall, expectedStartCall]))

    const initialCallCount = listCalls().length
    expect((await runCli('service', 'uninstall')).exitCode).toBe(0)
    expect(listCalls()[initialCallCount]).toEqual(expectedStopCall)
    expect([existsSync(file), existsSync(home)]).toEqual([false, true])
    expect(await runCli('service', 'uninstall')).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('not set'),
    })
  })

  it('starts no second service, and doctor recognises the installed definition', async () => {
    const { home } = await startService()
    const { userDirectory, runCli, listCalls } = createMockSystem(platform, { home })
    expect((await runCli('service', 'install')).stdout).toContain('started manually')
    expect(listCalls()).not.toContainEqual(expectedStartCall)
    writeTestFile(userDirectory, 'other.json', withFreePorts())
    const getLoginState = async (...flags) =>
      JSON.parse((await runCli('doctor', '--json', ...flags)).stdout).findings.find(({ check }) => check === 'login')
        .state
    expect(await Promise.all([getLoginState(), getLoginState('--config', 'other.json')])).toEqual(['ok', 'warning'])
  })

  it("saves the PATH's symlink to Node, and doctor notices a versioned or removed path", async () => {
    const { binDirectory, file, runCli } = createMockSystem(platform)
    await runCli('service', 'install')
    const nodePath = join(binDirectory, 'node')
    symlinkSync(process.execPath, nodePath)
    expect(await findLoginFinding(runCli)).toMatchObject({ state: 'warning', text: expect.stringContaining('upgrade') })
    await runCli('service', 'install')
    expect(parseDefinition(readFileSync(file, 'utf8'))).toMatchObject({
      argv: { 0: nodePath },
      env: { PATH: binDirectory },
    })
    rmSync(nodePath)
    expect(await findLoginFinding(runCli)).toMatchObject({
      state: 'problem',
      text: expect.stringContaining(`${nodePath}, which no longer exists`),
    })
  })

  it("keeps the agents' config directories, and no secret", async () => {
    const variables = {
      CODEX_HOME: `/srv/${SPECIAL_CHARACTERS}`,
      CLAUDE_CONFIG_DIR: 'relative',
      OPENAI_API_KEY: 'secret',
    }
    const { userDirectory, home, path, file, runCli } = createMockSystem(platform, { variables })
    await runCli('service', 'install')
    expect(parseDefinition(readFileSync(file, 'utf8')).env).toEqual({
      BACKCHANNEL_HOME: home,
      PATH: path,
      CODEX_HOME: variables.CODEX_HOME,
      CLAUDE_CONFIG_DIR: join(userDirectory, 'relative'),
    })
    expect(await findLoginFinding(runCli)).toMatchObject({ state: 'ok' })
    writeFileSync(file, readFileSync(file, 'utf8').replace('CODEX_HOME', 'UNRELATED'))
    expect(await findLoginFinding(runCli)).toMatchObject({
      state: 'warning',
      text: expect.stringContaining('CODEX_HOME'),
    })
  })

  it('rolls back when the service manager fails, and prints its error', async () => {
    const { file, runCli } = createMockSystem(platform, { failingCommand: 'enable' })
    expect(await runCli('service', 'install')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('No bus.'),
    })
    expect(existsSync(file)).toBe(false)
  })
})

it("keeps the unit running when a child is killed for memory, and flags the release's unit", async () => {
  const { file, runCli } = createMockSystem('linux')
  await runCli('service', 'install')
  const unit = readFileSync(file, 'utf8')
  expect(unit).toMatch(/^\[Service\]$[^[]*^OOMPolicy=continue$/m)
  writeFileSync(file, unit.replace('OOMPolicy=continue\n', ''))
  expect(await findLoginFinding(runCli)).toMatchObject({ state: 'warning', text: expect.stringContaining('OOMPolicy') })
})

it.each([
  [{ DISPLAY: ':1', WAYLAND_DISPLAY: 'wayland-0', XAUTHORITY: '/run/user/1000/gdm/Xauthority' }, 3],
  [{ DISPLAY: ':0', XAUTHORITY: '/run/user/1000/.mutter-Xwaylandauth.A1B2C3' }, 1],
  [{ DISPLAY: 'localhost:10.0', XAUTHORITY: '/home/me/.Xauthority' }, 0],
])('from the display variables %j, saves the %i that outlive the session', async (variables, savedCount) => {
  const { home, path, file, runCli } = createMockSystem('linux', { variables })
  await runCli('service', 'install')
  const expected = Object.fromEntries(Object.entries(variables).slice(0, savedCount))
  expect(parseUnit(readFileSync(file, 'utf8')).env).toEqual({ BACKCHANNEL_HOME: home, PATH: path, ...expected })
})

it('warns of variables that the config file takes from this shell', async () => {
  const home = createTempDirectory({
    'config.json': { projects: { a: '${env:HOME}', b: '${env:WORK}/b' }, openaiTunnel: { tunnelId: 'tunnel_1' } },
  })
  const { stdout } = await createMockSystem('linux', { home, variables: { WORK: '/srv' } }).runCli('service', 'install')
  expect(stdout).toContain("does not get this shell's WORK, CONTROL_PLANE_API_KEY, ")
})

it('installs nothing with an invalid config file, or on an unsupported platform', async () => {
  const misconfiguredSystem = createMockSystem('linux', { home: createTempDirectory({ 'config.json': '{' }) })
  expect(await misconfiguredSystem.runCli('service', 'install')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('not valid JSON'),
  })
  expect(misconfiguredSystem.listCalls()).toEqual([])
  expect(await createMockSystem('freebsd').runCli('service', 'install')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('operations.md'),
  })
})
