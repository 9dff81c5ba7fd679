import { expect, it } from 'vitest'
import { getPairingReference, startWithDriver } from '../../support/scripted-driver.js'

const getPairing = async (chat) => (await chat.act('chat.view')).details.pairing

async function startPairing() {
  const fixture = await startWithDriver()
  const chat = await fixture.service.openChat('A secret plan')
  await chat.steer('A secret request')
  await chat.act('pairing.start', { agent: 'bot', address: ' room:a\n' })
  await fixture.pass()
  const verifyPairing = (call, wake = fixture.driver.wakes[0]) =>
    call('automation_verify_pairing', { reference: getPairingReference(wake) })
  return { ...fixture, chat, verifyPairing }
}

it('sends no chat content before verification, and does not block the driver meanwhile', async () => {
  const { driver, pass, pairedChat, chat, verifyPairing } = await startPairing()
  expect((await getPairing(await pairedChat())).state).toBe('verified')
  await pass(1800)
  expect(driver.wakes).toMatchObject([
    { address: 'room:a', isPairing: true, prompt: expect.not.stringMatching(/secret/) },
  ])
  expect(await chat.act('wake.status')).toMatchObject({ phase: 'attention', controls: ['retry', 'dismiss'] })
  expect((await verifyPairing(chat.call)).verified).toBe(true)
  await pass()
  expect(driver.wakes[1].prompt).toContain('A secret request')
})

it('rejects verification from another conversation, and stores the error', async () => {
  const { service, chat, verifyPairing } = await startPairing()
  expect((await verifyPairing(service.conversation())).error.code).toBe('foreign_conversation')
  expect(await chat.act('wake.status')).toMatchObject({
    phase: 'attention',
    error: expect.stringContaining('not that of this chat'),
  })
  expect((await getPairing(chat)).state).toBe('unverified')
})

it('keeps the last verified address as earlierAddress until another is verified', async () => {
  const { driver, pass, chat, verifyPairing } = await startPairing()
  await verifyPairing(chat.call)
  for (const address of ['room:b', 'room:c']) await chat.act('pairing.start', { agent: 'bot', address })
  expect(await getPairing(chat)).toMatchObject({ state: 'unverified', address: 'room:c', earlierAddress: 'room:a' })
  await pass()
  await verifyPairing(chat.call, driver.wakes.at(-1))
  expect(await getPairing(chat)).not.toHaveProperty('earlierAddress')
})

it('rejects an expired or replaced reference, and a used one from another conversation', async () => {
  const { service, driver, pass, chat, verifyPairing } = await startPairing()
  await pass(3600)
  expect((await verifyPairing(chat.call)).error.code).toBe('reference_expired')
  await chat.act('wake.retry')
  await pass()
  expect((await verifyPairing(chat.call)).error.code).toBe('invalid_reference')
  expect((await verifyPairing(chat.call, driver.wakes[1])).verified).toBe(true)
  expect((await verifyPairing(service.conversation(), driver.wakes[1])).error.code).toBe('invalid_reference')
})

it('needs pairing again after a handoff', async () => {
  const { service, driver, pass, pairedChat } = await startWithDriver()
  const chat = await pairedChat()
  const { continuationToken } = await chat.act('chat.handoff')
  await service.conversation()('continue_task', { continuationToken })
  await chat.steer('hello')
  await pass(3600)
  expect([driver.wakes, (await getPairing(chat)).state, (await chat.status()).phase]).toEqual([
    [],
    'lapsed',
    'unpaired',
  ])
})

it('starts the conversation of a new chat, and returns its messages on verification', async () => {
  const { service, driver, pass } = await startWithDriver()
  const { chatId } = await service.act('chat.create', { agent: 'bot', model: 'large' })
  const chat = service.chatWith(chatId, service.conversation())
  await chat.steer('hello')
  await pass()
  expect(driver.wakes).toMatchObject([{ model: 'large', address: undefined }])
  const handoffResult = await chat.call('automation_verify_pairing', {
    reference: getPairingReference(driver.wakes[0]),
  })
  expect(handoffResult).toMatchObject({ chatId, messages: [{ text: 'hello' }] })
  expect(await getPairing(chat)).toMatchObject({ state: 'verified', address: 'room:new' })
})

it('rejects an invalid agent, address or model with a specific error', async () => {
  const { service } = await startWithDriver()
  const chat = await service.openChat()
  await expect(service.act('chat.create', { agent: 'nobody' })).rejects.toThrow(
    /No driver offers an agent "nobody".*bot/,
  )
  await expect(chat.act('pairing.start', { agent: 'bot', address: 'x' })).rejects.toThrow('Not a room.')
  await expect(service.act('chat.create', { agent: 'bot', model: '--yolo' })).rejects.toThrow('model: must be a name')
  expect((await service.act('chat.list')).chats).toHaveLength(1)
})
