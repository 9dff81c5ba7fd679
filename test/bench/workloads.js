// The tools and actions of the core. feature-workloads.js and git-workloads.js have the others.
import { randomUUID } from 'node:crypto'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import sharp from 'sharp'
import { COMMON_WORD, generateMessageText, RARE_WORD } from './history.js'
import { createWorkloadFactory, withPreparation } from './workload.js'

export const CONFIG = {
  commandAgents: { missing: { start: ['no-such-program'] }, limited: { start: ['no-such-program'] } },
  plugins: {
    'bench-driver': join(import.meta.dirname, 'driver.js'),
    'bench-agent-reports': join(import.meta.dirname, 'agent-reports.js'),
  },
}

/** The actions without a workload, and why. */
export const NOT_TIMED = {
  'takes as long as another program': [
    'notifications.test',
    'bridge.restart',
    'tunnel.restart',
    'session.refreshAgent',
    'device.getRemoteAccess',
  ],
  'timed as commands': ['service.restart', 'service.stop'],
  'the same file edit as settings.set': ['settings.addItems', 'settings.removeItem'],
  'timed by browser.js': ['browser.'],
  'timed by import.js': ['import.'],
}

export const PICTURE = await sharp({ create: { width: 640, height: 400, channels: 3, background: 'teal' } })
  .png()
  .toBuffer()

