// `session.list` for one agent's session files: the first call after a start, later ones, and the floor of any lister.
import { closeSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createTempDirectory } from '../support/directories.js'
import { writeClaudeSession, writeCodexIndex, writeCodexSession } from '../support/session-files.js'
import { createDataDirectory, getMedian, measureMedian, readCpuNanoseconds, startService } from './harness.js'

/** About what the real programs write before and after a short first turn. */
const PADDING_LENGTH = 80_000
const MESSAGES = ['Fix the build', 'Fixed.']
const START_COUNT = 9
/** Lets the service finish its start, which would otherwise count as the call's CPU time. */
const SETTLE_MS = 1000

function writeSessions(home, { agent, hasIndex }, sessionCount) {
  const sessions = Array.from({ length: sessionCount }, (_, index) => {
    const directory = `/projects/${index % 40}`
    return agent === 'claude'
      ? writeClaudeSession(home, directory, MESSAGES, PADDING_LENGTH)
      : writeCodexSession(home, directory, MESSAGES, { paddingLength: PADDING_LENGTH })
  })
  const threads = sessions.map((session) => [session, MESSAGES[0]])
  if (hasIndex) writeCodexIndex(home, threads)
}

/** Finds each file, and reads its modification time and first block. */
function readFirstBlocks(home) {
  const buffer = Buffer.alloc(4096)
  for (const path of readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.jsonl'))) {
    const descriptor = openSync(join(home, path))
    fstatSync(descriptor)
    readSync(descriptor, buffer)
    closeSync(descriptor)
  }
}

/** Both times are in milliseconds. The CPU time covers every thread of `pid`. */
async function measureOnce(pid, work) {
  const [startTime, startCpu] = [performance.now(), readCpuNanoseconds(pid)]
  await work()
  return { elapsed: performance.now() - startTime, cpu: (readCpuNanoseconds(pid) - startCpu) / 1e6 }
}

async function timeScenario(scenario, sessionCount) {
  await using stack = new AsyncDisposableStack()
  const { agent } = scenario
  const home = createTempDirectory({}, (cleanup) => stack.defer(cleanup))
  writeSessions(home, scenario, sessionCount)
  const commandAgents = { [agent]: { env: { CLAUDE_CONFIG_DIR: home, CODEX_HOME: home } } }
  const samples = []
  while (samples.length < START_COUNT) {
    await using serviceStack = new AsyncDisposableStack()
    const service = await startService(createDataDirectory({ commandAgents }))
    serviceStack.defer(service.stop)
    async function listSessions() {
      const { sessions } = await service.act('session.list', { agent })
      if (sessions.length !== sessionCount) throw new Error(`Listed ${sessions.length} of ${sessionCount} sessions.`)
    }
    // The picker also makes this request first.
    await service.act('agent.list')
    await sleep(SETTLE_MS)
    const first = await measureOnce(service.pid, listSessions)
    const floor = await measureOnce(process.pid, () => readFirstBlocks(home))
    samples.push({
      'first call': first.elapsed,
      'first call, CPU': first.cpu,
      floor: floor.elapsed,
      'floor, CPU': floor.cpu,
      'later calls': await measureMedian(4, listSessions),
    })
  }
  return Object.fromEntries(Object.keys(samples[0]).map((key) => [key, getMedian(samples.map((row) => row[key]))]))
}

export async function timeSessionList(sessionCount = 2000) {
  return {
    claude: await timeScenario({ agent: 'claude' }, sessionCount),
    codex: await timeScenario({ agent: 'codex', hasIndex: true }, sessionCount),
    'codex, no index': await timeScenario({ agent: 'codex' }, sessionCount),
  }
}
