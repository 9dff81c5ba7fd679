import { lstatSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { parse as parseToml } from 'smol-toml'
import { describe, expect, it, vi } from 'vitest'
import { clientsCheck } from '../../plugins/agents/connect/check.ts'
import { defaultPlugins } from '../../plugins/index.ts'
import { createSubdirectory, MAIN, createOwnerShell } from '../support/owner-shell.js'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { startScriptedCodex } from '../support/codex.js'

const openApp = useBrowser()
const readText = (owner, path) => readFileSync(join(owner.env.HOME, path), 'utf8')
/** `connect` saves a symlink to this Node if the PATH has one. */
const THIS_NODE = { asymmetricMatch: (path) => realpathSync(path) === process.execPath }
const EXPECTED_ENTRY = { command: THIS_NODE, args: [MAIN, 'mcp'] }
const FOREIGN_HOOK = { hooks: [{ type: 'command', command: 'say done' }] }
const MOVED_HOOK = { hooks: [{ type: 'command', command: "/old/node '/old path/dist/service/main.js' hook" }] }
const listHookCommands = (groups) => groups.flatMap(({ hooks }) => hooks.map(({ command }) => command))

/** Runs `connect` twice, and expects the second run to leave `files` unchanged. */
async function connectTwice(owner, client, ...files) {
  const { exitCode, stdout } = await owner.run(['connect', client])
  expect(exitCode).toBe(0)
  const firstContents = files.map((file) => readText(owner, file))
  expect(await owner.run(['connect', client])).toMatchObject({ exitCode: 0, stdout })
  expect(files.map((file) => readText(owner, file))).toEqual(firstContents)
  return stdout
}

/** The text of the `doctor` finding for the client `title`, in the owner's environment. */
async function getFindingText({ env, home }, title) {
  const variables = { ...env, CODEX_HOME: undefined, CLAUDE_CONFIG_DIR: undefined }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  const kernel = { home, plugins: defaultPlugins, status: () => [], config: { file: join(home, 'config.json') } }
  const findings = await clientsCheck.run({ kernel }).finally(vi.unstubAllEnvs)
  return findings.find(({ text }) => text.startsWith(title))?.text
}

describe('connect claude', () => {
  it('keeps other settings, and replaces what an older setup left', async () => {
    const claude = await startScriptedClaude()
    const owner = createOwnerShell(claude.env)
    for (const name of ['theirs', 'backchannel']) await claude.run(['mcp', 'add', '-s', 'user', name, '--', 'old'])
    const initialSettings = {
      model: 'opus',
      permissions: { allow: ['Read'] },
      hooks: { Stop: [MOVED_HOOK, FOREIGN_HOOK] },
    }
    owner.write('dotfiles/claude.json', `\uFEFF${JSON.stringify(initialSettings, null, '\t').replaceAll('\n', '\r\n')}`)
    const symlinkPath = join(createSubdirectory(claude.home, '.claude'), 'settings.json')
    symlinkSync(join(claude.home, 'dotfiles/claude.json'), symlinkPath)
    expect(await getFindingText(owner, 'Claude Code')).toContain('does not run this installation')

    await connectTwice(owner, 'claude', '.claude/settings.json')
    const settings = JSON.parse(readText(owner, 'dotfiles/claude.json'))
    expect(lstatSync(symlinkPath).isSymbolicLink()).toBe(true)
    expect(settings.model).toBe('opus')
    expect(listHookCommands(settings.hooks.Stop)).toEqual([
      expect.stringContaining(MAIN),
      'say done',
      expect.stringContaining('hook --wait'),
    ])
    expect(JSON.parse(readText(owner, '.claude.json')).mcpServers).toMatchObject({
      theirs: {},
      backchannel: EXPECTED_ENTRY,
    })
    expect(await getFindingText(owner, 'Claude Code')).toContain('is connected')

    const [existingRule, ...rules] = settings.permissions.allow
    const isAllowed = (name) =>
      rules.some((rule) => new RegExp(`^${rule.replace('*', '.*')}$`).test(`mcp__backchannel__${name}`))
    const { tools } = await (await (await startBuiltService()).connectMcp()).listTools()
    const modelTools = tools.filter(({ _meta }) => _meta.ui?.visibility?.includes('model') ?? true)
    expect(modelTools.map(({ name }) => name).filter((name) => !isAllowed(name))).toEqual([])
    expect([existingRule, ...['run_command', 'chat__post', 'goal_delete'].filter(isAllowed)]).toEqual(['Read'])

    owner.write('dotfiles/claude.json', {})
    expect(await getFindingText(owner, 'Claude Code')).toContain('lacks')
  })

  it.each([
    ['{\n"model": }', 'is not valid JSON at line 2'],
    ['[]', 'does not contain a JSON object'],
    ['{ "hooks": { "Stop": "mine" } }', 'has an unexpected type at hooks.Stop'],
  ])('changes nothing if the settings are %j', async (text, expectedError) => {
    const owner = createOwnerShell((await startScriptedClaude()).env)
    owner.write('.claude/settings.json', text)
    const { exitCode, stderr } = await owner.run(['connect', 'claude'])
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`settings.json ${expectedError}`)])
    expect(readText(owner, '.claude/settings.json')).toBe(text)
    expect(() => readText(owner, '.claude.json')).toThrow('ENOENT')
  })
})