export async function createWorkloads(service, ids) {
  const [chatId, , oldId] = ids
  const act = (name, input) => service.act(name, { chatId, ...input })
  const call = (name, args) => service.call('c0', name, args)
  const createRequestId = () => ({ requestId: randomUUID() })
  const sendMessage = async (mode, extraInput) =>
    (await act('chat.send', { id: randomUUID(), text: generateMessageText(), mode, ...extraInput })).id
  const buildGoalInput = async () => ({ ...createRequestId(), expectedRevision: (await act('goal.get')).revision })
  const setGoal = () => act('goal.set', { markdown: generateMessageText() })
  const createChat = async (input) => (await service.act('chat.create', input)).chatId

  const attachmentId = (await service.upload(chatId, 'picture.png', [PICTURE])).id
  await sendMessage('steer', { attachmentIds: [attachmentId] })
  const key = (await service.rpc('tools/call', { name: 'chat_open', _meta: { 'openai/session': 'c0' } }))._meta
    .widgetKey
  const heldChat = { chatId: ids[3] }
  await act('goal.set', { ...heldChat, markdown: 'Hold the queue' })
  const queuedId = await sendMessage('queue', heldChat)
  const pairedChat = { chatId: await createChat({ agent: 'missing' }) }
  const failWake = async () => {
    await sendMessage('steer', pairedChat)
    await act('wake.retry', pairedChat).catch(() => {})
    while ((await act('wake.status', pairedChat)).phase !== 'attention') await sleep(1)
  }

  const [createToolWorkload, createChatWorkload, createActionWorkload] = [
    createWorkloadFactory(call),
    createWorkloadFactory(act),
    createWorkloadFactory(service.act),
  ]
  const prepareSteer = async () => {
    await sendMessage('steer')
    return { seen: (await act('chat.view')).chat.lastSeq - 1 }
  }
  const prepareQueuedMessage = async () => ({ ...heldChat, id: await sendMessage('queue', heldChat) })
  const createSearchWorkload = (label, input) => createActionWorkload('search.query', input, `search.query: ${label}`)
  const buildProjectInput = () => ({ name: randomUUID(), directory: tmpdir() })

  const calls = [
    createToolWorkload('chat_open'),
    createToolWorkload('chat_write', () => ({ message: generateMessageText(), ...createRequestId() })),
    createToolWorkload('chat_read', prepareSteer),
    createToolWorkload('chat_await', prepareSteer),
    createToolWorkload('turn_completed', prepareSteer),
    createToolWorkload('goal_set', async () => ({ ...(await buildGoalInput()), markdown: generateMessageText() })),
    createToolWorkload('goal_read'),
    createToolWorkload(
      'goal_resume',
      withPreparation(() => act('goal.pause'), buildGoalInput),
    ),
    createToolWorkload(
      'goal_finish',
      withPreparation(
        () => act('goal.run'),
        async () => ({ expectedRevision: (await buildGoalInput()).expectedRevision, status: 'completed' }),
      ),
    ),
    createToolWorkload('rollout_update', () => ({
      ...createRequestId(),
      status: 'On',
      progress: generateMessageText(),
      nextSteps: 'More',
    })),
    createToolWorkload('rollout_read'),
    createToolWorkload('chat_list_attachments'),
    createToolWorkload('chat_search_attachments', { query: 'picture' }),
    createToolWorkload('chat_get_attachment', { attachmentId }),
    createToolWorkload('widget_call', { key, action: 'chat.view', input: {} }),
    createWorkloadFactory((name, args) => service.call(randomUUID(), name, args))('continue_task', async () => ({
      continuationToken: (await act('chat.handoff', { chatId: oldId })).continuationToken,
    })),
    createWorkloadFactory((name, args) => service.call(randomUUID(), name, args))(
      'automation_verify_pairing',
      async () => {
        await service.act('pairing.start', { chatId: await createChat(), agent: 'bench', address: randomUUID() })
        for (;;) {
          const { reference } = await service.act('bench.takeReference')
          if (reference) return { reference }
        }
      },
    ),

    createActionWorkload('chat.list', { limit: 10 }, 'chat.list: the first 10'),
    createActionWorkload(
      'chat.list',
      { sectionLimits: { pinned: 3, recent: 10, archived: 3 } },
      'chat.list: by section',
    ),
    createChatWorkload('notifications.reportView', { pageId: 'bench', isVisible: true }),
    createChatWorkload('chat.cancelSend', () => ({ id: randomUUID() })),
    createActionWorkload('drafts.getKey'),
    createChatWorkload('chat.liftHold', { name: 'unknown' }),
    ...['chat.view', 'chat.messages', 'workspace.get', 'goal.get', 'goal.history', 'rollout.list'].map((name) =>
      createChatWorkload(name),
    ),
    createChatWorkload('chat.send', () => ({
      chatId: ids[1],
      id: randomUUID(),
      text: generateMessageText(),
      mode: 'steer',
    })),
    createChatWorkload('chat.markRead', { seq: 5 }),
    createChatWorkload('chat.rename', () => ({ title: randomUUID() })),
    createChatWorkload(
      'chat.pin',
      withPreparation(() => act('chat.pin', { pinned: true }), { pinned: false }),
    ),
    createChatWorkload(
      'chat.archive',
      withPreparation(() => act('chat.archive', { archived: true }), { archived: false }),
    ),
    createChatWorkload('chat.setProject'),
    createChatWorkload(
      'chat.stop',
      withPreparation(() => act('chat.resume')),
    ),
    createChatWorkload(
      'chat.resume',
      withPreparation(() => act('chat.stop')),
    ),
    createChatWorkload('chat.handoff'),
    createChatWorkload('goal.set', () => ({ markdown: generateMessageText() })),
    createChatWorkload(
      'goal.run',
      withPreparation(() => act('goal.pause')),
    ),
    createChatWorkload(
      'goal.pause',
      withPreparation(() => act('goal.run')),
    ),
    createChatWorkload('goal.clear', withPreparation(setGoal)),
    createChatWorkload(
      'goal.restore',
      withPreparation(() => setGoal().then(() => act('goal.clear'))),
    ),
    createChatWorkload('queue.list', heldChat),
    createChatWorkload('queue.get', { ...heldChat, id: queuedId }),
    createChatWorkload('queue.remove', prepareQueuedMessage),
    createChatWorkload('queue.restore', async () => {
      const message = await prepareQueuedMessage()
      await act('queue.remove', message)
      return message
    }),
    createChatWorkload('queue.steer', prepareQueuedMessage),
    createChatWorkload('queue.edit', async () => ({
      ...heldChat,
      id: queuedId,
      text: generateMessageText(),
      expectedRevision: (await act('queue.get', { ...heldChat, id: queuedId })).revision,
    })),
    createChatWorkload('queue.move', { ...heldChat, id: queuedId }),
    createChatWorkload('attachment.thumbnail', { id: attachmentId }),
    createChatWorkload('attachment.remove', async () => ({ id: (await service.upload(chatId, 'a.txt', ['text'])).id })),
    createChatWorkload('wake.pause', withPreparation(failWake, pairedChat)),
    createChatWorkload('wake.retry', withPreparation(failWake, pairedChat)),
    createChatWorkload('wake.dismiss', withPreparation(failWake, pairedChat)),
    ...['wake.status', 'wake.history', 'pairing.update'].map((name) => createChatWorkload(name, pairedChat)),
    createChatWorkload(
      'pairing.remove',
      withPreparation(() => act('pairing.start', { ...pairedChat, agent: 'missing' }), pairedChat),
    ),
    createChatWorkload('pairing.start', { ...pairedChat, agent: 'missing' }),
    createSearchWorkload('a rare word', { text: RARE_WORD }),
    createSearchWorkload('a common word', { text: COMMON_WORD }),
    createSearchWorkload('the start of many words', { text: 'con' }),
    createSearchWorkload('two Chinese characters', { text: '连接' }),
    createSearchWorkload('in one old chat', { text: COMMON_WORD, chatId: oldId }),
    createActionWorkload('statistics.get', { days: 30 }, 'statistics.get: 30 days'),
    createActionWorkload('statistics.get', {}, 'statistics.get: all time'),
    ...['service.status', 'settings.get', 'project.list', 'agent.list', 'agent.connection', 'connection.list'].map(
      (name) => createActionWorkload(name),
    ),
    ...['notifications.status', 'bridge.status', 'tunnel.status', 'ui.modules'].map((name) =>
      createActionWorkload(name),
    ),
    createActionWorkload('events.poll', { after: 0 }),
    createActionWorkload('settings.set', () => ({
      key: 'goals.turnBudget',
      value: 500 + Math.floor(Math.random() * 500),
    })),
    createActionWorkload('project.remove', async () => ({
      name: (await service.act('project.add', buildProjectInput())).projects[0].name,
    })),
    createActionWorkload('project.add', buildProjectInput),
    createActionWorkload('project.listDirectories', { directory: import.meta.dirname }),
    createActionWorkload('project.share', async () => ({
      name: (await service.act('project.list')).projects[0].name,
      shared: true,
    })),
    createActionWorkload('connection.addFolder', { folder: import.meta.dirname }),
    createActionWorkload('browser.status'),
    createChatWorkload('chat.delete', async () => ({ chatId: await createChat() })),
    createActionWorkload('chat.create'),
    ...['token.rotate', 'agent.rotateToken'].map((name) =>
      createWorkloadFactory(() => service.act(name).then(service.rereadTokens))(name),
    ),
  ]
  return { calls, pairedId: pairedChat.chatId }
}
