import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, it } from 'vitest'
import { startScriptedCodex } from '../../support/codex.js'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { createShellStep } from '../../support/scripted-model.js'
import { getTurnEnd, openSession, startHttpServer } from './support.js'

/** Codex's workspace-write sandbox would otherwise permit every test directory. */
const EXCLUDE_TEMP_TOML = '[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n'

async function* createFile(path) {
  if (path !== 'hello') yield createShellStep(`touch ${path}`)
}

async function canCreateFile({ runTurn }, directory) {
  const path = join(directory, randomUUID())
  await runTurn(path)
  return existsSync(path)
}

const expectFailure = (promise, failure) => expect(promise).rejects.toMatchObject({ failure })

it("resumes a thread of `codex exec`, and returns to the owner's sandbox after any access level", async () => {
  const codex = await startScriptedCodex(createFile, EXCLUDE_TEMP_TOML)
  const [directory, otherDirectory] = [createTempDirectory(), createTempDirectory()]
  const { stdout } = await codex.run(['exec', '--json', '--skip-git-repo-check', 'hello'], { cwd: directory })
  const resumeId = JSON.parse(stdout.split('\n')[0]).thread_id

  const firstSession = await openSession(codex, { directory, resumeId, access: 'edit', instructions: 'SESSION_RULES' })
  expect(await canCreateFile(firstSession, directory)).toBe(true)
  expect(codex.prompts.at(-1).conversation).toBe(resumeId)
  expect(JSON.stringify(codex.requests.at(-1))).toContain('SESSION_RULES')
  const usages = firstSession.events.filter(({ type }) => type === 'usage').map(({ usage }) => usage)
  expect(usages.map(({ inputTokens }) => inputTokens)).toEqual([undefined, 100, 100])
  expect(usages.at(-1).context).toEqual({ usedTokens: 110, maxTokens: expect.any(Number) })

  expect(await canCreateFile(firstSession, otherDirectory)).toBe(false)
  await firstSession.session.setAccess('own')
  expect(await canCreateFile(firstSession, directory)).toBe(false)
  await firstSession.session.setAccess('full')
  expect(await canCreateFile(firstSession, otherDirectory)).toBe(true)
  await expectFailure(openSession(codex, { directory, resumeId }), { cause: 'conversation_locked' })

  await firstSession.killProcesses()
  expect(await canCreateFile(await openSession(codex, { directory, resumeId }), directory)).toBe(false)
  await expectFailure(openSession(codex, { resumeId: randomUUID() }), { cause: 'conversation_missing' })
})

it('carries over the options of `codex exec`, and does not record the project as trusted', async () => {
  const codex = await startScriptedCodex(createFile, EXCLUDE_TEMP_TOML)
  const [directory, addedDirectory] = [createTempDirectory(), createTempDirectory()]
  await execa('git', ['init', directory])
  writeTestFile(codex.home, '.codex/work.config.toml', 'model = "gpt-6-sol"\nmodel_reasoning_effort = "high"\n')
  const extraArgs = ['--full-auto', '--add-dir', addedDirectory, '--profile', 'work', '-m', 'gpt-6.2-sol']
  const openResult = await openSession(codex, { directory, extraArgs })

  expect(await canCreateFile(openResult, addedDirectory)).toBe(true)
  expect(await canCreateFile(openResult, codex.home)).toBe(false)
  expect(codex.requests[0]).toMatchObject({ model: 'gpt-6.2-sol', reasoning: { effort: 'high' } })
  expect(readFileSync(join(codex.home, '.codex/config.toml'), 'utf8')).not.toContain('trust')
  await expectFailure(openSession(codex, { extraArgs: ['-p', 'missing'] }), {
    cause: 'unsupported',
    message: expect.stringContaining('"--profile missing" cannot be read'),
  })
})

it('reports a usage limit with its reset time, a rejected key and a missing login', async () => {
  const resetsAt = 2_000_000_000
  const limitHeaders = {
    'x-codex-primary-used-percent': 100,
    'x-codex-primary-window-minutes': 300,
    'x-codex-primary-reset-at': resetsAt,
    'x-codex-secondary-used-percent': 40,
    'x-codex-secondary-window-minutes': 10_080,
    'x-codex-secondary-reset-at': resetsAt + 1000,
  }
  let status = 429
  const origin = await startHttpServer((_, response) =>
    response.writeHead(status, limitHeaders).end(JSON.stringify({ error: { type: 'usage_limit_reached' } })),
  )
  const codex = await startScriptedCodex()
  const overrideProvider = (...values) => values.flatMap((value) => ['-c', `model_providers.scripted.${value}`])
  const extraArgs = overrideProvider(`base_url="${origin}"`, 'stream_max_retries=0')
  const { runTurn } = await openSession(codex, { extraArgs })

  const turn = await runTurn('hello')
  expect(turn.listEvents('limits')[0].limits).toEqual([
    { window: '5 hours', usedPercent: 100, resetsAt: resetsAt * 1000 },
    { window: '7 days', usedPercent: 40, resetsAt: (resetsAt + 1000) * 1000 },
  ])
  expect(getTurnEnd(turn).failure).toMatchObject({ cause: 'usage_limit', resetsAt: resetsAt * 1000 })
  status = 401
  expect(getTurnEnd(await runTurn('hello')).failure).toMatchObject({ cause: 'sign_in' })
  await expectFailure(openSession(codex, { extraArgs: overrideProvider('requires_openai_auth=true') }), {
    cause: 'sign_in',
  })
})

it("signs in with CODEX_API_KEY, and leaves the owner's login and config unchanged", async () => {
  const authorizations = []
  const origin = await startHttpServer((request, response) => {
    if (request.method === 'POST') authorizations.push(request.headers.authorization)
    response.writeHead(400).end()
  })
  const codex = await startScriptedCodex()
  const extraArgs = [`base_url="${origin}"`, 'requires_openai_auth=true', 'stream_max_retries=0'].flatMap((value) => [
    '-c',
    `model_providers.scripted.${value}`,
  ])
  const getAuthorization = async (apiKey) => {
    const { runTurn } = await openSession({ ...codex, env: { ...codex.env, CODEX_API_KEY: apiKey } }, { extraArgs })
    await runTurn('hello')
    return authorizations.splice(0).at(-1)
  }
  const readOwnerFiles = () =>
    ['auth.json', 'config.toml'].map((name) => readFileSync(join(codex.home, '.codex', name), 'utf8'))

  expect(await getAuthorization('sk-environment')).toBe('Bearer sk-environment')
  expect(existsSync(join(codex.home, '.codex/auth.json'))).toBe(false)

  writeTestFile(codex.home, '.codex/auth.json', { OPENAI_API_KEY: 'sk-stored' })
  const ownerFiles = readOwnerFiles()
  expect(await getAuthorization('sk-environment')).toBe('Bearer sk-environment')
  expect(await getAuthorization('')).toBe('Bearer sk-stored')
  expect(readOwnerFiles()).toEqual(ownerFiles)
})
