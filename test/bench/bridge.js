// The latency that the bridge adds to a call.
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import { measureMedian, createDataDirectory, startService } from './harness.js'

const CALL_COUNT = 1000
const UPSTREAM = join(import.meta.dirname, '../integration/bridge/upstream.js')

async function timeDirectly() {
  const child = execa(process.execPath, [UPSTREAM], { buffer: false })
  const lines = createInterface(child.stdout)
  const params = { name: 'echo', arguments: { text: 'hello' } }
  const ms = await measureMedian(CALL_COUNT, async (id) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params })}\n`)
    JSON.parse((await once(lines, 'line'))[0])
  })
  child.stdin.end()
  return ms
}

export async function timeBridge() {
  const dataDirectory = createDataDirectory()
  const buildServerEntry = (...args) => ({ command: process.execPath, args: [UPSTREAM, ...args] })
  const mcpServers = { shared: buildServerEntry(), each: buildServerEntry('${project}') }
  const config = { port: null, agentChat: { port: null }, projects: { here: '.' }, mcpServers }
  writeFileSync(join(dataDirectory, 'config.json'), JSON.stringify(config))
  const service = await startService(dataDirectory)
  while ((await service.act('bridge.status')).servers.some(({ tools }) => tools.length === 0)) await sleep(50)
  await service.call('bench', 'chat_open', { project: 'here' })

  const timeTool = (name, args) => measureMedian(CALL_COUNT, () => service.call('bench', name, args))
  // Otherwise the first row would include the service's JIT compilation.
  await timeTool('shared__echo', { text: 'hello' })
  const directTimes = await timeDirectly()
  const bridgedTimes = await timeTool('shared__echo', { text: 'hello' })
  const perProject = await timeTool('each__echo', { text: 'hello' })
  const builtIn = await timeTool('goal_read')
  await service.stop()
  return {
    'directly, over stdio': directTimes,
    'through the bridge': bridgedTimes,
    'through the bridge, for a project': perProject,
    'added, at most': Number((Math.max(bridgedTimes, perProject) - directTimes).toPrecision(2)),
    'a built-in tool, for comparison': builtIn,
  }
}
