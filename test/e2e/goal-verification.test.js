import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { getProcessStartTime } from '../../plugins/lib/process-table.ts'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { startScriptedCodex } from '../support/codex.js'
import { createTempDirectory, writeTestFile } from '../support/directories.js'
import { addGoalHelpers, createGitDirectory } from '../support/goals.js'
import { createShellStep, createWriteFileStep } from '../support/scripted-model.js'

const openApp = useBrowser()

async function startBuiltChat(directory, env) {
  const service = await startBuiltService({ projects: { app: directory } }, env)
  const chat = addGoalHelpers(await service.openChat('On it.'))
  await chat.act('chat.setProject', { project: 'app' })
  return { service, chat }
}

it('sets a check, queues and edits a goal, and shows each completion in the app', async () => {
  const directory = createGitDirectory({ 'app.js': '' })
  const { chat } = await startBuiltChat(directory)
  const { page, button, choose, queueItem, expectVisibleText } = await openApp(chat.url())
  const objective = page.getByLabel('Objective')
  const checkCommand = page.getByLabel('Check command')

  await choose('Set a goal')
  await objective.fill('Add a test')
  await checkCommand.fill('cat app.test.js')
  await expectVisibleText("outside the agent's sandbox")
  await button('Save and run').click()
  await expectVisibleText('Goal active')

  await button('Queue a goal').click()
  await expect.poll(() => checkCommand.inputValue()).toBe('cat app.test.js')
  await objective.fill('Write the docs')
  await button('Queue', page.getByRole('dialog')).click()
  await button('Edit the queued goal', queueItem('Write the docs')).click()
  await checkCommand.fill('')
  await button('Save').click()
  await objective.waitFor({ state: 'detached' })

  await chat.claimCompletion()
  await page.getByRole('button', { name: /Check failed/ }).click()
  await expectVisibleText('No such file')
  await page.keyboard.press('Escape')

  writeTestFile(directory, 'app.test.js', 'test()\n')
  await chat.claimCompletion()
  const reports = page.getByRole('region', { name: 'Goal report' })
  await expect
    .poll(() => reports.first().textContent())
    .toMatch(/Check passed.*cat app.test.js.*1 file, \+1 −0.*Test files changed.*Cost/s)
  await chat.call('turn_completed')
  const { revision } = await chat.getGoal()
  await chat.call('goal_set', { requestId: 'a', expectedRevision: revision, markdown: 'Write a title' })
  await chat.claimCompletion()
  await reports.nth(1).getByText('Not verified').waitFor()
  await reports.nth(1).getByText('Yours was: Write the docs').waitFor()
})

it('ends the processes of a check when the service is killed, and leaves the goal active', async () => {
  const directory = createTempDirectory({
    'check.cjs': `const { pid } = require('node:child_process').spawn('sleep', ['600'], { detached: true })
      require('node:fs').writeFileSync('pids', JSON.stringify([process.pid, pid]))`,
  })
  const { service, chat } = await startBuiltChat(directory)
  await chat.startGoal({ checkCommand: 'node check.cjs' })
  await chat.queue('next')
  void chat.claimCompletion().catch(() => {})
  const readPids = () => JSON.parse(readFileSync(join(directory, 'pids'), 'utf8'))
  await expect.poll(readPids).toHaveLength(2)
  const [checkPid, detachedPid] = readPids()

  await service.stop('SIGKILL')
  await expect.poll(() => getProcessStartTime(checkPid)).toBeUndefined()
  await service.start()
  await expect.poll(() => getProcessStartTime(detachedPid)).toBeUndefined()
  expect([(await chat.getGoal()).status, await chat.queued()]).toEqual(['active', ['next']])
})

it.for([
  ['claude', startScriptedClaude, '.claude/settings.json', '{ "permissions": { "allow": ["Bash", "Write"] } }'],
  ['codex', startScriptedCodex, '.codex/config.toml', 'sandbox_mode = "danger-full-access"\n'],
])('lets the real %s review a goal, but not write', async ([reviewerAgent, startAgent, path, text]) => {
  const directory = createTempDirectory({ 'AGENTS.md': 'worker-instruction', 'CLAUDE.md': 'worker-instruction' })
  const agent = await startAgent(async function* () {
    yield createShellStep('touch by-command.txt')
    yield createWriteFileStep(join(directory, 'by-tool.txt'), 'text\n')
    return 'The objective is met.\n\nVERDICT: APPROVED'
  })
  // The owner's settings allow every write.
  const settingsPath = join(agent.home, path)
  mkdirSync(dirname(settingsPath), { recursive: true })
  writeTestFile(agent.home, path, text + (existsSync(settingsPath) ? readFileSync(settingsPath, 'utf8') : ''))
  mkdirSync(join(agent.home, '.codex/rules'), { recursive: true })
  writeTestFile(agent.home, '.codex/rules/default.rules', 'prefix_rule(pattern=["touch"], decision="allow")\n')
  const { service, chat } = await startBuiltChat(directory, agent.env)
  await chat.startGoal({ reviewerAgent })
  await chat.claimCompletion()
  await expect.poll(chat.getGoal).not.toHaveProperty('runningGate')
  expect(await chat.getGoal()).toMatchObject({
    status: 'completed',
    lastReview: { findings: 'The objective is met.' },
  })
  expect(agent.prompts[0].prompt).toContain('Ship it')
  expect(['by-command.txt', 'by-tool.txt'].filter((name) => existsSync(join(directory, name)))).toEqual([])
  expect(JSON.stringify(agent.requests)).not.toMatch(/goal_finish|worker-instruction/)
  expect((await service.act('session.list', { agent: reviewerAgent })).sessions).toEqual([])
})
