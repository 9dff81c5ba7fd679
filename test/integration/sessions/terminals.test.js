// The scripted agent, with Claude Code's session files and its record of open conversations.
import { spawn } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { history } from '../../../plugins/agents/claude-code/history.ts'
import { terminal } from '../../../plugins/agents/claude-code/locks.ts'
import { Conversations, TerminalDrivers, Terminals } from '../../../plugins/contracts/index.ts'
import { getProcessStartTime } from '../../../plugins/lib/process-table.ts'
import { startAlertingService } from '../../support/alerts.js'
import { createTempDirectory } from '../../support/directories.js'
import { createSubdirectory } from '../../support/owner-shell.js'
import { killAndWait } from '../../support/processes.js'
import { startService } from '../../support/service.js'
import { writeClaudeSession } from '../../support/session-files.js'
import { createSessionChat, createSessionPlugin, openSessionChat } from '../../support/sessions.js'

function createSetup() {
  const configDirectory = createTempDirectory()
  const directory = createTempDirectory()
  mkdirSync(join(configDirectory, 'sessions'))
  const commandAgents = { scripted: { env: { CLAUDE_CONFIG_DIR: configDirectory } } }
  const plugins = [createSessionPlugin({}, { history, terminal })]
  return { configDirectory, directory, plugins, config: { projects: { app: directory }, commandAgents } }
}

function spawnTerminal() {
  const child = spawn('sleep', ['300'])
  onTestFinished(() => killAndWait(child))
  return child
}

/** A chat whose process is warm after one turn. */
async function startWarmChat() {
  const { configDirectory, directory, ...options } = createSetup()
  const service = await startService(options)
  const chat = await createSessionChat(service, directory)
  await chat.steer('say One')
  await chat.waitForLastText('One')
  await chat.waitForTurnEnd()
  const listLaunchArgs = async (pid, input) => (await chat.act('session.openTerminal', { pid, ...input })).launch?.args
  const terminalProcess = spawnTerminal()
  const waitForDeferral = () =>
    expect.poll(chat.getWakeStatus).toMatchObject({ phase: 'deferred', text: expect.stringContaining('in a terminal') })
  return { service, chat, configDirectory, listLaunchArgs, terminalProcess, waitForDeferral }
}

it('hands a conversation to one terminal after its turn, and resumes it when that is killed', async () => {
  const { service, chat, listLaunchArgs, terminalProcess, waitForDeferral } = await startWarmChat()
  await chat.steer('wait gate\nsay Two')
  await expect.poll(() => chat.listPrompts().length).toBe(2)
  expect(await listLaunchArgs(terminalProcess.pid)).toBeUndefined()
  await chat.queue('say Three')
  chat.writeFile('gate')
  const [, sessionId] = await listLaunchArgs(terminalProcess.pid)
  expect(chat.isProcessAlive()).toBe(false)
  expect(await chat.texts()).toContain('Two')
  await waitForDeferral()
  expect((await chat.getWakeStatus()).controls).toEqual([])
  await expect(listLaunchArgs(process.pid)).rejects.toMatchObject({ code: 'open_in_terminal' })

  await service.restart()
  await waitForDeferral()
  expect(chat.listRequests('open')).toHaveLength(1)
  await killAndWait(terminalProcess, 'SIGKILL')
  await expect.poll(() => chat.listPrompts().slice(2)).toEqual(['say Three'])
  expect(chat.listRequests('open').map(({ resumeId }) => resumeId)).toEqual([undefined, sessionId])
})

it('interrupts a turn for a terminal on request, and starts nothing when that closes', async () => {
  const { chat, listLaunchArgs, terminalProcess } = await startWarmChat()
  await chat.steer('wait gate')
  await chat.waitForReceipts('acknowledged', 'acknowledged')
  expect(await listLaunchArgs(terminalProcess.pid, { interrupt: true })).toHaveLength(2)
  expect((await chat.act('chat.view')).details.terminal).toEqual({ isOpen: true })
  await chat.act('session.closeTerminal', { pid: terminalProcess.pid })
  expect((await chat.act('chat.view')).details.terminal).toEqual({ isOpen: false })
  await chat.steer('say Back')
  await chat.waitForLastText('Back')
  expect(chat.listPrompts().slice(2)).toEqual(['say Back'])
})

it('closes a warm process when a terminal that is not connected opens its conversation', async () => {
  const { chat, configDirectory, listLaunchArgs, terminalProcess, waitForDeferral } = await startWarmChat()
  const sessionId = chat.readFile('session-id')
  const writeHolder = (pid) =>
    writeFileSync(join(configDirectory, 'sessions', `${pid}.json`), JSON.stringify({ pid, sessionId }))
  writeHolder(chat.listRequests('open').at(-1).pid)
  writeHolder(terminalProcess.pid)
  await expect.poll(() => chat.isProcessAlive()).toBe(false)
  await expect(listLaunchArgs(process.pid)).rejects.toMatchObject({ code: 'open_in_terminal' })
  await chat.steer('say Three')
  await waitForDeferral()
  // The file stays, as it does after SIGKILL.
  await killAndWait(terminalProcess, 'SIGKILL')
  await chat.waitForLastText('Three')
  expect(chat.listPrompts()).toEqual(['say One', 'say Three'])
})

