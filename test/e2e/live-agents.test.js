// One chat with each real agent, on a scripted model, operated from a phone.
import { existsSync, globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { PHONE, useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { createEscalatedStep, startScriptedCodex } from '../support/codex.js'
import { createTempDirectory } from '../support/directories.js'
import { startScriptedGemini } from '../support/gemini.js'
import { startScriptedOpenCode } from '../support/opencode.js'
import { createShellStep, createWriteFileStep } from '../support/scripted-model.js'

const COMMANDS = {
  denied: 'touch denied.txt',
  allowed: `node -e "fs.appendFileSync('allowed.txt', 'x'); console.log(6 * 7 + 'out')"`,
  endless: `node -e "fs.writeFileSync('endless.txt', ''); setTimeout(() => {}, 60000)"`,
  expired: 'touch expired.txt',
}
const AGENTS = [
  { title: 'Claude Code', startAgent: startScriptedClaude, canSteer: true },
  // Codex asks only before a command that leaves its sandbox.
  { title: 'Codex', startAgent: startScriptedCodex, canSteer: true, createCommandStep: createEscalatedStep },
  {
    title: 'OpenCode',
    startAgent: (script) => startScriptedOpenCode(script, { permission: { '*': 'ask' } }),
    // It would send no permission request for a subagent.
    disabledTool: 'task',
  },
  { title: 'Gemini CLI', startAgent: startScriptedGemini },
]

const openApp = useBrowser()

async function printDiagnostics({ agent, service, chat }) {
  for (const action of ['chat.view', 'wake.status', 'timeline.list'])
    console.error(`${action}: ${JSON.stringify(await chat.act(action).catch(String), null, 1)}`)
  console.error(`The model got ${agent.requests.length} requests. The service printed:\n${service.printed()}`)
  for (const path of globSync(join(agent.home, '.local/share/opencode/log/*')))
    console.error(`${path}:\n${readFileSync(path, 'utf8')}`)
}

it.for(AGENTS)(
  '$title edits, is denied, is allowed, is steered, is interrupted and survives a restart',
  async ({ title, startAgent, canSteer = false, createCommandStep = createShellStep, disabledTool }) => {
    const directory = createTempDirectory()
    const hasFile = (name) => existsSync(join(directory, name))
    const agent = await startAgent(async function* (prompt) {
      // An agent may prepend instructions or an interrupted prompt.
      const task = [...prompt.matchAll(/task-(\w+)/g)].at(-1)?.[1]
      if (task === 'edit') yield createWriteFileStep(join(directory, 'edited.txt'), 'first line\n')
      if (task in COMMANDS) yield createCommandStep(COMMANDS[task])
      return `Finished ${task}.`
    })
    const countInLastRequest = (text) => JSON.stringify(agent.requests.at(-1)).split(text).length - 1
    const service = await startBuiltService({ projects: { app: directory } }, agent.env)
    const { origin, token } = service.owner()
    const { page, button, composer, entry, expectVisibleText } = await openApp(`${origin}/chats#${token}`, PHONE)
    const card = page.getByRole('region', { name: 'Approval' })

    await button('New chat').tap()
    await page.getByRole('combobox', { name: 'Agent' }).selectOption(title)
    await page.getByRole('combobox', { name: 'Project' }).selectOption('app')
    await button('Create').tap()
    await composer.waitFor()
    const chat = service.chatWith(page.url().split('/').at(-1))
    // `onTestFailed` would run after the service has stopped and the directories are removed.
    onTestFinished(({ task }) => task.result.state === 'fail' && printDiagnostics({ agent, service, chat }))

    async function sendMessage(text) {
      await composer.fill(text)
      await button('Send').tap()
    }
    const waitForCard = (text) => card.getByText(text).first().waitFor()
    const waitUntilIdle = () => expect.poll(chat.summary).toMatchObject({ activity: 'idle' })
    async function openLastStep(name) {
      const group = page.getByRole('group', { name: 'Steps' }).last()
      await group.getByRole('button', { name: /step/ }).first().tap()
      await group.getByRole('button', { name }).tap()
      return group
    }

    await sendMessage('Perform task-edit.')
    await waitForCard('first line')
    expect(hasFile('edited.txt')).toBe(false)
    if (disabledTool) expect(agent.requests[0].tools.map((tool) => tool.function.name)).not.toContain(disabledTool)
    await button('Allow', card).tap()
    await entry('Finished edit.').waitFor()
    expect(readFileSync(join(directory, 'edited.txt'), 'utf8')).toBe('first line\n')
    await (await openLastStep(/edited\.txt/)).getByText('first line').waitFor()
    await waitUntilIdle()

    await sendMessage('Perform task-denied.')
    await waitForCard(COMMANDS.denied)
    await button('Deny', card).tap()
    await expectVisibleText('1 denied')
    await waitUntilIdle()

    // The open approval keeps the turn running while the steer is sent.
    await sendMessage('Perform task-allowed.')
    await waitForCard('allowed.txt')
    await button('Steer').tap()
    await composer.fill('Use the steer-marker.')
    await button('Interrupt and send').waitFor()
    expect(await page.getByText('gets a steer only when this turn ends').isVisible()).toBe(!canSteer)
    await button('Send').tap()
    await expect.poll(chat.texts).toContain('Use the steer-marker.')
    await button('Allow', card).tap()
    await expect.poll(() => countInLastRequest('steer-marker')).toBe(1)
    await waitUntilIdle()
    await (await openLastStep(/allowed\.txt/)).getByText('42out').waitFor()

    await sendMessage('Perform task-endless.')
    await waitForCard('endless.txt')
    await button('Allow', card).tap()
    await expect.poll(() => hasFile('endless.txt')).toBe(true)
    await composer.fill('Perform task-redirected.')
    // The button's centre is where Allow was, so an immediate tap there is ignored as a double tap.
    await button('Interrupt and send').tap({ position: { x: 10, y: 20 } })
    await entry('Finished redirected.').waitFor()
    expect((await chat.act('timeline.list')).items).toContainEqual(
      expect.objectContaining({ title: expect.stringContaining('endless.txt'), status: 'interrupted' }),
    )
    await waitUntilIdle()

    await sendMessage('Perform task-expired.')
    await waitForCard(COMMANDS.expired)
    await service.stop()
    await service.start()
    await card.waitFor({ state: 'detached' })
    await sendMessage('Perform task-resumed.')
    await entry('Finished resumed.').waitFor()

    expect(['task-edit', 'steer-marker', 'task-resumed'].map(countInLastRequest)).toEqual([1, 1, 1])
    expect(await chat.receipts()).toEqual(Array(8).fill('acknowledged'))
    expect(readFileSync(join(directory, 'allowed.txt'), 'utf8')).toBe('x')
    expect(['denied.txt', 'expired.txt'].filter(hasFile)).toEqual([])
  },
)
