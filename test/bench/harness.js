// The built service, plain HTTP clients for it, and timing functions.
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { Agent, request } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { readEndpointFile } from '../../plugins/lib/endpoint-file.ts'

// Each temporary data directory adds an exit listener.
process.setMaxListeners(0)

const COMMAND = join(import.meta.dirname, '../../dist/service/main.js')
const agent = new Agent({ keepAlive: true })

export const getMedian = (values) => Number(values.toSorted((a, b) => a - b)[values.length >> 1].toPrecision(2))

/** In milliseconds, after half as many runs to warm up. */
export async function measureMedian(count, work) {
  const times = []
  for (let n = 0; n < count * 1.5; n++) {
    const start = performance.now()
    await work(n)
    times.push(performance.now() - start)
  }
  return getMedian(times.slice(-count))
}

/** The median time of each workload, interleaved so that load changes affect all equally. A workload prepares, and returns the function to time. */
export async function measureInterleaved(count, workloads) {
  const times = workloads.map(() => [])
  for (let n = 0; n < count * 1.5; n++) {
    for (const [index, prepare] of workloads.entries()) {
      const work = await prepare()
      const start = performance.now()
      await work()
      times[index].push(performance.now() - start)
    }
  }
  return times.map((each) => getMedian(each.slice(-count)))
}

/** The slowest call of one chat while `work` runs. */
export async function measureSlowestCall(service, work) {
  let isDone = false
  let slowest = 0
  const pendingWork = work().finally(() => (isDone = true))
  do {
    const start = performance.now()
    await service.call('bystander', 'chat_read')
    slowest = Math.max(slowest, performance.now() - start)
  } while (!isDone)
  await pendingWork
  return Math.round(slowest)
}

/** Linux only. */
export const readCpuNanoseconds = (pid) =>
  readdirSync(`/proc/${pid}/task`).reduce(
    (sum, task) => sum + parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8')),
    0,
  )

/** Linux only. */
export async function measureCpuPercent(pid, seconds) {
  const before = readCpuNanoseconds(pid)
  await sleep(seconds * 1000)
  return Number(((readCpuNanoseconds(pid) - before) / 1e7 / seconds).toPrecision(2))
}

export function createDataDirectory(config) {
  const home = mkdtempSync(join(tmpdir(), 'backchannel-bench-'))
  for (const path of [home, `${home}-generation`, `${home}-workspaces`])
    process.on('exit', () => rmSync(path, { recursive: true, force: true }))
  writeFileSync(join(home, 'config.json'), JSON.stringify({ port: null, agentChat: { port: null }, ...config }))
  return home
}

// Not execaNode, which puts Node's own directory, often /usr/bin, ahead of any PATH that it is given.
export const runCommandWithOptions = (options, ...args) => execa(process.execPath, [COMMAND, ...args], options)
export const runCommand = (home, ...args) => runCommandWithOptions({ env: { BACKCHANNEL_HOME: home } }, ...args)

export async function postJson({ port, token }, path, body) {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  }
  const outgoing = request({ host: '127.0.0.1', port, path, method: 'POST', headers, agent }).end(JSON.stringify(body))
  const [response] = await once(outgoing, 'response')
  const responseText = await text(response)
  if (response.statusCode !== 200 || responseText.includes('"isError":true')) throw new Error(responseText)
  return JSON.parse(responseText.slice(responseText.indexOf('{')))
}

/** `env` is the service's whole environment. */
export async function startService(home, env = process.env) {
  const child = runCommandWithOptions({ env: { ...env, BACKCHANNEL_HOME: home }, extendEnv: false }, 'serve')
  await once(child.stdout, 'data')
  let owner
  let mcp
  function rereadTokens() {
    owner = readEndpointFile(home, 'owner')
    mcp = readEndpointFile(home, 'agent')
  }
  rereadTokens()
  const rpc = async (method, params) => (await postJson(mcp, '/mcp', { jsonrpc: '2.0', id: 1, method, params })).result
  return {
    home,
    pid: child.pid,
    rereadTokens,
    getAppUrl: (path) => `http://127.0.0.1:${owner.port}${path}#${owner.token}`,
    act: (name, input = {}) => postJson(owner, `/api/${name}`, input),
    rpc,
    call: async (session, name, args = {}) =>
      (await rpc('tools/call', { name, arguments: args, _meta: { 'openai/session': session } })).structuredContent,
    async upload(chatId, name, bytes) {
      const path = `/api/files?chatId=${chatId}&name=${name}`
      const outgoing = request({
        host: '127.0.0.1',
        port: owner.port,
        path,
        method: 'POST',
        headers: { authorization: `Bearer ${owner.token}` },
      })
      const [[response]] = await Promise.all([once(outgoing, 'response'), pipeline(bytes, outgoing)])
      return JSON.parse(await text(response))
    },
    getResidentMiB: async () => Number((await execa('ps', ['-o', 'rss=', '-p', child.pid])).stdout) / 1024,
    measureCpuPercent: (seconds) => measureCpuPercent(child.pid, seconds),
    stop() {
      child.kill()
      return child
    },
  }
}