it("wakes a connected terminal through its driver, and resumes what it left unread in the terminal's directory", async () => {
  const { directory, plugins, config } = createSetup()
  const addresses = []
  async function wake({ address, commitNotification }) {
    commitNotification()
    addresses.push(address)
    return { kind: 'accepted' }
  }
  const driver = { agent: 'scripted', canReach: () => true, lifeOf: () => 'ended', wake }
  plugins.push(definePlugin({ name: 'terminal-driver', setup: (ctx) => void ctx.add(TerminalDrivers, driver) }))
  const service = await startService({ plugins, config })
  const call = service.conversation({ threadId: 'thread-1' })
  const { chatId } = await call('chat_open')
  const chat = service.chatWith(chatId, call)
  // The scripted agent resumes a conversation that has a file in its working directory.
  writeFileSync(join(directory, 'thread-1'), '')
  const terminals = await service.kernel.use(Terminals)
  const session = { agent: 'scripted', sessionId: 'thread-1', directory }
  terminals.reportOpened(chatId, session)
  expect(terminals.getSession(chatId)).toEqual(session)

  await chat.steer('say Resumed')
  await expect.poll(() => addresses).toEqual(['thread-1'])
  terminals.reportClosed(chatId, 'another-thread')
  expect(terminals.getSession(chatId)).toEqual(session)
  terminals.reportClosed(chatId, 'thread-1')
  await expect.poll(chat.texts).toEqual(['say Resumed', 'Resumed'])
  const { pid } = spawnTerminal()
  const { launch } = await chat.act('session.openTerminal', { pid })
  expect(launch).toMatchObject({ args: ['--resume', 'thread-1'], directory })

  // The terminal is killed, without a report, after it has read a request. That is finished, and not sent again.
  await chat.steer('say Repeated')
  await expect.poll(() => addresses.length).toBe(2)
  await call('chat_read')
  process.kill(pid, 'SIGKILL')
  await expect.poll(() => getProcessStartTime(pid)).toBeUndefined()
  await chat.queue('say Last')
  await expect.poll(async () => (await chat.texts()).at(-1)).toBe('Last')
  expect(await chat.texts()).not.toContain('Repeated')
  await expect.poll(chat.receipts).toEqual(['acknowledged', 'acknowledged', 'acknowledged'])
})

it('adopts a session once, with its history and without an alert or a wake', async () => {
  const { configDirectory, directory, plugins, config } = createSetup()
  const { service, receiveAlerts } = await startAlertingService({ plugins, ...config })
  const subdirectory = join(directory, 'ui')
  mkdirSync(subdirectory)
  const { sessionId } = writeClaudeSession(configDirectory, subdirectory, ['Fix the zebra', 'Fixed', 'say Unanswered'])
  writeFileSync(join(subdirectory, sessionId), '')
  const input = { agent: 'scripted', sessionId }
  const listSessions = async () => (await service.act('session.list', { agent: 'scripted' })).sessions
  expect(await listSessions()).toEqual([
    { ...input, title: 'Fix the zebra', directory: subdirectory, project: 'app', updatedAt: expect.any(Number) },
  ])

  const results = await Promise.all([service.act('session.adopt', input), service.act('session.adopt', input)])
  const [{ chatId }] = await listSessions()
  expect(results).toEqual([{ chatId }, { chatId }])
  const chat = service.chatWith(chatId)
  expect(await chat.summary()).toMatchObject({ title: 'Fix the zebra', project: 'app', unread: false, status: 'idle' })
  await service.clock.pass(3600_000)
  expect(await receiveAlerts()).toEqual([])
  await chat.steer('say Next')
  await expect.poll(chat.texts).toEqual(['Fix the zebra', 'Fixed', 'say Unanswered', 'say Next', 'Next'])

  // After a handoff, the session can begin another chat.
  const { continuationToken } = await chat.act('chat.handoff')
  await service.conversation()('continue_task', { continuationToken })
  const { chatId: secondChatId } = await service.act('session.adopt', input)
  expect(secondChatId).not.toBe(chatId)
  expect(await listSessions()).toMatchObject([{ chatId: secondChatId }])
})

