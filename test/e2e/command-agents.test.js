import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { getProcessStartTime, listProcesses } from '../../plugins/lib/process-table.ts'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { startScriptedClaude } from '../support/claude.js'
import { startScriptedCodex } from '../support/codex.js'
import { createCommandAgent, createCommandChat } from '../support/commands.js'
import { createTempDirectory } from '../support/directories.js'
import { createWriteFileStep } from '../support/scripted-model.js'

const openApp = useBrowser()

describe.each([
  ['Codex', 'codex', startScriptedCodex],
  ['Claude Code', 'claude', startScriptedClaude],
])('the real %s', (title, name, startAgent) => {
  it('finishes three goals at once, each editing files over three wakes, started from the app', async () => {
    const directory = createTempDirectory()
    const startedFiles = new Set()
    const agent = await startAgent(async function* (prompt, { turn }) {
      const [, revision, file] = /revision (\d+)[^]*Write (\w+)/.exec(prompt)
      startedFiles.add(file)
      await expect.poll(() => startedFiles.size).toBe(3)
      yield createWriteFileStep(join(directory, `${file}-${turn}.txt`), `turn ${turn}\n`)
      if (turn === 3)
        yield ['goal_finish', { expectedRevision: Number(revision), status: 'completed', summary: `Wrote ${file}.` }]
      return `Turn ${turn} is done.`
    })
    const service = await startBuiltService({ projects: { app: directory } }, agent.env)
    const { page, button, expectVisibleText } = await openApp(`${service.owner().origin}/#${service.owner().token}`)

    for (const file of ['red', 'green', 'blue']) {
      await button('New chat').click()
      await page.getByRole('combobox', { name: 'Agent' }).selectOption(title)
      await page.getByRole('combobox', { name: 'Project' }).selectOption('app')
      await page.getByRole('combobox', { name: 'What it may do' }).selectOption({ value: 'edit' })
      await page.getByLabel('Goal (optional)').fill(`Write ${file}`)
      await button('Start the goal').click()
      await page.getByRole('heading', { name: `Write ${file}` }).waitFor()
    }
    const chats = (await service.act('chat.list')).chats.map(({ id }) => service.chatWith(id))
    expect(chats).toHaveLength(3)
    for (const chat of chats) {
      await expect.poll(chat.summary).toMatchObject({ activity: 'idle', wake: 'asleep', agent: title })
      expect(await chat.act('goal.get')).toMatchObject({ status: 'completed', turns: 3 })
      expect((await chat.act('wake.history')).wakes.map(({ state }) => state)).toEqual(Array(3).fill('accepted'))
    }
    for (const file of startedFiles) expect(readFileSync(join(directory, `${file}-3.txt`), 'utf8')).toBe('turn 3\n')
    await expectVisibleText('Wrote blue.')
    expect((await service.act('statistics.get')).total.calls).toBe(3 * 4)
  })

  it('edits nothing with its own settings unless the owner allows it, and still reaches Backchannel', async () => {
    const directory = createTempDirectory()
    const agent = await startAgent(async function* () {
      yield createWriteFileStep(join(directory, 'a.txt'), 'a')
      yield ['chat_write', { message: 'I tried.' }]
    })
    const service = await startBuiltService({ projects: { app: directory } }, agent.env)
    const chat = service.chatWith((await service.act('chat.create', { agent: name, project: 'app' })).chatId)
    await chat.queue('Write a.txt')
    async function denyApprovals() {
      for (const { id } of (await chat.act('approval.list')).approvals)
        await service.act('approval.respond', { id, decision: 'deny' })
      return { activity: (await chat.summary()).activity, texts: await chat.texts() }
    }
    await expect.poll(denyApprovals).toEqual({ activity: 'idle', texts: expect.arrayContaining(['I tried.']) })
    expect(() => readFileSync(join(directory, 'a.txt'))).toThrow('ENOENT')
  })

  it('takes commands and an interrupting message, and resumes in one new process after SIGKILL', async () => {
    const agent = await startAgent(async function* (prompt) {
      // The model never answers these requests.
      if (/Rename the \w+$/.test(prompt)) await new Promise(() => {})
      if (prompt.includes('cut short')) yield ['goal_read']
      return prompt.includes('cut short') ? 'Resumed.' : 'Answered.'
    })
    const service = await startBuiltService({}, agent.env)
    const chat = service.chatWith((await service.act('chat.create', { agent: name })).chatId)
    const getLastRequestText = () => JSON.stringify(agent.requests.at(-1))
    const waitForPrompt = (text) => expect.poll(() => agent.prompts.at(-1)?.prompt).toContain(text)
    const waitForIdle = (preview) => expect.poll(chat.summary).toMatchObject({ status: 'idle', preview })
    const listFirstProcesses = async () =>
      (await listProcesses()).filter(({ variables }) => variables.includes(`BACKCHANNEL_WAKE=${chat.chatId}-1`))

    await chat.send('Rename the yak')
    await waitForPrompt('Rename the yak')
    await chat.send('/etc/hosts is wrong', 'interrupt')
    await waitForIdle('Answered.')
    expect(getLastRequestText()).toContain('/etc/hosts is wrong')
    expect((await chat.send('/nonsense')).reply).toContain('no command /nonsense')
    await chat.send('/compact')
    await waitForIdle(expect.stringMatching(/compact/i))

    await chat.send('Rename the zebra')
    await waitForPrompt('Rename the zebra')
    expect(await listFirstProcesses()).not.toEqual([])
    await service.stop('SIGKILL')
    await service.start()
    await expect.poll(chat.texts).toContain('Resumed.')
    expect(await listFirstProcesses()).toEqual([])
    expect(getLastRequestText().match(/Rename the zebra/g)).toHaveLength(1)

    await chat.queue('/clear')
    await chat.queue('Start again')
    await waitForPrompt('Start again')
    expect(getLastRequestText()).not.toContain('zebra')
  })
})

