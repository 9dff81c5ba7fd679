// Five chats on the real agent programs and scripted models, with approvals, steers, interrupts and killed processes.
// Exits with 1 if a turn fails, a message does not reach its model exactly once, or a process outlives the service.
// Linux only.
import { cpSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { getProcessStartTime, isProcessRunning, listProcesses } from '../../plugins/lib/process-table.ts'
import { createClients } from '../kit/clients.ts'
import { startScriptedClaude } from '../support/claude.js'
import { createEscalatedStep, startScriptedCodex } from '../support/codex.js'
import { createTempDirectory } from '../support/directories.js'
import { startScriptedGemini } from '../support/gemini.js'
import { startScriptedOpenCode } from '../support/opencode.js'
import { createShellStep } from '../support/scripted-model.js'
import { createScenarios, createScript } from './agent-soak-chat.js'
import { createDataDirectory, startService } from './harness.js'

const CHAT_AGENTS = ['claude', 'claude', 'codex', 'opencode', 'gemini']
const TURN_INTERVAL_MS = 17_000
const SCENARIO_CYCLE = 'text allow steer interrupt deny kill allow text steer allow interrupt text allow'.split(' ')
const EXIT_TIMEOUT_MS = 2000

/** Starts the models, and returns them with one environment in which each program finds its own. */
async function startAgents(registerCleanup) {
  const script = createScript(createShellStep)
  const agents = [
    await startScriptedClaude(script, registerCleanup),
    await startScriptedCodex(createScript(createEscalatedStep), '', registerCleanup),
    await startScriptedOpenCode(script, { permission: { '*': 'ask' } }, registerCleanup),
    await startScriptedGemini(script, {}, registerCleanup),
  ]
  // The last agent's HOME and PATH take precedence.
  for (const { home } of agents.slice(0, -1)) cpSync(home, agents.at(-1).home, { recursive: true })
  return { agents, env: Object.assign({}, ...agents.map(({ env }) => env)) }
}

/** A model request holds its whole conversation, so a message that was delivered twice occurs twice in one. */
function createMessageLog(agents) {
  const maxCountsById = new Map()

  function consumeRequests() {
    for (const { requests } of agents) {
      for (const body of requests.filter(Boolean)) {
        const ids = JSON.stringify(body).match(/message-\d+(?=\.)/g) ?? []
        for (const [id, { length }] of Map.groupBy(ids, String))
          maxCountsById.set(id, Math.max(length, maxCountsById.get(id) ?? 0))
      }
      // Frees the bodies. The array keeps its length, from which the model derives its response ids.
      requests.fill(undefined)
    }
    return maxCountsById
  }

  return {
    createId() {
      const id = `message-${maxCountsById.size + 1}`
      maxCountsById.set(id, 0)
      return id
    },
    hasArrived: (id) => consumeRequests().get(id) > 0,
    listCounts: () => [...consumeRequests()],
  }
}

/** The processes that descend from `service`, or that were reparented and still have its data directory variable. */
async function listDescendants({ pid: servicePid, home }) {
  const processes = await listProcesses()
  const parentIds = new Map(processes.map(({ pid, parentId }) => [pid, parentId]))
  const isDescendant = (pid) =>
    parentIds.has(pid) && (parentIds.get(pid) === servicePid || isDescendant(parentIds.get(pid)))
  return processes.filter(
    ({ pid, variables }) => pid !== servicePid && (isDescendant(pid) || variables.includes(`BACKCHANNEL_HOME=${home}`)),
  )
}

function reportFailure(message) {
  console.error(`FAILED: ${message}`)
  process.exitCode = 1
}

export async function runAgentSoak(minutes = 60) {
  await using cleanups = new AsyncDisposableStack()
  const registerCleanup = (callback) => cleanups.defer(callback)
  const { agents, env } = await startAgents(registerCleanup)
  const messageLog = createMessageLog(agents)
  const directories = CHAT_AGENTS.map(() => realpathSync(createTempDirectory({}, registerCleanup)))
  const projects = Object.fromEntries(directories.map((directory, index) => [`project-${index}`, directory]))
  const service = await startService(createDataDirectory({ projects }), env)
  registerCleanup(service.stop)
  const { act, chatWith } = createClients(service.home)
  const startedAt = Date.now()
  const deadline = startedAt + minutes * 60_000
  const startTimesByPid = new Map()
  const rows = {}

  async function runChat(agent, index) {
    const chat = chatWith((await act('chat.create', { agent, project: `project-${index}` })).chatId)
    const scenarios = createScenarios({ chat, directory: directories[index], servicePid: service.pid, messageLog })
    const row = Object.fromEntries(Object.keys(scenarios).map((name) => [name, 0]))
    rows[`${index} ${agent}`] = row
    await sleep((index * TURN_INTERVAL_MS) / CHAT_AGENTS.length)
    for (let turnIndex = 0; Date.now() < deadline; turnIndex++) {
      const name = SCENARIO_CYCLE[(turnIndex + index) % SCENARIO_CYCLE.length]
      try {
        await Promise.all([scenarios[name](), sleep(TURN_INTERVAL_MS)])
        row[name]++
      } catch (error) {
        const state = JSON.stringify([await chat.act('wake.status'), (await chat.texts()).slice(-3)])
        reportFailure(`${agent}, scenario "${name}": ${error.message} ${state}`)
        await chat.act('chat.stop')
      }
    }
    const entries = await chat.messages()
    row.warnings = entries.filter(({ role }) => role === 'warning').length
    row.unacknowledged = entries.filter(({ receipt }) => receipt && receipt !== 'acknowledged').length
    if (row.unacknowledged > 0) reportFailure(`${agent} has not acknowledged ${row.unacknowledged} messages.`)
  }

  async function recordDescendants() {
    const descendants = await listDescendants(service)
    for (const { pid } of descendants) startTimesByPid.set(pid, getProcessStartTime(pid))
    return descendants
  }

  async function printSamples() {
    for (let minute = 1; minute <= minutes; minute++) {
      await sleep(Math.max(0, startedAt + minute * 60_000 - Date.now()))
      const descendants = await recordDescendants()
      const figures = [
        `${Math.round(await service.getResidentMiB())} MiB`,
        `${readdirSync(`/proc/${service.pid}/fd`).length} descriptors`,
        `${descendants.filter(({ parentId }) => parentId === service.pid).length} children`,
        `${descendants.length} descendants`,
        `${messageLog.listCounts().length} messages`,
      ]
      console.log(`minute ${minute}: ${figures.join(', ')}`)
    }
  }

  await Promise.all([printSamples(), ...CHAT_AGENTS.map(runChat)])
  const counts = messageLog.listCounts()
  for (const [id, count] of counts) if (count !== 1) reportFailure(`${id} reached its model ${count} times.`)
  console.log(`${counts.filter(([, count]) => count === 1).length} of ${counts.length} messages arrived exactly once`)

  await recordDescendants()
  await service.stop()
  await sleep(EXIT_TIMEOUT_MS)
  await recordDescendants()
  const leftovers = [...startTimesByPid].filter(([pid, startTime]) => startTime && isProcessRunning(pid, startTime))
  for (const [pid] of leftovers) {
    reportFailure(`process ${pid} outlived the service: ${readFileSync(`/proc/${pid}/cmdline`, 'utf8')}`)
    process.kill(pid, 'SIGKILL')
  }
  console.log(`${leftovers.length} processes outlived the service`)
  return rows
}