it('gives a session to a new chat once its chat has moved to another project, and never to both', async () => {
  const { configDirectory, directory, plugins, config } = createSetup()
  const projects = { app: directory, other: createTempDirectory() }
  const service = await startService({ plugins, config: { ...config, projects } })
  const { sessionId } = writeClaudeSession(configDirectory, directory, ['Fix the zebra', 'Fixed'])
  writeFileSync(join(directory, sessionId), '')
  const adoptSession = async () => (await service.act('session.adopt', { agent: 'scripted', sessionId })).chatId
  const findChatId = async () => (await service.act('session.list', { agent: 'scripted' })).sessions[0].chatId
  const sendAndWait = async (chat, text) => {
    await chat.steer(`say ${text}`)
    await chat.waitForLastText(text)
    await chat.waitForTurnEnd()
  }
  const firstChatId = await adoptSession()
  const firstChat = openSessionChat(service, firstChatId, directory)
  await sendAndWait(firstChat, 'One')

  await firstChat.act('chat.setProject', { project: 'other' })
  expect(await findChatId()).toBeUndefined()
  await firstChat.act('chat.setProject', { project: 'app' })
  expect(await findChatId()).toBe(firstChatId)

  await firstChat.act('chat.setProject', { project: 'other' })
  const secondChatId = await adoptSession()
  expect(secondChatId).not.toBe(firstChatId)
  expect(firstChat.isProcessAlive()).toBe(false)
  await firstChat.act('chat.setProject', { project: 'app' })
  expect(await findChatId()).toBe(secondChatId)
  await sendAndWait(firstChat, 'Two')
  await sendAndWait(openSessionChat(service, secondChatId, directory), 'Three')
  expect(firstChat.listRequests('open').map(({ resumeId }) => resumeId)).toEqual([sessionId, undefined, sessionId])
})

it("keeps a terminal's conversation only in a project that contains it, and does not change its permission mode", async () => {
  const { directory, plugins, config } = createSetup()
  const projects = { app: directory, other: createTempDirectory() }
  const service = await startService({ plugins, config: { ...config, projects } })
  const terminals = await service.kernel.use(Terminals)
  const subdirectory = createSubdirectory(directory, 'ui')
  for (const [project, runDirectory, resumeId] of [
    ['app', subdirectory, 'in-app'],
    ['other', projects.other, undefined],
  ]) {
    const chat = openSessionChat(service, (await service.openChat()).chatId, runDirectory)
    const sessionId = `in-${project}`
    writeFileSync(join(subdirectory, sessionId), '')
    terminals.reportOpened(chat.chatId, { agent: 'scripted', sessionId, directory: subdirectory, pid: process.pid })
    await chat.act('chat.setProject', { project })
    expect(await chat.act('session.setAccess', { access: 'edit' })).toEqual({ appliesFrom: 'after_terminal' })
    terminals.reportClosed(chat.chatId, sessionId)
    await chat.steer('say Next')
    await expect.poll(() => chat.listRequests('open').map((request) => request.resumeId)).toEqual([resumeId])
  }
})

it('does not give a terminal the chat of a conversation that the chat has replaced', async () => {
  const { directory, plugins, config } = createSetup()
  const projects = { app: directory, other: createTempDirectory() }
  const service = await startService({ plugins, config: { ...config, projects } })
  const conversations = await service.kernel.use(Conversations)
  const chat = await createSessionChat(service, directory)
  await chat.steer('say One')
  await chat.waitForLastText('One')
  await chat.waitForTurnEnd()
  const [sessionId] = (await chat.act('session.openTerminal', { pid: process.pid })).launch.args.slice(-1)
  await chat.act('session.closeTerminal', { pid: process.pid })
  const findChatId = () => conversations.findChatIdByIdentity({ meta: { threadId: sessionId } })
  expect(findChatId()).toBe(chat.chatId)
  await chat.act('chat.setProject', { project: 'other' })
  await chat.steer('say Two')
  await chat.waitForLastText('Two')
  expect(findChatId()).toBeUndefined()
})

it('creates no chat for a session whose file or directory is gone', async () => {
  const { configDirectory, directory, ...options } = createSetup()
  const service = await startService(options)
  const adoptSession = ({ sessionId }, agent = 'scripted') => service.act('session.adopt', { agent, sessionId })
  const deletedSession = writeClaudeSession(configDirectory, directory, ['Deleted'])
  const movedSession = writeClaudeSession(configDirectory, join(directory, 'gone'), ['Moved'])
  await service.act('session.list', { agent: 'scripted' })
  rmSync(deletedSession.path)
  await expect(adoptSession(deletedSession)).rejects.toMatchObject({ code: 'unknown_session' })
  await expect(adoptSession({ sessionId: '../../x' })).rejects.toMatchObject({ code: 'unknown_session' })
  await expect(adoptSession(movedSession)).rejects.toThrow('gone, which no longer exists')
  await expect(adoptSession(movedSession, 'nobody')).rejects.toMatchObject({ code: 'unknown_agent' })
  expect((await service.act('chat.list')).chats).toEqual([])
})