it('connect codex keeps other settings, and trusts only its own hooks, with --trust-hooks', async () => {
  const codex = await startScriptedCodex(undefined, '\n# Mine\n[mcp_servers.theirs]\ncommand = "theirs"\n')
  const owner = createOwnerShell(codex.env)
  owner.write('.codex/hooks.json', { hooks: { Stop: [FOREIGN_HOOK] } })
  const configBefore = readText(owner, '.codex/config.toml')
  expect(await getFindingText(owner, 'Codex')).toContain('not connected')

  expect(await connectTwice(owner, 'codex', '.codex/config.toml', '.codex/hooks.json')).toContain('--trust-hooks')
  expect(readText(owner, '.codex/config.toml')).not.toContain('trusted_hash')
  expect(await getFindingText(owner, 'Codex')).toContain('does not trust')
  await owner.run(['connect', 'codex', '--trust-hooks'])
  expect(await getFindingText(owner, 'Codex')).toContain('is connected')

  const configAfter = readText(owner, '.codex/config.toml')
  for (const line of configBefore.split('\n')) expect(configAfter).toContain(line)
  expect(configAfter).toContain('mcp_optional_startup_grace_ms = 10000')
  expect(configAfter.match(/:stop:\d+/g)).toEqual([':stop:1'])
  expect(listHookCommands(JSON.parse(readText(owner, '.codex/hooks.json')).hooks.Stop)[0]).toBe('say done')
})

it('connect cursor creates its file, or edits it and preserves comments', async () => {
  const owner = createOwnerShell()
  await connectTwice(owner, 'cursor', '.cursor/mcp.json')
  expect(JSON.parse(readText(owner, '.cursor/mcp.json'))).toEqual({ mcpServers: { backchannel: EXPECTED_ENTRY } })
  owner.write('.cursor/mcp.json', '{\n  // Mine\n  "mcpServers": { "theirs": { "command": "theirs" }, },\n}')
  await connectTwice(owner, 'cursor', '.cursor/mcp.json')
  expect(readText(owner, '.cursor/mcp.json')).toContain('// Mine')
  expect(parse(readText(owner, '.cursor/mcp.json')).mcpServers).toEqual({
    theirs: { command: 'theirs' },
    backchannel: EXPECTED_ENTRY,
  })
})

