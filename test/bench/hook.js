// Times `backchannel hook` against a bare Node, and a tool call through `backchannel mcp`.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { measureMedian, getMedian, createDataDirectory, startService } from './harness.js'

const COMMAND = join(import.meta.dirname, '../../dist/service/main.js')
const ROUND_COUNT = 60

export async function timeHook() {
  const [runningDirectory, stoppedDirectory] = [createDataDirectory(), createDataDirectory()]
  await (await startService(stoppedDirectory)).stop()
  const service = await startService(runningDirectory)
  // Hook events name a Codex thread.
  const callAsCodex = (name) => service.rpc('tools/call', { name, arguments: {}, _meta: { threadId: 'busy' } })
  const { chatId } = (await callAsCodex('chat_open')).structuredContent
  await service.act('chat.send', { chatId, id: 'steer', text: 'Look here.', mode: 'steer' })

  const buildEvent = (session_id) => JSON.stringify({ hook_event_name: 'PostToolUse', session_id, tool_name: 'Bash' })
  const buildHookArgs = (home) => [COMMAND, 'hook', '--home', home]
  const runs = {
    'node -e 0': { args: ['-e', '0'] },
    'hook, with a notice': { args: buildHookArgs(runningDirectory), input: buildEvent('busy'), prints: true },
    'hook, of a conversation with no chat': { args: buildHookArgs(runningDirectory), input: buildEvent('stranger') },
    'hook, with the service down': { args: buildHookArgs(stoppedDirectory), input: buildEvent('busy') },
  }

  // Interleaved, so that load changes affect all equally.
  const times = Object.fromEntries(Object.keys(runs).map((name) => [name, []]))
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const [name, { args, input, prints = false }] of Object.entries(runs)) {
      const start = performance.now()
      const { stdout } = spawnSync(process.execPath, args, { input })
      times[name].push(performance.now() - start)
      if (stdout.length > 0 !== prints) throw new Error(`${name} printed "${stdout.toString()}"`)
    }
  }
  const baselineMs = getMedian(times['node -e 0'])
  const buildRow = (ms) => ({ ms, 'times a bare Node': Number((ms / baselineMs).toFixed(2)) })
  const results = Object.fromEntries(Object.entries(times).map(([name, each]) => [name, buildRow(getMedian(each))]))

  const relay = spawn(process.execPath, [COMMAND, 'mcp'], {
    cwd: runningDirectory,
    env: { ...process.env, BACKCHANNEL_HOME: runningDirectory },
  })
  function callOverStdio(id) {
    const params = { name: 'goal_read', arguments: {}, _meta: { threadId: 'busy' } }
    relay.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params })}\n`)
    return once(relay.stdout, 'data')
  }
  const timeOverHttp = () => measureMedian(400, () => callAsCodex('goal_read'))
  await timeOverHttp()
  results['goal_read over stdio'] = { ms: await measureMedian(400, callOverStdio) }
  results['goal_read over HTTP'] = { ms: await timeOverHttp() }
  relay.stdin.end()
  await service.stop()
  return results
}
