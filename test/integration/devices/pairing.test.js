import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { definePlugin, Type } from '../../../kernel/index.ts'
import { action, CALLER_HEADER, Db, implement, OwnerActions } from '../../../plugins/contracts/index.ts'
import { startService } from '../../support/service.js'
import { pairDevice, postAction } from './support.js'

const redeemCode = (service, code, name = 'Phone') => postAction(service, 'device.pair', { code, name })
const createCode = async (service) => (await service.act('device.createPairingCode', {})).code

const callerEchoPlugin = definePlugin({
  name: 'caller-echo',
  setup(ctx) {
    const specs = { 'test.getCaller': action('Returns the caller.', {}, Type.Unknown()) }
    ctx.add(OwnerActions, ...implement(specs, { 'test.getCaller': (_, { caller }) => caller }))
  },
})

it('exchanges a code once for a token that identifies the device and is stored as a digest', async () => {
  const service = await startService({ plugins: [callerEchoPlugin], config: { publicUrl: 'https://phone.test/' } })
  const { code, url, expiresAt } = await service.act('device.createPairingCode', {})
  expect([url, expiresAt]).toEqual([`https://phone.test/#pair=${code}`, service.clock.now() + 600_000])

  const typedCode = code.toLowerCase().replaceAll('-', ' ').replaceAll('0', 'o').replaceAll('1', 'l')
  const responses = await Promise.all([1, 2, 3].map(() => redeemCode(service, typedCode, ' My\u001B\nphone ')))
  expect(responses.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 403, 403])
  const { deviceId, token } = responses.find(({ status }) => status === 200).body

  const { body: caller } = await postAction(service, 'test.getCaller', {}, token, { [CALLER_HEADER]: 'cli' })
  expect(caller).toEqual({ kind: 'device', deviceId })
  expect((await postAction(service, 'device.list', {}, token)).body).toMatchObject({
    devices: [{ id: deviceId, name: 'My phone' }],
    currentId: deviceId,
  })
  const headers = { authorization: `Bearer ${token}` }
  expect((await fetch(`${service.agent().origin}/mcp`, { method: 'POST', headers })).status).toBe(401)

  await service.stop()
  expect(readFileSync(join(service.home, 'backchannel.db')).includes(token)).toBe(false)
  await service.start()
  expect((await postAction(service, 'service.status', {}, token)).status).toBe(200)
})

it('rejects an expired code and bad input, and needs a token for every other action', async () => {
  const service = await startService()
  const [firstCode, secondCode] = [await createCode(service), await createCode(service)]
  service.clock.advance(599_999)
  for (const name of ['', ' ', 'x'.repeat(81)]) expect((await redeemCode(service, firstCode, name)).status).toBe(400)
  expect((await redeemCode(service, firstCode, 'x'.repeat(5000))).status).toBe(413)
  expect((await redeemCode(service, firstCode)).status).toBe(200)
  service.clock.advance(1)
  expect((await redeemCode(service, secondCode)).body.error.code).toBe('invalid_pairing_code')
  for (const name of ['device.createPairingCode', 'device.list', 'device.revoke', 'device.getRemoteAccess']) {
    expect((await postAction(service, name)).status).toBe(401)
  }
  await expect(service.act('device.revoke', { id: 'none' })).rejects.toMatchObject({ code: 'unknown_device' })
})

it('limits guesses without rejecting a valid code', async () => {
  const service = await startService()
  const [guessedCode, validCode] = [await createCode(service), await createCode(service)]
  const wrongCode = guessedCode.slice(0, -1) + (guessedCode.endsWith('2') ? '3' : '2')
  for (let count = 0; count < 5; count++) expect((await redeemCode(service, wrongCode)).status).toBe(403)

  const { status, headers, body } = await redeemCode(service, 'guess')
  expect([status, headers.get('retry-after'), body.error.code]).toEqual([429, '30', 'too_many_attempts'])
  expect((await redeemCode(service, validCode)).status).toBe(200)
  service.clock.advance(30_000)
  // Its five attempts are exhausted.
  expect((await redeemCode(service, guessedCode)).status).toBe(403)
})

it('reports the last-seen time at once, and saves it after a minute', async () => {
  const service = await startService()
  const phone = await pairDevice(service, 'Phone')
  const pairedAt = service.clock.now()
  const readSavedTime = async () =>
    (await service.kernel.use(Db)).prepare('SELECT last_seen_at AS time FROM devices').get().time
  service.clock.advance(1000)
  await phone.getStatus()
  expect((await service.act('device.list', {})).devices[0].lastSeenAt).toBe(pairedAt + 1000)
  expect(await readSavedTime()).toBe(pairedAt)
  service.clock.advance(60_000)
  expect(await readSavedTime()).toBe(pairedAt + 1000)
})

it('accepts only the owner token while the plugin is off', async () => {
  const service = await startService()
  const phone = await pairDevice(service, 'Phone')
  service.configure({ plugins: { devices: false } })
  await service.restart()
  expect(await phone.getStatus()).toBe(401)
  expect((await redeemCode(service, 'code')).status).toBe(401)
  expect(await service.act('service.status', {})).toHaveProperty('version')
})
