// Three queued goals on the real Claude Code and Codex, with scripted models.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, it } from 'vitest'
import { startBuiltService } from '../support/built.js'
import { createClaudeLimitStep, startScriptedClaude } from '../support/claude.js'
import { createCodexLimitStep, startScriptedCodex } from '../support/codex.js'
import { createTempDirectory } from '../support/directories.js'
import { createShellStep } from '../support/scripted-model.js'

const POLL_OPTIONS = { interval: 250 }
const WAIT_SECONDS = 4

it('takes three queued goals through a false claim, a limit with a wait and a limit with a handoff', async () => {
  const directory = createTempDirectory()
  const log = []
  let resetsAt = 0

  const findTask = (prompt) => [...prompt.matchAll(/task-(\w+)/g)].at(-1)?.[1]
  async function* claimCompletion() {
    const { revision } = yield ['goal_read']
    return yield ['goal_finish', { expectedRevision: revision, status: 'completed', summary: 'All tests pass.' }]
  }
  async function* completeTask(task) {
    yield createShellStep(`touch ${task}.txt`)
    log.push(`${task}: ${(yield* claimCompletion()).status}`)
  }

  const claude = await startScriptedClaude(async function* (prompt) {
    const task = findTask(prompt)
    if (Date.now() < resetsAt) log.push('prompted before the reset')
    if (task === 'claim') {
      const result = yield* claimCompletion()
      log.push(
        `false claim: ${result.status}, ${/claim\.txt: No such file/.test(JSON.stringify(result)) ? 'with' : 'without'} output`,
      )
    }
    if (task === 'handoff')
      yield ['rollout_update', { requestId: 'r', status: 'Begun', progress: 'report-marker', nextSteps: 'All' }]
    if (task === 'handoff' || (task === 'wait' && !resetsAt)) {
      log.push(`${task}: limit`)
      const resetSeconds = Math.ceil(Date.now() / 1000) + (task === 'wait' ? WAIT_SECONDS : 3600)
      resetsAt = resetSeconds * 1000
      yield createClaudeLimitStep(resetSeconds)
    }
    yield* completeTask(task)
  })
  let hasCodexLimit = false
  const codex = await startScriptedCodex(async function* (prompt) {
    if (!hasCodexLimit) {
      log.push(`codex: ${prompt.includes('report-marker') ? 'has' : 'lacks'} the report`, 'codex: limit')
      hasCodexLimit = true
      yield createCodexLimitStep(Math.ceil(Date.now() / 1000) + WAIT_SECONDS)
    }
    yield* completeTask(findTask(prompt))
  })

  const { ANTHROPIC_API_KEY: _, ...claudeEnv } = claude.env
  const env = {
    ...claudeEnv,
    // Only a subscription reports a reset time.
    CLAUDE_CODE_OAUTH_TOKEN: 'scripted',
    CODEX_HOME: join(codex.home, '.codex'),
    PATH: [join(claude.home, 'bin'), codex.env.PATH].join(delimiter),
  }
  const service = await startBuiltService({ projects: { app: directory } }, env)
  const { chatId } = await service.act('chat.create', { agent: 'claude', project: 'app', access: 'edit' })
  const chat = service.chatWith(chatId)
  for (const task of ['claim', 'wait', 'handoff'])
    await chat.act('goal.enqueue', {
      id: task,
      markdown: `Perform task-${task}.`,
      checkCommand: `cat ${task}.txt`,
      fallbackAgent: task === 'handoff' ? 'codex' : undefined,
    })

  await expect.poll(() => log.at(-1), POLL_OPTIONS).toMatch(/^handoff: (?!limit)/)
  expect(log).toEqual([
    'false claim: active, with output',
    'claim: completed',
    'wait: limit',
    'wait: completed',
    'handoff: limit',
    'codex: has the report',
    'codex: limit',
    'handoff: completed',
  ])
  expect(['claim', 'wait', 'handoff'].filter((task) => !existsSync(join(directory, `${task}.txt`)))).toEqual([])
  expect(await chat.act('goal.get')).toMatchObject({ status: 'completed', lastCheck: { exitCode: 0 } })
  await expect.poll(chat.summary, POLL_OPTIONS).toMatchObject({ agent: 'Codex', activity: 'idle', queued: 0 })
  expect(await service.act('usage.listActiveLimits')).toEqual({ limits: [{ agent: 'claude', until: resetsAt }] })
})
