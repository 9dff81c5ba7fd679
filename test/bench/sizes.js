// Times every interface on data directories of three sizes, beside a bare HTTP echo.
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { createCommandWorkloads } from './commands.js'
import { adoptSession, createFeatureWorkloads } from './feature-workloads.js'
import { createGitWorkloads } from './git-workloads.js'
import { runCommand, measureInterleaved, postJson, startService, measureSlowestCall } from './harness.js'
import { COMMON_WORD, generateDataDirectory } from './history.js'
import { createMockHome } from './mock-home.js'
import { timeScreens } from './screens.js'
import { CONFIG, NOT_TIMED, createWorkloads } from './workloads.js'

const ECHO = `const server = require('http').createServer((request, response) => request.pipe(response))
  server.listen(0, '127.0.0.1', () => console.log(server.address().port))`

/** The number of timed runs of each kind of workload. */
const RUN_COUNTS = { calls: 20, gitCalls: 3, commands: 3 }
/** Lets the OS flush generated data, or a service finish its start, before anything is timed. */
const SETTLE_MS = 5000
const MAX_GROWTH = 1.5
/** `doctor` reads the whole database, and a stall is the one worst call of a run. */
const EXEMPT_LABEL_PATTERN = /^(backchannel doctor|stall:)/

async function startWithHistory(chats, pushOrigin) {
  console.error(`Generating and indexing ${chats * 1000} messages in ${chats} chats…`)
  const { homeDirectory, env } = createMockHome()
  const { home, ids } = await generateDataDirectory(chats, chats * 1000, CONFIG, env)
  const service = await startService(home, env)
  while ((await service.act('search.query', { text: '' })).isIndexing) await sleep(200)
  while (!ids.every((id) => existsSync(join(home, 'chats', id, 'CHAT.md')))) await sleep(200)
  const installation = { service, ids, homeDirectory, env, pushOrigin }
  installation.adoptedId = await adoptSession(installation)
  const { calls, pairedId } = await createWorkloads(service, ids)
  return {
    ...installation,
    ...(await createGitWorkloads(service)),
    pairedId,
    calls: [...(await createFeatureWorkloads(installation)), ...calls],
    commands: createCommandWorkloads(installation),
  }
}

async function startEchoServer() {
  const child = execa(process.execPath, ['-e', ECHO], { reject: false })
  return { port: parseInt((await once(child.stdout, 'data'))[0]), [Symbol.dispose]: () => child.kill() }
}

async function assertAllTimed(service, labels) {
  const { paths } = JSON.parse(readFileSync(join(import.meta.dirname, '../../docs/reference/openapi.json')))
  const names = [
    ...Object.keys(paths).map((path) => path.slice('/api/'.length)),
    ...(await service.rpc('tools/list')).tools.map(({ name }) => name),
  ]
  const excludedPrefixes = ['files', ...Object.values(NOT_TIMED).flat()]
  const missing = names.filter(
    (name) =>
      !labels.some((label) => label.split(':')[0] === name) &&
      !excludedPrefixes.some((prefix) => name.startsWith(prefix)),
  )
  if (missing.length > 0) throw new Error(`No workload for: ${missing.join(', ')}`)
}

async function timeStalls({ service: { home }, env, ids }) {
  await using stack = new AsyncDisposableStack()
  const service = await startService(home, env)
  stack.defer(service.stop)
  await sleep(SETTLE_MS)
  const [chatId] = ids
  async function exportTranscript() {
    for (let before; before !== 1;)
      before = (await service.act('chat.messages', { chatId, before, limit: 1000 })).messages[0].seq
  }
  async function search() {
    for (const text of ['a', 'con', COMMON_WORD, `${COMMON_WORD} ra to mi ne`, '连'])
      await service.act('search.query', { text })
  }
  await service.call('bystander', 'chat_open')
  return {
    'stall: exporting the longest chat': await measureSlowestCall(service, exportTranscript),
    'stall: searching': await measureSlowestCall(service, search),
    'stall: a backup': await measureSlowestCall(service, () => runCommand(service.home, 'backup')),
    'stall: listing all chats': await measureSlowestCall(service, () => service.act('chat.list')),
    'stall: deleting the longest chat': await measureSlowestCall(service, () =>
      service.act('chat.delete', { chatId }).then(() => sleep(3000 + ids.length * 25)),
    ),
  }
}

