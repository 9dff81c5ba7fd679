import { once } from 'node:events'
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, it, onTestFinished } from 'vitest'
import { savePromptFile } from '../../plugins/agents/hooks/prompt-files.ts'
import { createOwnerShell } from '../support/owner-shell.js'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory, writeTestFile } from '../support/directories.js'

const SILENT_EXIT = { exitCode: 0, stdout: '', stderr: '' }
const EVENT = { hook_event_name: 'PostToolUse', session_id: 's', tool_name: 'Bash' }
const input = JSON.stringify(EVENT)

async function startServer(handler) {
  const server = createServer(handler)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return server.address().port
}

it("prints the service's response, whatever the size of the event, and nothing once the service is down", async () => {
  const service = await startBuiltService({}, { HOME: createTempDirectory() })
  const call = service.conversation({ threadId: 's' })
  await service.chatWith((await call('chat_open')).chatId).steer('a steer')
  const { run } = createOwnerShell()
  const largeInput = `\uFEFF${JSON.stringify({ ...EVENT, tool_response: 'x'.repeat(9_000_000) })}\r\n`
  const { stdout } = await run(['hook', '--home', service.home], { input: largeInput })
  expect(JSON.parse(stdout).hookSpecificOutput).toEqual({
    hookEventName: 'PostToolUse',
    additionalContext: expect.stringContaining('chat_read'),
  })
  const env = { BACKCHANNEL_HOME: service.home }
  expect((await run(['hook'], { input, env })).stdout).toBe(stdout)
  for (const input of ['', 'null', '{']) expect(await run(['hook'], { input, env })).toMatchObject(SILENT_EXIT)
  await service.stop()
  expect(await run(['hook'], { input, env })).toMatchObject(SILENT_EXIT)
})

it('is silent where Backchannel never ran, and does not start it', async () => {
  const owner = createOwnerShell()
  expect(await owner.run(['hook'], { input })).toMatchObject(SILENT_EXIT)
  expect(await owner.isRunning()).toBe(false)
})

it('prints nothing from another program on the port, and does not wait for one that hangs', async () => {
  const owner = createOwnerShell()
  for (const handler of [(_, response) => response.end('{"decision":"block"}'), () => {}]) {
    writeTestFile(owner.home, 'agent.json', { port: await startServer(handler), token: 'stale' })
    expect(await owner.run(['hook'], { input })).toMatchObject(SILENT_EXIT)
  }
})

it('sends nothing to the port of a service that has exited', async () => {
  const owner = createOwnerShell()
  const authorizations = []
  const port = await startServer((request, response) => {
    authorizations.push(request.headers.authorization)
    response.end()
  })
  const exitedProcess = owner.run(['--version'])
  await exitedProcess
  for (const [token, pid] of Object.entries({ stale: exitedProcess.pid, live: process.pid })) {
    writeTestFile(owner.home, 'agent.json', { port, token, pid })
    expect(await owner.run(['hook'], { input })).toMatchObject(SILENT_EXIT)
  }
  expect(authorizations).toEqual(['Bearer live'])
})

it("posts to BACKCHANNEL_MCP_URL if that is set, without the tool's input or output", async () => {
  const requests = []
  const port = await startServer(async (request, response) => {
    requests.push([request.url, request.headers.authorization, JSON.parse(await text(request))])
    response.end('{}')
  })
  await createOwnerShell().run(['hook'], {
    input: JSON.stringify({
      ...EVENT,
      tool_input: { command: 'secret' },
      tool_response: 'secret',
      background_tasks: [{ type: 'shell', command: 'secret' }],
    }),
    env: { BACKCHANNEL_MCP_URL: `http://127.0.0.1:${port}/mcp/bound` },
  })
  expect(requests).toEqual([['/hook', 'Bearer bound', { ...EVENT, background_tasks: [{ type: 'shell' }] }]])
})

it('with --wait, keeps only the newest process while the service is down, and exits with its parent', async () => {
  const owner = createOwnerShell()
  const pidDirectory = join(owner.home, 'waiting-hooks')
  const listPids = () => globSync(join(pidDirectory, '*')).map((path) => Number(readFileSync(path, 'utf8')))
  const startWaitingHook = () => owner.run(['hook', '--wait', '--home', owner.home], { input })

  const olderHook = startWaitingHook()
  await expect.poll(listPids).toEqual([olderHook.pid])
  const newerHook = startWaitingHook()
  expect(await olderHook).toMatchObject(SILENT_EXIT)
  await expect.poll(listPids).toEqual([newerHook.pid])

  const port = await startServer((_, response) => response.end('{"action":"wake","prompt":"Call chat_read."}'))
  writeTestFile(owner.home, 'agent.json', { port, token: 'token' })
  expect(await newerHook).toMatchObject({ exitCode: 2, stdout: '', stderr: 'Call chat_read.' })

  rmSync(join(owner.home, 'agent.json'))
  const orphanedHook = startWaitingHook()
  await expect.poll(listPids).toEqual([orphanedHook.pid])
  orphanedHook.stdout.destroy()
  expect((await orphanedHook).exitCode).toBe(0)
  expect(listPids()).toEqual([])
})

it('repeats a permission request when the service is back, but only for the open prompt of a connected session', async () => {
  const owner = createOwnerShell()
  const event = { hook_event_name: 'PermissionRequest', session_id: 's', tool_name: 'Bash' }
  const startHook = () => owner.run(['hook', '--home', owner.home], { input: JSON.stringify(event) })
  const path = join(createTempDirectory(), 'session.json')
  writeFileSync(path, 'prompting')
  expect(await startHook()).toMatchObject(SILENT_EXIT)

  let requestCount = 0
  const port = await startServer((_, response) => response.end('{"action":"reconnect"}', () => requestCount++))
  savePromptFile(owner.home, 's', { path, marker: 'prompting' })
  writeTestFile(owner.home, 'agent.json', { port, token: 'token' })
  const hook = startHook()
  await expect.poll(() => requestCount).toBe(2)
  writeTestFile(owner.home, 'agent.json', { port, token: 'next' })
  await expect.poll(() => requestCount).toBeGreaterThan(2)
  writeFileSync(path, 'busy')
  expect(await hook).toMatchObject(SILENT_EXIT)
  expect(await startHook()).toMatchObject(SILENT_EXIT)
})
