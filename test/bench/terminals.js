// The time from `chat.send` to the model's request for an idle terminal, and the cost of Claude Code's waiting hook.
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { CLAUDE, CODEX } from '../support/interactive-agents.js'
import { createSubdirectory } from '../support/owner-shell.js'
import { startTerminal } from '../support/tmux.js'
import { createDataDirectory, getMedian, measureCpuPercent, runCommandWithOptions, startService } from './harness.js'

const WAKE_TIMEOUT_MS = 30_000
/** Lets a program finish its work after a turn, which would otherwise compete with the next sample. */
const SETTLE_MS = 700

async function measureWaitingHooks(parentPid) {
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=,ppid=,rss=,args='])
  const hooks = stdout
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, ppid, , ...args]) => Number(ppid) === parentPid && args.includes('--wait'))
  if (hooks.length === 0) return { 'waiting hooks': 0 }
  const [[pid, , residentKiB]] = hooks
  return {
    'waiting hooks': hooks.length,
    'hook, MiB': Math.round(residentKiB / 1024),
    'hook, % CPU': await measureCpuPercent(pid, 5),
  }
}

async function timeTerminal(program, sampleCount) {
  await using cleanups = new AsyncDisposableStack()
  const registerCleanup = (callback) => cleanups.defer(callback)
  const modelRequests = new EventEmitter()
  const agent = await program.startAgent(async function* (prompt) {
    if (prompt === 'Connect') yield ['chat_open']
    if (!prompt.includes('chat_read')) return 'Connected.'
    modelRequests.emit('wake', performance.now())
    const { messages } = yield ['chat_read']
    return `Handled ${messages[0].text}`
  }, registerCleanup)
  const cwd = createSubdirectory(agent.home, 'bench')
  program.prepareAgent(agent, cwd, registerCleanup)
  const home = createDataDirectory()
  const connectOptions = { env: { ...agent.env, BACKCHANNEL_HOME: home }, extendEnv: false }
  await runCommandWithOptions(connectOptions, 'connect', program.name, '--trust-hooks')
  const service = await startService(home, agent.env)
  registerCleanup(service.stop)
  const terminal = await startTerminal([program.name, ...program.args], { cwd, env: agent.env }, registerCleanup)
  await terminal.waitForText(program.readyText)
  await terminal.submitPrompt('Connect')
  await terminal.waitForText('Connected.')
  const [{ id: chatId }] = (await service.act('chat.list')).chats

  const samples = []
  while (samples.length < sampleCount) {
    await sleep(SETTLE_MS)
    const id = randomUUID()
    const modelRequest = once(modelRequests, 'wake', { signal: AbortSignal.timeout(WAKE_TIMEOUT_MS) })
    const sentAt = performance.now()
    const [[requestedAt]] = await Promise.all([modelRequest, service.act('chat.send', { chatId, id, text: id })])
    samples.push(requestedAt - sentAt)
    await terminal.waitForText(`Handled ${id}`)
  }
  await sleep(SETTLE_MS * 3)
  const maxDurationMs = Math.round(Math.max(...samples))
  return {
    'chat.send to model': getMedian(samples),
    slowest: maxDurationMs,
    ...(await measureWaitingHooks(terminal.pid)),
  }
}

export async function timeTerminals(sampleCount = 15) {
  const rows = {}
  for (const program of [CLAUDE, CODEX]) rows[program.name] = await timeTerminal(program, sampleCount)
  return rows
}
