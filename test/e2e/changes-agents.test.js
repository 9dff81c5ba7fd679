// Two real agents, on scripted models, edit one file in two worktrees, and the owner merges both results.
import { delimiter, join } from 'node:path'
import { expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { createEscalatedStep, startScriptedCodex } from '../support/codex.js'
import { createGitRepository } from '../support/git.js'
import { createShellStep } from '../support/scripted-model.js'

const buildSource = (greeting) => `export function greet() {\n  return "${greeting}"\n}\n`
const buildWriteCommand = (greeting) => `printf '${buildSource(greeting).replaceAll('\n', '\\n')}' > greet.js`

const openApp = useBrowser()

async function startAgents() {
  const claude = await startScriptedClaude(async function* (prompt) {
    const isReview = prompt.includes('Add a comma.')
    yield createShellStep(buildWriteCommand(isReview ? 'Hello, world' : 'Hello world'))
    return isReview ? 'Added the comma.' : 'Changed greet.js:2 as asked.'
  })
  const codex = await startScriptedCodex(async function* (prompt) {
    if (!prompt.includes('conflicts')) {
      yield createEscalatedStep(buildWriteCommand('Hello!'))
      return 'Added the exclamation mark.'
    }
    yield createEscalatedStep(`git merge main; ${buildWriteCommand('Hello, world!')}`)
    return 'Resolved the conflict.'
  })
  const PATH = [join(codex.home, 'bin'), claude.env.PATH].join(delimiter)
  return { claude, codex, env: { ...claude.env, PATH, CODEX_HOME: join(codex.home, '.codex') } }
}

it.for([
  { size: '390x844', device: PHONE },
  { size: '1280x800', device: DESKTOP },
])('reviews, commits and merges two worktrees through a conflict at $size', async ({ device }) => {
  const repository = createGitRepository({ 'greet.js': buildSource('Hello') })
  const { claude, env } = await startAgents()
  const service = await startBuiltService({ projects: { app: repository.directory } }, env)
  const { origin, token } = service.owner()
  const { page, button, composer, entry, toList, choose, expectVisibleText } = await openApp(
    `${origin}/chats#${token}`,
    device,
  )
  const getDialog = (name) => page.getByRole('dialog', { name })
  const changesButton = page.getByRole('button', { name: /^Changes on/ })
  const worktreeOption = page.getByRole('checkbox', { name: 'Work in a separate branch' })
  // Two taps at one position within 350 ms are a double tap, which the app ignores. A click has no such interval.
  const clickButton = (name, within) => button(name, within).click()

  async function finishTurn(chat, reply) {
    await clickButton('Allow', page.getByRole('region', { name: 'Approval' }))
    await entry(reply).waitFor()
    await expect.poll(chat.summary).toMatchObject({ activity: 'idle' })
  }

  async function startChat(agent, title, isPreselected) {
    await clickButton('New chat')
    await page.getByRole('combobox', { name: 'Agent' }).selectOption(agent)
    await page.getByRole('combobox', { name: 'Project' }).selectOption('app')
    expect(await worktreeOption.isChecked()).toBe(isPreselected)
    await worktreeOption.check()
    await clickButton('Create')
    await getDialog('New chat').waitFor({ state: 'detached' })
    await composer.fill(title)
    await clickButton('Send')
    return service.chatWith(page.url().split('/').at(-1))
  }

  async function openDiff() {
    await changesButton.click()
    await clickButton('Last turn')
    await page.getByRole('navigation', { name: 'Changed files' }).getByText('greet.js').click()
  }

  async function commitAndMerge(message) {
    await changesButton.click()
    await clickButton('Commit')
    await getDialog('Commit').getByRole('textbox').fill(message)
    await getDialog('Commit')
      .getByRole('button', { name: /^Commit (1 file|the merge)$/ })
      .click()
    await clickButton('Merge into main')
    await clickButton('Merge')
  }

  const claudeChat = await startChat('Claude Code', 'Greet the world.', false)
  await finishTurn(claudeChat, 'as asked')
  await toList()
  const codexChat = await startChat('Codex', 'Greet loudly.', true)
  await finishTurn(codexChat, 'exclamation mark')
  await expect.poll(() => changesButton.innerText()).toContain('+1 −1')
  expect(repository.git('status', '--porcelain')).toBe('')

  await page.goto(claudeChat.url())
  await entry('as asked').getByRole('link', { name: 'greet.js:2' }).click()
  await getDialog('Source').getByText('Hello world').waitFor()
  await page.goBack()
  await openDiff()
  await page.locator('mark', { hasText: 'world' }).click()
  await page.getByRole('textbox', { name: 'Comment' }).fill('Add a comma.')
  await clickButton('Save')
  await page.getByRole('article', { name: 'Comment' }).waitFor()
  await page.reload()
  await changesButton.click()
  await clickButton('Send 1 comment')
  await clickButton('Send', getDialog('Send 1 comment'))
  await finishTurn(claudeChat, 'Added the comma.')
  expect(claude.prompts.at(-1).prompt).toMatch(/greet\.js:2.*return \\?"Hello world.*Add a comma\./s)

  await commitAndMerge('Greet the world')
  await expectVisibleText('Merged into main.')
  const firstMerge = repository.git('rev-parse', 'main')
  expect(repository.readFile('greet.js')).toBe(buildSource('Hello, world'))

  await page.goto(codexChat.url())
  await commitAndMerge('Greet loudly')
  await getDialog('The merge has conflicts').getByText('greet.js').waitFor()
  expect([repository.git('rev-parse', 'main'), repository.git('status', '--porcelain')]).toEqual([firstMerge, ''])
  await clickButton('Ask the agent to resolve')
  await finishTurn(codexChat, 'Resolved the conflict.')
  await commitAndMerge('Keep both greetings')
  await expectVisibleText('Merged into main.')

  await page.goBack()
  await choose('Delete')
  await expectVisibleText('All its work is in main.')
  await page.getByRole('checkbox', { name: 'Also remove the worktree' }).check()
  await clickButton('Delete permanently')
  await getDialog('Delete this chat?').waitFor({ state: 'detached' })

  expect(repository.git('show', 'main:greet.js')).toBe(buildSource('Hello, world!').trimEnd())
  expect(repository.git('status', '--porcelain')).toBe('')
  expect(repository.git('log', '--format=%an: %s', 'main').split('\n')).toEqual(
    expect.arrayContaining(['Ada Owner: Greet the world', 'Ada Owner: Greet loudly', 'Ada Owner: Keep both greetings']),
  )
  expect(repository.git('worktree', 'list').split('\n')).toHaveLength(2)
  expect(repository.git('branch').split('\n')).toHaveLength(2)
})