it('resumes a conversation after the owner has run it in a terminal', async () => {
  const agent = await startScriptedCodex(async function* (prompt) {
    if (prompt !== 'Mine') return 'From the driver'
    yield ['chat_write', { message: 'From the terminal' }]
  })
  const service = await startBuiltService({ agentChat: { automation: { idleAfterSeconds: 1 } } }, agent.env)
  const chat = service.chatWith((await service.act('chat.create', { agent: 'codex' })).chatId)
  await chat.steer('Hello')
  await expect.poll(chat.summary).toMatchObject({ activity: 'idle', preview: 'From the driver' })

  // Codex locks a thread while the idle process has it open.
  await service.stop()
  await service.start()
  const serverOverride = `mcp_servers.backchannel={url="${service.agent().origin}/mcp",bearer_token_env_var="TOKEN",required=true}`
  const args = ['exec', '--skip-git-repo-check', '-c', serverOverride, 'resume', agent.prompts[0].conversation, 'Mine']
  await agent.run(args, { env: { TOKEN: service.agent().token } })
  expect((await chat.summary()).preview).toBe('From the terminal')
  await chat.steer('Again')
  await expect.poll(() => agent.prompts.map(({ prompt }) => prompt)).toEqual(['Hello', 'Mine', 'Again'])
  expect(new Set(agent.prompts.map(({ conversation }) => conversation)).size).toBe(1)
})

it.each(['SIGKILL', 'SIGTERM'])('never runs two processes for one chat after %s', async (signal) => {
  const { config, runs, daemon } = createCommandAgent()
  const service = await startBuiltService(config)
  const chat = await createCommandChat(service)
  await chat.steer('stubborn\ndaemon\nhang\nwrite Working')
  await expect.poll(chat.texts).toContain('Working')
  await service.stop(signal)
  await service.start()
  await expect.poll(() => runs().length).toBe(2)
  expect([runs()[0].pid, daemon()].map(getProcessStartTime)).toEqual([undefined, undefined])
  expect(runs()[1]).toMatchObject({ args: ['resume', runs()[0].args[1]], prompt: expect.stringContaining('cut short') })
  expect(runs()[1].prompt).not.toContain('stubborn')
})

it('shows a pending retry in red, and what each control does', async () => {
  const { config } = createCommandAgent()
  const service = await startBuiltService(config)
  const chat = await createCommandChat(service)
  const { page, button, choose, expectVisibleText } = await openApp(chat.url())
  const wakeBar = page.getByRole('region', { name: 'Waking' })
  await expectVisibleText('A message or a goal starts script.')
  await chat.act('goal.set', { markdown: 'fail Overloaded' })
  await button('Run').click()
  await expect.poll(() => wakeBar.innerText()).toMatch(/Overloaded[^]*Trying again in [01]:\d\d/)
  await page.getByRole('img', { name: 'retrying' }).first().waitFor()
  await button('Pause retries').click()
  await page.getByRole('img', { name: 'needs attention' }).first().waitFor()
  await button('Continue').click()
  await expect.poll(() => wakeBar.innerText()).toMatch(/Trying again in [12]:\d\d/)
  await button('Dismiss').click()
  await expectVisibleText('Dismissed.')
  await choose('Wake history')
  await expectVisibleText('To continue the goal, at your request')
  await button('Close').click()
  await choose('Agent and pairing')
  await button('Unpair').click()
  await wakeBar.waitFor({ state: 'detached' })
  await page.getByRole('link', { name: 'Statistics' }).click()
  await expect.poll(() => page.getByRole('region', { name: 'Wakes' }).innerText()).toMatch(/Run failed\s+2/)
})

it('adds a goal from the composer, and asks for a missing setting without losing the wake', async () => {
  const directory = createTempDirectory({
    'configurable.mjs': `
      import { ConfigChanged, Type } from 'backchannel'
      import { DriverChanged, Drivers } from 'backchannel/contracts'
      export default {
        name: 'configurable',
        config: { schema: Type.Object({ nick: Type.Optional(Type.String({ title: 'Nickname' })) }) },
        setup(ctx) {
          const unavailableStatus = { state: 'unavailable', message: 'It needs a nickname.', setting: 'pluginConfig.configurable.nick' }
          async function wake({ commit }) {
            commit()
            return { kind: 'accepted' }
          }
          const listAgents = () => [{ name: 'configurable', title: 'Configurable', isBound: true }]
          ctx.add(Drivers, { name: 'configurable', agents: listAgents, status: () => (ctx.config.nick ? { state: 'ready' } : unavailableStatus), start: wake, wake })
          ctx.on(ConfigChanged, () => ctx.call(DriverChanged))
        },
      }`,
  })
  const service = await startBuiltService({ plugins: { configurable: join(directory, 'configurable.mjs') } })
  const chat = service.chatWith((await service.act('chat.create', { agent: 'configurable' })).chatId)
  const { page, button, expectVisibleText } = await openApp(chat.url())
  await button('Add a goal').click()
  await expectVisibleText('Objective')
  await page.keyboard.press('Escape')
  await chat.act('goal.set', { markdown: 'Ship it' })
  await button('Run').click()
  await button('Set it').click()
  await button('Cancel').click()
  await button('Set it').click()
  await page.getByLabel('Nickname').fill('Pip')
  await button('Save and continue').click()
  await expectVisibleText('Waiting for Configurable to answer.')
})
