// The actions of timelines, approvals, usage, the inbox, goal features, devices, push and terminals.
import { createECDH, randomBytes, randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { writeClaudeSession } from '../support/session-files.js'
import { completeGoal, generateMessageText } from './history.js'
import { createWorkloadFactory, withPreparation } from './workload.js'

const createChat = async (service, input) => (await service.act('chat.create', input)).chatId

async function createHistoryWorkloads({ service, ids: [chatId] }) {
  const createWorkload = createWorkloadFactory(service.act)
  const [item] = (await service.act('timeline.list', { chatId })).items
  return [
    createWorkload('timeline.view', { chatId, fromSeq: item.seq - 50 }),
    createWorkload('timeline.list', { chatId }),
    createWorkload('timeline.list', { chatId, seq: item.seq }, 'timeline.list: after one entry'),
    createWorkload('timeline.get', { chatId, id: item.id }),
    createWorkload('timeline.listActivity'),
    createWorkload('usage.get', { chatId }, 'usage.get: one chat'),
    createWorkload('usage.get', {}, 'usage.get: all chats'),
    createWorkload('usage.getStatistics', { days: 30 }, 'usage.getStatistics: 30 days'),
    createWorkload('usage.getStatistics', {}, 'usage.getStatistics: all time'),
    createWorkload('usage.listLimits'),
    createWorkload('usage.listActiveLimits'),
  ]
}

async function createInboxWorkloads({ service }) {
  const createWorkload = createWorkloadFactory(service.act)
  const { chatId } = await service.call('inbox', 'chat_open')
  async function requestApproval() {
    await service.act('bench.requestApproval', { chatId })
    for (;;) {
      const [approval] = (await service.act('approval.list', { chatId })).approvals
      if (approval) return { id: approval.id, decision: 'allow' }
    }
  }
  async function addCompletion() {
    await completeGoal(service, 'inbox')
    return (await service.act('inbox.list')).finished.items[0].id
  }
  return [
    createWorkload('approval.list'),
    createWorkload('approval.respond', requestApproval),
    createWorkload('inbox.list'),
    createWorkload('inbox.getCounts'),
    createWorkload('inbox.markSeen', async () => ({ ids: [await addCompletion()] })),
    // A later id would empty the inbox before its screen is timed.
    createWorkload('inbox.clear', { throughId: 1 }),
  ]
}

async function createGoalWorkloads({ service, ids }) {
  const createWorkload = createWorkloadFactory(service.act)
  const [chatId] = ids
  const queueChatId = await createChat(service)
  await service.act('chat.stop', { chatId: queueChatId })
  const buildGoal = () => ({ chatId: queueChatId, id: randomUUID(), markdown: generateMessageText() })
  const queuedGoal = buildGoal()
  await service.act('goal.enqueue', queuedGoal)
  const { chatId: sleepingChatId } = await service.call('sleeping', 'chat_open')
  const setGoal = async () => {
    await service.act('goal.set', { chatId: sleepingChatId, markdown: generateMessageText() })
    await service.act('goal.run', { chatId: sleepingChatId })
    await service.call('sleeping', 'goal_read')
  }
  const limitedChat = { chatId: await createChat(service, { agent: 'limited' }) }
  async function deferWake() {
    await service.act('bench.recordLimit', { ...limitedChat, agent: 'limited' })
    await service.act('chat.send', { ...limitedChat, id: randomUUID(), text: 'Go on.', mode: 'steer' })
    await service.act('wake.retry', limitedChat).catch(() => {})
    while ((await service.act('wake.status', limitedChat)).phase !== 'deferred') await sleep(1)
  }
  return [
    createWorkload('goal.getReport', { chatId, revision: 3 }),
    createWorkload('goal.getCheckDefaults', { chatId }),
    createWorkload('goal.listReviewers'),
    createWorkload('goal.editQueued', async () => ({
      ...queuedGoal,
      markdown: generateMessageText(),
      expectedRevision: (await service.act('queue.get', { chatId: queueChatId, id: queuedGoal.id })).revision,
    })),
    createWorkload('goal.enqueue', buildGoal),
    createWorkloadFactory((name, args) => service.call('sleeping', name, args))(
      'goal_sleep',
      withPreparation(setGoal, { durationSeconds: 3600, reason: 'Waiting for CI' }),
    ),
    createWorkload('wake.endDeferral', withPreparation(deferWake, limitedChat)),
    createWorkload('subscription.createPrompt', { chatId }),
    createWorkload('subscription.end', { chatId }),
  ]
}

async function createDeviceWorkloads({ service, pushOrigin }) {
  const createWorkload = createWorkloadFactory(service.act)
  const buildPairingInput = async () => ({ code: (await service.act('device.createPairingCode')).code, name: 'Phone' })
  const pairDevice = async () => ({ id: (await service.act('device.pair', await buildPairingInput())).deviceId })
  const device = await pairDevice()
  async function revokeOtherDevices() {
    for (const { id } of (await service.act('device.list')).devices)
      if (id !== device.id) await service.act('device.revoke', { id })
  }
  const endpoint = `${pushOrigin}/push`
  const keys = {
    p256dh: createECDH('prime256v1').generateKeys('base64url'),
    auth: randomBytes(16).toString('base64url'),
  }
  return [
    createWorkload('device.createPairingCode'),
    createWorkload('device.pair', withPreparation(revokeOtherDevices, buildPairingInput)),
    createWorkload('device.revoke', pairDevice),
    createWorkload('device.list'),
    createWorkload('device.rename', () => ({ ...device, name: randomUUID() })),
    createWorkload('push.getPublicKey'),
    createWorkload('push.subscribe', { endpoint, keys }),
    createWorkload('push.getSubscription', { endpoint }),
    createWorkload(
      'push.unsubscribe',
      withPreparation(() => service.act('push.subscribe', { endpoint, keys }), { endpoint }),
    ),
  ]
}

/** Creates a chat that continues a session of Claude Code, whose program is mocked. */
export async function adoptSession({ service, homeDirectory }) {
  return (await service.act('session.adopt', writeSession(homeDirectory))).chatId
}

function writeSession(homeDirectory) {
  const { sessionId } = writeClaudeSession(join(homeDirectory, '.claude'), homeDirectory, ['Fix the build', 'Fixed.'])
  return { agent: 'claude', sessionId }
}

function createSessionWorkloads({ service, homeDirectory, adoptedId: chatId }) {
  const createWorkload = createWorkloadFactory(service.act)
  const terminal = { chatId, pid: process.pid }
  return [
    createWorkload('session.list', { agent: 'claude' }),
    createWorkload('session.getResumeCommand', { chatId }),
    createWorkload('session.setAccess', { chatId, access: 'edit' }),
    createWorkload(
      'session.openTerminal',
      withPreparation(() => service.act('session.closeTerminal', terminal), terminal),
    ),
    createWorkload(
      'session.closeTerminal',
      withPreparation(() => service.act('session.openTerminal', terminal), terminal),
    ),
    createWorkload('session.adopt', () => writeSession(homeDirectory)),
    createWorkload('service.getPendingShutdown'),
    createWorkload('service.cancelShutdown'),
  ]
}

export async function createFeatureWorkloads(installation) {
  const factories = [
    createHistoryWorkloads,
    createInboxWorkloads,
    createGoalWorkloads,
    createDeviceWorkloads,
    createSessionWorkloads,
  ]
  return (await Array.fromAsync(factories, (createWorkloads) => createWorkloads(installation))).flat()
}
