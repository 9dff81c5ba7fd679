import { once } from 'node:events'
import { copyFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { DeviceRevoked } from '../../../plugins/contracts/index.ts'
import { startPushService } from '../../support/push-service.js'
import { startService, startWorkingChat } from '../../support/service.js'
import { openSocket } from '../owner-api/support.js'
import { pairDevice, postAction } from './support.js'

const findFileUrl = (value) => /\/files\/\w+\/\w+/.exec(JSON.stringify(value))?.[0]
const getStatuses = (...devices) => Promise.all(devices.map((device) => device.getStatus()))

async function startObservedService() {
  const revokedIds = []
  const observer = definePlugin({
    name: 'observer',
    setup: (ctx) => ctx.on(DeviceRevoked, ({ deviceId }) => void revokedIds.push(deviceId)),
  })
  return { service: await startService({ plugins: [observer] }), revokedIds }
}

it("ends one device's socket, long poll, download and file URLs, and no other's", async () => {
  const { service, chat } = await startWorkingChat()
  const { origin } = service.owner()
  const fetchStatus = async (url) => (await fetch(origin + url, { method: 'HEAD' })).status
  const [phone, tablet] = [await pairDevice(service, 'Phone'), await pairDevice(service, 'Tablet')]
  const streams = await Promise.all([phone, tablet].map(({ token }) => openSocket(service, { token })))
  await expect.poll(() => streams.every(({ frames }) => frames.length > 0)).toBe(true)
  const { cursor } = await service.act('events.poll', { after: 0 })

  // Larger than the socket buffers, so that a download that is not read stays open.
  const upload = await chat.upload('a.bin', Buffer.alloc(16 * 2 ** 20), {
    headers: { authorization: `Bearer ${phone.token}` },
  })
  await chat.act('chat.send', { id: 'a', text: 'A file', mode: 'steer', attachmentIds: [upload.id] })
  await expect.poll(() => streams.every(({ frames }) => findFileUrl(frames))).toBe(true)
  const [phoneUrl, tabletUrl] = streams.map(({ frames }) => findFileUrl(frames))
  const ownerUrl = findFileUrl(await chat.messages())
  expect(new Set([phoneUrl, tabletUrl, ownerUrl]).size).toBe(3)
  expect(upload.url).toBe(phoneUrl)
  expect(findFileUrl(await phone.act('chat.view', { chatId: chat.chatId }))).toBe(phoneUrl)
  expect(findFileUrl(await phone.act('events.poll', { after: cursor }))).toBe(phoneUrl)

  const download = await fetch(origin + phoneUrl)
  expect(download.status).toBe(200)
  const { cursor: after } = await service.act('events.poll', { after: 0 })
  const [phonePoll, tabletPoll] = [phone, tablet].map((device) =>
    device.post('events.poll', { after, topics: ['devices'] }),
  )
  await getStatuses(phone, tablet)
  const socketClosed = once(streams[0].socket, 'close')
  await service.act('device.revoke', { id: phone.id })

  await socketClosed
  await expect(download.arrayBuffer()).rejects.toThrow('terminated')
  const { status, headers } = await phonePoll
  expect([status, headers.get('clear-site-data')]).toEqual([401, '"cache"'])
  expect((await tabletPoll).body.events).toMatchObject([{ data: { devices: [{ name: 'Tablet' }] } }])
  expect(await getStatuses(phone, tablet)).toEqual([401, 200])
  expect((await once((await openSocket(service, { token: phone.token })).socket, 'close'))[0]).toBe(4401)
  const relabelledUrl = phoneUrl.replace(phone.id, tablet.id)
  expect(await Promise.all([phoneUrl, relabelledUrl, tabletUrl, ownerUrl].map(fetchStatus))).toEqual([
    404, 404, 200, 200,
  ])
  await chat.steer('Still connected')
  await expect.poll(() => JSON.stringify(streams[1].frames)).toContain('Still connected')
})

it("ends one device's push, and no other's", async () => {
  const { service, chat } = await startWorkingChat()
  const pushService = await startPushService()
  const [phoneSubscriber, tabletSubscriber] = [pushService.createSubscriber(), pushService.createSubscriber()]
  const [phone, tablet] = [await pairDevice(service, 'Phone'), await pairDevice(service, 'Tablet')]
  expect((await phone.post('push.subscribe', phoneSubscriber.subscription)).status).toBe(200)
  await tablet.act('push.subscribe', tabletSubscriber.subscription)
  await service.act('device.revoke', { id: phone.id })
  await chat.call('chat_write', { message: 'Deploy?', question: true })
  await expect.poll(() => service.clock.pass(1000).then(tabletSubscriber.listPayloads)).toHaveLength(1)
  expect(phoneSubscriber.messages).toEqual([])
  const { endpoint } = phoneSubscriber.subscription
  expect(await service.act('push.getSubscription', { endpoint })).toEqual({ isSubscribed: false })
})

it('never sends the owner token to a device', async () => {
  const { service, chat } = await startWorkingChat()
  const { token } = service.owner()
  const phone = await pairDevice(service, 'Phone')
  expect((await phone.act('token.rotate')).error.code).toBe('not_for_device')
  await service.act('settings.set', { key: 'publicUrl', value: `https://phone.test/#${token}` })
  await chat.steer(`My link ends in ${token}`)
  const output = JSON.stringify([
    await phone.act('settings.get'),
    await phone.act('chat.view', { chatId: chat.chatId }),
  ])
  expect(output).toContain('My link ends in [hidden]')
  expect(output).not.toContain(token)
})

it('invalidates the codes of a revoked device, and tracks the devices that were paired through it', async () => {
  const { service, revokedIds } = await startObservedService()
  const [laptop, other] = [await pairDevice(service, 'Laptop'), await pairDevice(service, 'Other')]
  const phone = await pairDevice(service, 'Phone', laptop)
  const tablet = await pairDevice(service, 'Tablet', phone)
  const { code } = await phone.act('device.createPairingCode')

  expect((await phone.post('device.revoke', { id: phone.id })).status).toBe(200)
  expect((await postAction(service, 'device.pair', { code, name: 'Late' })).status).toBe(403)
  expect(await getStatuses(laptop, phone, tablet)).toEqual([200, 401, 200])

  await service.act('device.revoke', { id: laptop.id, includePaired: true })
  expect(await getStatuses(laptop, tablet, other)).toEqual([401, 401, 200])
  expect(revokedIds).toEqual([phone.id, laptop.id, tablet.id])
})

it('revokes every device and code when the owner token is rotated, also while the service is down', async () => {
  const { service, revokedIds } = await startObservedService()
  const phone = await pairDevice(service, 'Phone')
  const { code } = await service.act('device.createPairingCode', {})
  const { socket, frames } = await openSocket(service, { token: phone.token })
  await expect.poll(() => frames).toHaveLength(1)
  await Promise.all([once(socket, 'close'), service.act('token.rotate', {})])
  expect(await phone.getStatus()).toBe(401)
  expect((await postAction(service, 'device.pair', { code, name: 'Late' })).status).toBe(403)
  expect(revokedIds).toEqual([phone.id])

  const tablet = await pairDevice(service, 'Tablet')
  await service.stop()
  rmSync(join(service.home, 'owner-chat.json'))
  await service.start()
  expect(await tablet.getStatus()).toBe(401)
  expect(revokedIds).toEqual([phone.id, tablet.id])
})

it('does not let a restored database readmit a revoked device', async () => {
  const { service } = await startObservedService()
  const phone = await pairDevice(service, 'Phone')
  const [database, copy] = [join(service.home, 'backchannel.db'), join(service.home, 'copy.db')]
  await service.stop()
  copyFileSync(database, copy)
  await service.start()
  await service.act('device.revoke', { id: phone.id })
  await service.stop()
  renameSync(copy, database)
  await service.start()
  expect(await phone.getStatus()).toBe(401)

  const tablet = await pairDevice(service, 'Tablet')
  await service.restart()
  expect(await tablet.getStatus()).toBe(200)
})
