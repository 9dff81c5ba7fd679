// A service with some of every kind of state: for the fuzz, trust and backup tests, and for the data fixtures.
import { expect, vi } from 'vitest'
import { definePlugin } from '../../kernel/index.ts'
import { history } from '../../plugins/agents/claude-code/history.ts'
import { terminal } from '../../plugins/agents/claude-code/locks.ts'
import { Approvals, SessionAdapters } from '../../plugins/contracts/index.ts'
import { pairDevice } from '../integration/devices/support.js'
import { createTempDirectory } from './directories.js'
import { startSubscriber } from './event-subscriber.js'
import { createGitRepository, GIT_ENVIRONMENT, openWorkingTree } from './git.js'
import { addGoalHelpers } from './goals.js'
import { startPushService } from './push-service.js'
import { startService } from './service.js'
import { createSessionPlugin, openSessionChat } from './sessions.js'

const DAY_MS = 86_400_000
export const COMMENT = { path: 'app.js', side: 'new', startLine: 1, endLine: 1, quote: 'ship()', text: 'Why?' }

/** The agent `critic` approves every goal. */
export const reviewerPlugin = definePlugin({
  name: 'critic',
  setup(ctx) {
    async function* emitEvents() {
      yield { type: 'turn_end', status: 'completed', reply: 'Looks right.\nVERDICT: APPROVED' }
    }
    const open = async () => ({ events: emitEvents(), sendPrompt: async () => {} })
    const members = { program: 'node', isConfigured: true, accessLevels: [], supportsReadOnly: true, open }
    ctx.add(SessionAdapters, { name: 'critic', title: 'Critic', ...members })
  },
})

export const createAgentPlugins = () => [
  createSessionPlugin({}, { history, terminal }),
  { ...createSessionPlugin({}, { name: 'limited', title: 'Limited' }), name: 'limited-session' },
  reviewerPlugin,
]

/** A repository that ignores the files that session-agent.js writes. */
export function createAgentRepository() {
  for (const [name, value] of Object.entries(GIT_ENVIRONMENT)) vi.stubEnv(name, value)
  return createGitRepository({ 'app.js': '', '.gitignore': '*.jsonl\nsession-id\n*-*-*-*-*\n' })
}

/** A chat with the agent `scripted` in a new worktree of the project `app`. */
export async function createWorktreeChat(service) {
  const { chatId } = await service.act('chat.create', { agent: 'scripted', project: 'app', worktree: true })
  const { directory } = await service.act('changes.list', { chatId })
  return { ...openWorkingTree(directory), ...openSessionChat(service, chatId, directory) }
}

export async function waitForApproval(chat) {
  const findApproval = async () => (await chat.act('approval.list')).approvals.find(({ isDeferred }) => !isDeferred)
  await expect.poll(findApproval).toBeDefined()
  return findApproval()
}

/** Requests an approval as a session does, and resolves once it is pending. `response` is the decision. */
export async function requestApproval(service, chat, command) {
  const request = { title: 'Run a command', command, decisions: ['allow', 'allow_for_chat', 'deny'] }
  const approvals = await service.kernel.use(Approvals)
  const response = approvals.requestApproval(chat.chatId, request, new AbortController().signal)
  return { response, id: (await waitForApproval(chat)).id }
}

/** An idle chat with a timeline, usage, a decided approval with a grant, a changed file and a comment. */
async function addSessionState(service) {
  const chat = await createWorktreeChat(service)
  const request = { title: 'Use the network', decisions: ['allow_for_chat', 'deny'] }
  const events = [
    { type: 'usage', usage: { inputTokens: 70, outputTokens: 20, costUsd: 0.5 } },
    { type: 'limits', limits: [{ window: '7 days', usedPercent: 40, resetsAt: service.clock.now() + DAY_MS }] },
    { type: 'item', item: { id: 'step', kind: 'command', title: 'ls', output: 'app.js', status: 'completed' } },
    { type: 'approval', requestId: 'network', request, grants: ['network'] },
  ]
  await chat.steer([...events.map((event) => `emit ${JSON.stringify(event)}`), 'wait go.jsonl', 'say Done'].join('\n'))
  const { id: decidedApprovalId } = await waitForApproval(chat)
  await service.act('approval.respond', { id: decidedApprovalId, decision: 'allow_for_chat' })
  chat.writeFiles({ 'app.js': 'ship()\n', 'go.jsonl': '' })
  await chat.waitForLastText('Done')
  await chat.act('changes.saveComment', { id: 'comment', ...COMMENT })
  return { sessionChat: chat, decidedApprovalId }
}

