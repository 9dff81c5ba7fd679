// What `connect` saved must keep working after Node or Backchannel is upgraded, or `doctor` must report that it does not.
import { readFileSync, rmSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, it } from 'vitest'
import { createSubdirectory, createOwnerShell } from '../support/owner-shell.js'
import { startScriptedClaude } from '../support/claude.js'
import { startScriptedCodex } from '../support/codex.js'

const readText = (owner, path) => readFileSync(join(owner.env.HOME, path), 'utf8')

async function findClientFinding(owner, title, env) {
  const { findings } = JSON.parse((await owner.run(['doctor', '--json'], { env })).stdout)
  return findings.find(({ check, text }) => check === 'clients' && text.startsWith(title))
}

/** Links `node` into a new directory, as Homebrew does. */
function linkNode(owner, directory) {
  const nodePath = join(createSubdirectory(owner.env.HOME, directory), 'node')
  symlinkSync(process.execPath, nodePath)
  return nodePath
}

it.each([
  ['claude', 'Claude Code', startScriptedClaude, ['.claude.json', '.claude/settings.json']],
  ['codex', 'Codex', startScriptedCodex, ['.codex/config.toml', '.codex/hooks.json']],
])(
  "connect %s saves the PATH's symlink to Node, and doctor reports when it is removed",
  async (client, title, startAgent, files) => {
    const owner = createOwnerShell((await startAgent()).env)
    const temporaryDirectories = ['fnm_multishells/1_2/bin', 'app/node_modules/.bin']
    for (const directory of temporaryDirectories) linkNode(owner, directory)
    const nodePath = linkNode(owner, 'homebrew/bin')
    const pathEntries = [...temporaryDirectories, 'homebrew/bin'].map((directory) => join(owner.env.HOME, directory))
    await owner.run(['connect', client, '--trust-hooks'], {
      env: { PATH: [...pathEntries, owner.env.PATH].join(delimiter) },
    })
    for (const file of files) expect(readText(owner, file)).toContain(nodePath)
    expect(await findClientFinding(owner, title)).toMatchObject({ state: 'ok' })

    rmSync(nodePath)
    expect(await findClientFinding(owner, title)).toMatchObject({
      state: 'problem',
      text: expect.stringContaining(`${nodePath}, which no longer exists`),
      remedy: expect.stringContaining(`connect ${client}`),
    })
  },
)

it('warns of a saved versioned path while the PATH has a symlink to it', async () => {
  const owner = createOwnerShell()
  await owner.run(['connect', 'cursor'])
  expect(await findClientFinding(owner, 'Cursor')).toMatchObject({ state: 'ok' })
  symlinkSync(process.execPath, join(owner.env.PATH, 'node'))
  expect((await findClientFinding(owner, 'Cursor')).text).toContain('an upgrade of Node may remove')
  await owner.run(['connect', 'cursor'])
  expect(await findClientFinding(owner, 'Cursor')).toMatchObject({ state: 'ok' })
})

it("installs Claude Code's StopFailure hook, and flags an installation without it", async () => {
  const owner = createOwnerShell((await startScriptedClaude()).env)
  await owner.run(['connect', 'claude'])
  const { StopFailure, ...otherHooks } = JSON.parse(readText(owner, '.claude/settings.json')).hooks
  expect([StopFailure, otherHooks.SessionEnd]).toEqual([[otherHooks.Stop[0]], [otherHooks.Stop[0]]])
  owner.write('.claude/settings.json', { hooks: otherHooks })
  expect(await findClientFinding(owner, 'Claude Code')).toMatchObject({
    state: 'warning',
    text: expect.stringContaining('hooks for StopFailure,'),
  })
})

it.each([
  {
    client: 'claude',
    title: 'Claude Code',
    startAgent: startScriptedClaude,
    hooksFile: '.claude/settings.json',
    releasedEvents: ['PostToolUse', 'PostToolUseFailure', 'Stop', 'Notification'],
  },
  {
    client: 'codex',
    title: 'Codex',
    startAgent: startScriptedCodex,
    hooksFile: '.codex/hooks.json',
    releasedEvents: ['PostToolUse', 'Stop', 'PermissionRequest'],
  },
])(
  'connect $client upgrades the hooks of an earlier release, and --remove leaves none',
  async ({ client, title, startAgent, hooksFile, releasedEvents }) => {
    const owner = createOwnerShell((await startAgent()).env)
    const readHooks = () => JSON.parse(readText(owner, hooksFile)).hooks
    await owner.run(['connect', client])
    const currentHooks = readHooks()
    const releasedHooks = Object.fromEntries(releasedEvents.map((event) => [event, [currentHooks.Stop[0]]]))
    owner.write(hooksFile, { hooks: releasedHooks })
    expect(await findClientFinding(owner, title)).toMatchObject({
      state: 'warning',
      remedy: expect.stringContaining(`connect ${client}`),
    })

    await owner.run(['connect', client])
    expect(readHooks()).toEqual(currentHooks)
    await owner.run(['connect', client, '--remove'])
    expect(readHooks()).toEqual({})
    if (client === 'codex') expect(readText(owner, '.codex/config.toml')).not.toContain('thread_unload_delay_secs')
  },
)