async function timeStopsAndStarts(installations) {
  const stopService = ({ service }) => runCommand(service.home, 'stop')
  const restartService = ({ service, env }) => startService(service.home, env)
  const createWorkloads = (prepare, work) =>
    installations.map((installation) => () => prepare(installation).then(() => () => work(installation)))
  const starts = await measureInterleaved(RUN_COUNTS.commands, createWorkloads(stopService, restartService))
  await Promise.all(installations.map(stopService))
  const stops = await measureInterleaved(RUN_COUNTS.commands, createWorkloads(restartService, stopService))
  return { 'backchannel serve, until it listens': starts, 'backchannel stop': stops }
}

/** For each label, the figure of each of `results`. */
const groupByLabel = (results) =>
  Object.fromEntries(Object.keys(results[0]).map((label) => [label, results.map((figures) => figures[label])]))

/** Advances `generators`, which yield equally often, in turns. Returns their results. */
async function runInterleaved(generators) {
  while (true) {
    const steps = await Array.fromAsync(generators, (generator) => generator.next())
    if (steps[0].done) return steps.map(({ value }) => value)
  }
}

/** Prints the labels that exceed `MAX_GROWTH`, and returns the table. */
function reportGrowth(figuresByLabel) {
  const rows = Object.entries(figuresByLabel).map(([label, [small, medium, large]]) => [
    label,
    { small, medium, large, 'worst growth': Number(Math.max(medium / small, large / medium).toFixed(2)) },
  ])
  const failingRows = rows.filter(
    ([label, row]) => row['worst growth'] > MAX_GROWTH && !EXEMPT_LABEL_PATTERN.test(label),
  )
  console.log(
    `${failingRows.length} of ${rows.length} rows get over ${MAX_GROWTH} times slower from one size to the next.`,
  )
  if (failingRows.length > 0) console.table(Object.fromEntries(failingRows))
  return Object.fromEntries(rows)
}

export async function timeSizes(largest = 1000) {
  // It is also the push service, since it accepts any request.
  using echoServer = await startEchoServer()
  const { port } = echoServer
  const sizes = [largest / 100, largest / 10, largest].map((chats) => Math.max(10, chats))
  const installations = await Array.fromAsync(sizes, (chats) => startWithHistory(chats, `http://127.0.0.1:${port}`))
  const [{ service, calls, gitCalls }] = installations
  await assertAllTimed(
    service,
    [...calls, ...gitCalls].map(([label]) => label),
  )
  await sleep(SETTLE_MS)

  const [echoMs] = await measureInterleaved(1000, [() => () => postJson({ port }, '/', { text: 'hello' })])
  const rows = { 'a bare HTTP echo': Array(3).fill(echoMs) }
  for (const [kind, count] of Object.entries(RUN_COUNTS)) {
    console.error(`Timing ${kind}…`)
    for (const [index, [label]] of installations[0][kind].entries()) {
      const workloads = installations.map((installation) => installation[kind][index][1])
      rows[label] = await measureInterleaved(count, workloads)
    }
  }
  console.error('Timing screens, starts and stalls…')
  Object.assign(rows, groupByLabel(await runInterleaved(installations.map(timeScreens))))
  Object.assign(rows, await timeStopsAndStarts(installations))
  // Last, since the deletion leaves work in the background.
  Object.assign(rows, groupByLabel(await Array.fromAsync(installations, timeStalls)))
  return reportGrowth(rows)
}
