import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { parse } from 'jsonc-parser'
import { renderUnicodeCompact } from 'uqr'
import { expect, it, onTestFinished } from 'vitest'
import { runBackchannel, startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'

it('gets, sets, unsets and validates settings with the service stopped', async () => {
  const home = createTempDirectory({ 'config.json': '{\n  // mine\n  "prot": 1\n}\n' })
  const runConfigCommand = (...args) => runBackchannel(home, 'config', ...args)
  expect(await runConfigCommand('validate')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('config.json:3: prot: unknown key'),
  })
  await runConfigCommand('unset', 'prot')
  await runConfigCommand('set', 'agentChat.defaultMessageMode', 'steer')
  await runConfigCommand('set', 'agentChat.notifications.urls', 'json://127.0.0.1/s3cret')
  expect((await runConfigCommand('set', 'agentChat.maxWaitMs', '5')).stderr).toContain('from 1000 to 300000, got 5')

  expect((await runConfigCommand('set', 'plugins.serach', 'false')).stderr).toContain('no plugin "serach"')
  expect((await runConfigCommand('set', 'commandAgents.a', '{"command":"x"}')).stderr).toContain(
    'a.command: unknown key',
  )
  expect((await runConfigCommand('set', 'commandAgents.a', '{"start":"x"}')).stderr).toContain(
    'a.start: must be an array, got a string',
  )

  await runConfigCommand('add', 'agentChat.notifications.urls', 'json://127.0.0.1/second')
  expect((await runConfigCommand('remove', 'agentChat.notifications.urls', '3')).stderr).toContain('one of the 2 items')
  await runConfigCommand('remove', 'agentChat.notifications.urls', '1')
  expect(parse(readFileSync(join(home, 'config.json'), 'utf8')).agentChat.notifications.urls).toEqual([
    'json://127.0.0.1/second',
  ])

  expect((await runConfigCommand('validate')).exitCode).toBe(0)
  expect((await runConfigCommand('get', 'agentChat.defaultMessageMode')).stdout).toBe('steer')
  expect((await runConfigCommand('get', 'agentChat.defaultMessageMode', '--json')).stdout).toBe('"steer"')
  expect(JSON.parse((await runConfigCommand('get')).stdout).agentChat).toMatchObject({
    maxWaitMs: 55_000,
    notifications: { urls: ['(secret)'] },
  })
  expect((await runConfigCommand('get', 'nothing')).exitCode).toBe(1)
  expect(readFileSync(join(home, 'config.json'), 'utf8')).toContain('// mine')
})

it('prints a schema that an editor can use', async () => {
  const schema = JSON.parse((await runBackchannel(createTempDirectory(), 'config', 'schema')).stdout)
  const validate = new Ajv({ strict: false }).compile(schema)
  expect([{}, { agentChat: { port: null } }, { agentChat: { prot: 1 } }].map((config) => validate(config))).toEqual([
    true,
    true,
    false,
  ])
  const examples = join(import.meta.dirname, '../../examples/config')
  for (const name of readdirSync(examples)) {
    expect(validate(parse(readFileSync(join(examples, name), 'utf8'))) || validate.errors, name).toBe(true)
  }
})

it('renders the private link under publicUrl as a QR code', async () => {
  const service = await startBuiltService({ publicUrl: 'https://phone.test/' })
  const url = `https://phone.test/#${service.owner().token}`
  expect((await runBackchannel(service.home, 'chat', '--qr')).stdout).toBe(
    `${renderUnicodeCompact(url, { border: 2 })}\n${url}`,
  )
})

it('rotates either token alone, with the service running or stopped', async () => {
  const service = await startBuiltService()
  const readTokens = () => [service.owner().token, service.agent().token]
  const detectTokenChanges = async (operation) => {
    const initialTokens = readTokens()
    await operation()
    return readTokens().map((token, index) => token !== initialTokens[index])
  }
  const rotateToken = (...flags) => runBackchannel(service.home, 'token', 'rotate', ...flags)
  const oldUrl = `${service.agent().origin}/mcp/${service.agent().token}`
  expect(await detectTokenChanges(() => rotateToken())).toEqual([true, false])
  expect(await detectTokenChanges(() => rotateToken('--agent'))).toEqual([false, true])
  expect((await fetch(oldUrl, { method: 'POST' })).status).toBe(401)
  expect(
    await detectTokenChanges(() =>
      service
        .stop()
        .then(() => rotateToken())
        .then(service.start),
    ),
  ).toEqual([true, false])
})

it('sends no token to another process that listens on the port of a stopped service', async () => {
  const service = await startBuiltService()
  await service.stop('SIGKILL')
  const requestedUrls = []
  for (const { port } of [service.owner(), service.agent()]) {
    const otherServer = createServer((request, response) => {
      requestedUrls.push(request.url)
      response.end('{}')
    })
    await once(otherServer.listen(port, '127.0.0.1'), 'listening')
    onTestFinished(() => otherServer.close())
  }
  for (const command of ['status', 'chat']) expect((await runBackchannel(service.home, command)).exitCode).toBe(1)
  expect(requestedUrls).toEqual([])
})