/** A chat whose goal passed its check and its review, with a deferred approval, and a chat with a queued goal. */
async function addGoalState(service) {
  const goalChat = addGoalHelpers(await service.openChat('On it.'))
  await goalChat.act('chat.setProject', { project: 'app' })
  await goalChat.startGoal({ checkCommand: 'echo passed', reviewerAgent: 'critic' })
  const { response, id: deferredApprovalId } = await requestApproval(service, goalChat, 'npm publish')
  await service.clock.pass(60_000)
  await response
  const { status, revision: completedRevision } = await goalChat.claimCompletion()
  expect(status).toBe('completed')

  const queueChat = addGoalHelpers(await service.openChat('On it.'))
  await queueChat.act('goal.set', { markdown: 'First goal' })
  await queueChat.act('goal.enqueue', { id: 'goal', markdown: 'Second goal', checkCommand: 'true' })
  return { goalChat, queueChat, deferredApprovalId, completedRevision }
}

async function addUsageLimit(service) {
  const { chatId } = await service.act('chat.create', { agent: 'limited', project: 'app' })
  const limitedChat = service.chatWith(chatId)
  const failure = { cause: 'usage_limit', message: 'Limit reached.', resetsAt: service.clock.now() + DAY_MS }
  await limitedChat.steer(`fail ${JSON.stringify(failure)}`)
  await expect.poll(() => service.act('usage.listActiveLimits')).toMatchObject({ limits: [{ agent: 'limited' }] })
  return { limitedChat }
}

/** `start` is `startService`, or a function with its signature. */
export async function startWithFullState(start = startService) {
  const repository = createAgentRepository()
  const agentHome = createTempDirectory()
  const subscriber = await startSubscriber(({ config }) =>
    start({
      plugins: createAgentPlugins(),
      config: {
        ...config,
        projects: { app: repository.directory },
        commandAgents: { scripted: { env: { CLAUDE_CONFIG_DIR: agentHome } } },
        goals: { approvalTimeoutMinutes: 1 },
      },
    }),
  )
  const { service } = subscriber
  const chats = {
    ...(await addSessionState(service)),
    ...(await addGoalState(service)),
    ...(await addUsageLimit(service)),
    subscribedChat: (await subscriber.openSubscribedChat()).chat,
  }
  // Saves buffered usage and timeline items, and sends the alerts before there is a push subscription.
  await service.clock.pass(60_000)

  const pushService = await startPushService()
  const phone = await pairDevice(service, 'Phone')
  const [browserPush, phonePush] = [pushService.createSubscriber(), pushService.createSubscriber()]
  await service.act('push.getPublicKey')
  await service.act('push.subscribe', browserPush.subscription)
  await phone.act('push.subscribe', phonePush.subscription)
  return { service, repository, agentHome, subscriber, pushService, phone, browserPush, phonePush, ...chats }
}

/** Resolves with `[name, input, output]` for each action that reads the stored state of `startWithFullState`. */
export async function readFullState(state) {
  const { service, sessionChat, goalChat, queueChat, limitedChat, completedRevision, browserPush } = state
  const calls = [
    ...['usage.getStatistics', 'usage.listLimits', 'usage.listActiveLimits', 'push.getPublicKey'].map((n) => [n, {}]),
    ['push.getSubscription', { endpoint: browserPush.subscription.endpoint }],
    ...['timeline.list', 'usage.get', 'changes.listComments'].map((name) => [name, { chatId: sessionChat.chatId }]),
    ...['goal.get', 'goal.history', 'goal.getCheckDefaults'].map((name) => [name, { chatId: goalChat.chatId }]),
    ['goal.getReport', { chatId: goalChat.chatId, revision: completedRevision }],
    ['queue.list', { chatId: queueChat.chatId }],
    ...[sessionChat, goalChat, limitedChat].map(({ chatId }) => ['chat.messages', { chatId }]),
  ]
  const results = await Promise.all(calls.map(async (call) => [...call, await service.act(...call)]))
  // It orders the timeline's events within one run of the service.
  delete results.find(([name]) => name === 'timeline.list')[2].revision
  return results
}
