// The real Claude Code and Codex, interactive in tmux, set up by `connect` alone.
import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it, onTestFinished } from 'vitest'
import { isProcessRunning } from '../../plugins/lib/process-table.ts'
import { getTexts } from '../support/clients.js'
import { CLAUDE, CODEX } from '../support/interactive-agents.js'
import { createOwnerShell, createSubdirectory, MAIN } from '../support/owner-shell.js'
import { startTerminal } from '../support/tmux.js'

/** Lets the `Stop` hooks run, and find the service down. */
const HOOK_START_MS = 3000

// Claude Code suspends a hook's wakes after eight in a row without a tool call.
it.each([
  { ...CLAUDE, quickWakeCount: 10 },
  { ...CODEX, quickWakeCount: 2 },
])('continues a $name terminal from the app, takes its conversation over, and hands it back', async (program) => {
  const receivedTexts = []
  const serviceStopped = Promise.withResolvers()
  const agent = await program.startAgent(async function* (prompt) {
    if (prompt === 'Connect the line') {
      yield ['chat_open', { title: 'Totals' }]
      return 'Connected.'
    }
    if (prompt.startsWith('Run ')) {
      yield program.createCommandStep(prompt.slice('Run '.length))
      return 'Ran it.'
    }
    if (!prompt.includes('chat_read')) return `Direct answer to ${/\w+ message/.exec(prompt)?.[0]}.`
    const texts = getTexts(yield ['chat_read'])
    receivedTexts.push(...texts)
    if (texts[0] === 'Outlast the service') await serviceStopped.promise
    const command = /^Run (.+)/.exec(texts[0])?.[1]
    if (command) yield program.createCommandStep(command)
    return `Handled: ${texts.join()}`
  })
  const directory = createSubdirectory(agent.home, 'shop')
  program.prepareAgent(agent, directory, onTestFinished)
  const owner = createOwnerShell(agent.env)
  expect(await owner.run(['connect', program.name, '--trust-hooks'])).toMatchObject({ exitCode: 0 })

  async function startService() {
    const child = owner.run(['serve'])
    await expect.poll(owner.isRunning).toBe(true)
    return { child }
  }
  async function restartService(signal, whileStopped) {
    await owner.stopService(signal)
    await service.child
    await whileStopped?.()
    service = await startService()
  }
  async function openTerminal(argv) {
    const terminal = await startTerminal(argv, { cwd: directory, env: agent.env })
    await terminal.waitForText(program.readyText)
    return terminal
  }
  const poll = (callback) => expect.poll(callback)
  const pollIsOpen = ({ act }) => poll(async () => (await act('chat.view')).details.terminal?.isOpen)

  let service = await startService()
  let terminal = await openTerminal([program.name, ...program.args])
  await terminal.submitPrompt('Connect the line')
  await terminal.waitForText('Connected.')
  const chat = owner.chatWith((await owner.chats())[0].id)
  const listApprovals = async () => (await chat.act('approval.list')).approvals
  const listItems = async () => (await chat.act('timeline.list')).items
  async function waitUntilHandled(text) {
    await poll(() => receivedTexts).toContain(text)
    await poll(chat.summary).toMatchObject({ activity: 'idle', queued: 0 })
  }
  const sessionId = agent.prompts[0].conversation

  /** Codex's daemon continues the turn, and is the conversation's only writer until that ends. */
  async function killDuringTurns(chat) {
    const { conversation } = agent.prompts.at(-1)
    async function killAtPrompt(command) {
      await chat.send(`Run ${command}`)
      await poll(() => chat.act('approval.list')).toMatchObject({ approvals: [{ command }] })
      process.kill(-terminal.pid, 'SIGKILL')
      await pollIsOpen(chat).toBe(false)
      expect(await chat.summary()).toMatchObject({ status: 'needs_owner' })
      return (await chat.act('approval.list')).approvals[0].id
    }
    const id = await killAtPrompt('touch detached')
    await chat.queue('After the kill')
    await owner.act('approval.respond', { id, decision: 'allow' })
    await poll(() => receivedTexts).toContain('After the kill')
    await poll(chat.summary).toMatchObject({ activity: 'idle', queued: 0 })
    await chat.send('Second message')
    await poll(async () => (await chat.messages()).at(-1).text).toBe('Direct answer to Second message.')
    expect(receivedTexts.slice(-2)).toEqual(['Run touch detached', 'After the kill'])
    expect(agent.prompts.slice(-3)).toMatchObject([
      { conversation, prompt: expect.stringContaining('chat_read') },
      { conversation, prompt: expect.stringContaining('chat_read') },
      { conversation, prompt: expect.stringContaining('Second message') },
    ])

    // Another terminal joins the turn of a killed `backchannel resume`.
    terminal = await openTerminal([process.execPath, MAIN, 'resume', chat.chatId])
    await killAtPrompt('touch rejoined')
    async function joinTurn(resumeArg) {
      terminal = await startTerminal(['codex', 'resume', resumeArg], { cwd: directory, env: agent.env })
      await terminal.waitForText(program.promptText)
      await pollIsOpen(chat).toBe(true)
    }
    for (const resumeArg of [conversation, '--last']) {
      await joinTurn(resumeArg)
      process.kill(-terminal.pid, 'SIGKILL')
      await pollIsOpen(chat).toBe(false)
    }
    await joinTurn(conversation)
    await terminal.pressKey(program.allowKey)
    await terminal.waitForText('Handled: Run touch rejoined')
    await poll(chat.summary).toMatchObject({ activity: 'idle' })
  }

  /** With no other source for it, the title can only come from Codex's SQLite index. */
  async function expectIndexedTitle() {
    rmSync(join(agent.home, '.codex/session_index.jsonl'), { force: true })
    const [path] = globSync(join(agent.home, `.codex/sessions/**/*${sessionId}.jsonl`))
    writeFileSync(path, readFileSync(path, 'utf8').split('\n', 1)[0])
    const { sessions } = await owner.act('session.list', { agent: 'codex' })
    expect(sessions).toContainEqual(expect.objectContaining({ sessionId, directory, title: 'Connect the line' }))
  }

  // Idle, and woken from the app.
  await pollIsOpen(chat).toBe(true)
  await poll(chat.summary).toMatchObject({ activity: 'idle' })
  for (let index = 0; index < program.quickWakeCount; index++) {
    await chat.send(`Wake ${index}`)
    await waitUntilHandled(`Wake ${index}`)
  }
  await terminal.waitForText(`Handled: Wake ${program.quickWakeCount - 1}`)
  expect(agent.prompts.filter(({ prompt }) => prompt.includes('Wake '))).toEqual([])

  // A prompt that is allowed from the app, with a message queued behind it.
  await chat.send('Run touch from-app')
  await poll(listApprovals).toMatchObject([{ command: 'touch from-app' }])
  await terminal.waitForText(program.promptText)
  await chat.queue('Queued')
  expect(await chat.summary()).toMatchObject({ status: 'needs_owner', queued: 1 })
  await owner.act('approval.respond', { id: (await listApprovals())[0].id, decision: 'allow' })
  await waitUntilHandled('Queued')
  await terminal.waitForNoText(program.promptText)
  expect(existsSync(join(directory, 'from-app'))).toBe(true)
  await poll(listItems).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ kind: 'command', title: 'touch from-app', status: 'completed' }),
      expect.objectContaining({ kind: 'text', status: 'completed' }),
    ]),
  )

  // Esc at a prompt interrupts the turn, and runs no Stop hook.
  await chat.send('Run touch rejected')
  await poll(listApprovals).toHaveLength(1)
  await terminal.waitForText(program.promptText)
  await terminal.pressKey('Escape')
  await poll(listApprovals).toEqual([])
  await chat.queue('After Esc')
  await waitUntilHandled('After Esc')

  // A prompt that opens while the service is down gets a card, and a new one after a crash and after a shutdown.
  await restartService('SIGKILL', async () => {
    await terminal.submitPrompt('Run echo ran >> restarted')
    await terminal.waitForText(program.promptText)
  })
  await poll(listApprovals).toHaveLength(1)
  const [{ id: expiredId }] = await listApprovals()
  for (const signal of ['SIGKILL', 'SIGTERM']) {
    await restartService(signal)
    await poll(listApprovals).toMatchObject([{ command: 'echo ran >> restarted' }])
  }
  await expect(owner.act('approval.respond', { id: expiredId, decision: 'allow' })).rejects.toThrow(/expired/)
  await owner.act('approval.respond', { id: (await listApprovals())[0].id, decision: 'allow' })
  await terminal.waitForText('Ran it.')
  await poll(chat.summary).toMatchObject({ activity: 'idle' })
  expect(readFileSync(join(directory, 'restarted'), 'utf8')).toBe('ran\n')
  // Only Codex repeats a step that started while the service was down.
  await poll(async () => (await listItems()).filter(({ title }) => title === 'echo ran >> restarted')).toMatchObject(
    program.name === 'codex' ? [{ status: 'completed' }] : [],
  )
  expect((await chat.messages()).filter(({ role }) => role === 'warning')).toEqual([])

  // A turn ends while the service is down, with a message queued behind it.
  await chat.send('Outlast the service')
  await poll(() => receivedTexts).toContain('Outlast the service')
  await chat.queue('After the restart')
  await restartService('SIGTERM', async () => {
    serviceStopped.resolve()
    await terminal.waitForText('Handled: Outlast the service')
    await sleep(HOOK_START_MS)
  })
  await waitUntilHandled('After the restart')
  expect(receivedTexts.slice(-2)).toEqual(['Outlast the service', 'After the restart'])

  // The service is killed under the idle terminal.
  await restartService('SIGKILL')

  // A prompt that is answered in the terminal. Its card is removed while the command still runs.
  const slowCommand = 'touch started; until test -e finish; do sleep 0.2; done'
  await chat.send(`Run ${slowCommand}`)
  await poll(listApprovals).toMatchObject([{ command: slowCommand }])
  await terminal.waitForText(program.promptText)
  await terminal.pressKey(program.allowKey)
  await poll(listApprovals).toEqual([])
  expect(await chat.summary()).toMatchObject({ status: 'working', needsOwner: false })
  writeFileSync(join(directory, 'finish'), '')
  await waitUntilHandled(`Run ${slowCommand}`)

  // After an exit, the next message resumes the conversation as a live session.
  await terminal.waitForText('Handled: Run touch started')
  await terminal.submitPrompt(program.exitCommand)
  await pollIsOpen(chat).toBe(false)
  await poll(() => isProcessRunning(terminal.pid)).toBe(false)
  await chat.send('Live message')
  await poll(async () => (await chat.messages()).at(-1).text).toBe('Direct answer to Live message.')
  expect(agent.prompts.at(-1).conversation).toBe(sessionId)

  // The conversation is resumed in a terminal with its context, and is woken before any prompt is typed.
  await poll(chat.summary).toMatchObject({ activity: 'idle' })
  terminal = await openTerminal([process.execPath, MAIN, 'resume', chat.chatId])
  await terminal.waitForText('Direct answer to Live message.')
  await chat.send('Back again')
  await terminal.waitForText('Handled: Back again')
  await waitUntilHandled('Back again')
  expect(agent.prompts.at(-1).conversation).toBe(sessionId)
  expect(JSON.stringify(agent.requests.at(-1))).toMatch(/Connect the line.*Live message/)

  // `/clear` releases the conversation.
  await terminal.submitPrompt('/clear')
  await pollIsOpen(chat).toBe(false)
  await terminal.submitPrompt('Private message')
  await terminal.waitForText('Direct answer to Private message.')
  const itemCount = (await listItems()).length

  // A killed terminal runs no hook.
  await terminal.submitPrompt('Connect the line')
  await poll(owner.chats).toHaveLength(2)
  const secondChat = owner.chatWith((await owner.chats()).find(({ id }) => id !== chat.chatId).id)
  await pollIsOpen(secondChat).toBe(true)
  await terminal.waitForText('Connected.')
  expect(await listItems()).toHaveLength(itemCount)
  if (program.name === 'codex') await killDuringTurns(secondChat)
  process.kill(-terminal.pid, 'SIGKILL')
  await pollIsOpen(secondChat).toBe(false)
  if (program.name === 'codex') await expectIndexedTitle()
  await owner.stopService('SIGTERM')
})