describe.each([
  {
    client: 'claude',
    startAgent: startScriptedClaude,
    files: ['.claude.json', '.claude/settings.json'],
    customizeEntry: (text) => text.replace('"env": {', '"timeout": 900, "env": { "MINE": "kept",'),
    parseEntry: (text) => parse(text).mcpServers?.backchannel,
  },
  {
    client: 'codex',
    startAgent: startScriptedCodex,
    files: ['.codex/config.toml', '.codex/hooks.json'],
    customizeEntry: (text) =>
      text.replace('servers.backchannel]', '$&\ntimeout = 900').replace('backchannel.env]', '$&\nMINE = "kept"'),
    parseEntry: (text) => parseToml(text).mcp_servers?.backchannel,
  },
  {
    client: 'cursor',
    startAgent: async () => ({}),
    files: ['.cursor/mcp.json'],
    customizeEntry: (text) => text.replace('"env": {', '"timeout": 900, "env": { "MINE": "kept",'),
    parseEntry: (text) => parse(text).mcpServers?.backchannel,
  },
])('connect $client', ({ client, startAgent, files: [serversFile, hooksFile], customizeEntry, parseEntry }) => {
  it("keeps the owner's additions to its entry when Node and the data directory have moved", async () => {
    const owner = createOwnerShell((await startAgent()).env)
    await owner.run(['connect', client], { env: { BACKCHANNEL_HOME: createSubdirectory(owner.env.HOME, 'old') } })
    owner.write(serversFile, customizeEntry(readText(owner, serversFile)).replace(/"[^"]*\/node"/, '"/old/node"'))
    await connectTwice(owner, client, serversFile)
    const { env, ...entry } = parseEntry(readText(owner, serversFile))
    expect(entry).toMatchObject({ ...EXPECTED_ENTRY, timeout: 900 })
    expect({ ...env }).toEqual({ MINE: 'kept' })
  })

  it('--remove deletes its own settings, and moves no other hook', async () => {
    const owner = createOwnerShell((await startAgent()).env)
    const permissions = client === 'claude' ? { allow: ['Read'] } : undefined
    if (hooksFile)
      owner.write(hooksFile, { permissions, hooks: { Stop: [MOVED_HOOK, FOREIGN_HOOK], PostToolUse: [FOREIGN_HOOK] } })
    for (const options of [['--remove'], [], ['--remove']]) {
      expect(await owner.run(['connect', client, ...options])).toMatchObject({ exitCode: 0, stderr: '' })
    }
    expect(parseEntry(readText(owner, serversFile))).toBeUndefined()
    if (!hooksFile) return
    const expected = { permissions, hooks: { Stop: [{ hooks: [] }, FOREIGN_HOOK], PostToolUse: [FOREIGN_HOOK] } }
    expect(JSON.parse(readText(owner, hooksFile))).toEqual(expected)
  })
})

it('prints manual instructions if it cannot configure the client', async () => {
  const owner = createOwnerShell()
  const getConnectOutput = async (client, env) => (await owner.run(['connect', client], { env })).stdout
  expect(await getConnectOutput('claude')).toContain('claude mcp add --scope user backchannel --')
  const [toml] = /\[mcp_servers[^]*?\n\n/.exec(await getConnectOutput('codex'))
  const { stdout } = await (await startScriptedCodex(undefined, toml)).run(['mcp', 'get', 'backchannel', '--json'])
  expect(JSON.parse(stdout).transport).toMatchObject(EXPECTED_ENTRY)

  expect(await getConnectOutput('chatgpt')).toMatch(/"openaiTunnel": {[^]*start Backchannel/)
  const service = await startBuiltService()
  expect(await getConnectOutput('chatgpt', { BACKCHANNEL_HOME: service.home })).toContain(
    `/mcp/${service.agent().token}`,
  )
  expect(await owner.run(['connect', 'emacs'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Choose from'),
  })
})

it('prints `backchannel` if that resolves to this installation', async () => {
  const owner = createOwnerShell()
  expect((await owner.run(['connect', 'cursor'])).stdout).toMatch(/^ {2}node .*main\.js'? chat$/m)
  symlinkSync(MAIN, join(owner.env.PATH, 'backchannel'))
  expect((await owner.run(['connect', 'cursor'])).stdout).toMatch(/^ {2}backchannel chat$/m)
})

it('shows the steps in Settings, with when each client last called', async () => {
  const service = await startBuiltService()
  const { page, expectVisibleText } = await openApp(
    `${service.owner().origin}/settings/connections#${service.owner().token}`,
  )
  const codexButton = page.getByRole('button', { name: 'Codex' })
  await codexButton.click()
  await expectVisibleText(/main\.js'? connect codex|backchannel connect codex/)
  expect(await codexButton.innerText()).toContain('No call yet')
  await service.conversation({ threadId: 't' })('chat_open')
  await codexButton.getByText('Called just now').waitFor()
  expect(await page.getByText('No call yet').count()).toBe(4)
})
