// An input that succeeds, for each action on sessions, approvals, checks, worktrees, devices and push.
import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { pairDevice } from '../../integration/devices/support.js'
import { createTempDirectory } from '../../support/directories.js'
import { COMMENT, createWorktreeChat, requestApproval } from '../../support/full-state.js'
import { createPng } from '../../support/images.js'
import { writeClaudeSession } from '../../support/session-files.js'

const COVERED_NAMES =
  /^(approval|changes|device|inbox|push|session|subscription|timeline|usage|worktree)\.|^goal\.(enqueue|editQueued|getReport|getCheckDefaults|listReviewers)$|^(chat\.create|goal\.set|wake\.endDeferral)$/

export const listCoveredActions = (actions) => actions.filter(({ name }) => COVERED_NAMES.test(name))

/** `state` is a result of `startWithFullState`. The returned function sets up what an action needs, and returns its input. */
export async function createInputFactory(state) {
  const { service, repository, sessionChat, goalChat, queueChat, limitedChat, subscribedChat } = state
  const remoteDirectory = createTempDirectory()
  repository.git('init', '--quiet', '--bare', remoteDirectory)
  repository.git('remote', 'add', 'origin', remoteDirectory)
  // Its agent never runs, so that nothing else changes its files.
  const gitChat = await createWorktreeChat(service)
  const { chatId } = gitChat
  const image = await createPng()
  const session = { chatId: sessionChat.chatId }
  const { subscription } = state.pushService.createSubscriber()
  const { endpoint } = subscription

  async function changeFiles(files = { 'app.js': `${randomUUID()}\n` }) {
    gitChat.writeFiles(files)
    return { chatId, expectedRevision: (await gitChat.act('changes.list')).revision, path: Object.keys(files)[0] }
  }
  function commitFiles() {
    gitChat.commitFiles({ 'app.js': `${randomUUID()}\n` })
    return changeFiles({})
  }
  async function addComment() {
    const id = randomUUID()
    await gitChat.act('changes.saveComment', { id, ...COMMENT })
    return id
  }
  async function enqueueGoal() {
    const id = randomUUID()
    await queueChat.act('goal.enqueue', { id, markdown: 'Later' })
    return { chatId: queueChat.chatId, id }
  }
  /** Comments wait in the queue, and start no agent. */
  const holdQueue = () => gitChat.act('goal.set', { markdown: 'Paused' })
  const goalFields = { markdown: 'Ship it', checkCommand: 'true', reviewerAgent: 'critic' }

  const factories = {
    'approval.respond': async () => {
      const chat = await service.openChat('On it.')
      return { id: (await requestApproval(service, chat, 'ls')).id, decision: 'deny' }
    },
    'changes.getDiff': () => changeFiles(),
    'changes.getFile': () => changeFiles(),
    'changes.getImage': () => changeFiles({ [`${randomUUID().slice(0, 8)}.png`]: image }),
    'changes.discard': () => changeFiles(),
    'changes.commit': async () => ({ ...(await changeFiles()), message: 'Ship it' }),
    'changes.merge': commitFiles,
    'changes.push': commitFiles,
    'changes.listCommits': () => ({ chatId, target: 'merge' }),
    'changes.saveComment': () => ({ chatId, id: randomUUID(), ...COMMENT }),
    'changes.deleteComment': async () => ({ chatId, id: await addComment() }),
    'changes.sendComments': async () => {
      await holdQueue()
      return { chatId, id: randomUUID(), commentIds: [await addComment()], mode: 'queue' }
    },
    'changes.requestResolution': () => ({ ...session, id: randomUUID() }),
    'chat.create': () => ({ agent: 'scripted', project: 'app', worktree: true, access: 'edit' }),
    'worktree.getOffer': () => ({ project: 'app' }),
    'worktree.deleteWithChat': async () => {
      const chat = await createWorktreeChat(service)
      return { chatId: chat.chatId, expectedRevision: (await chat.act('worktree.get')).worktree.revision }
    },
    'worktree.restore': async () => {
      const chat = await createWorktreeChat(service)
      await chat.act('worktree.get')
      rmSync(chat.directory, { recursive: true })
      return { chatId: chat.chatId }
    },
    'device.pair': async () => ({ code: (await service.act('device.createPairingCode')).code, name: 'Tablet' }),
    'device.rename': () => ({ id: state.phone.id, name: randomUUID() }),
    'device.revoke': async () => ({ id: (await pairDevice(service, 'Tablet')).id }),
    'push.subscribe': () => subscription,
    'push.getSubscription': () => ({ endpoint }),
    'push.unsubscribe': () => service.act('push.subscribe', subscription).then(() => ({ endpoint })),
    'goal.set': () => ({ chatId: queueChat.chatId, ...goalFields }),
    'goal.enqueue': () => ({ chatId: queueChat.chatId, id: randomUUID(), ...goalFields }),
    'goal.editQueued': async () => ({ ...(await enqueueGoal()), expectedRevision: 1, ...goalFields }),
    'goal.getReport': () => ({ chatId: goalChat.chatId, revision: state.completedRevision }),
    'inbox.markSeen': async () => ({ ids: (await service.act('inbox.list')).finished.items.map(({ id }) => id) }),
    'inbox.clear': () => ({ throughId: 1 }),
    'session.refreshAgent': () => ({ agent: 'scripted' }),
    'session.list': () => ({ agent: 'scripted' }),
    'session.adopt': () => ({
      agent: 'scripted',
      sessionId: writeClaudeSession(state.agentHome, repository.directory, ['Fix it', 'Fixed']).sessionId,
    }),
    'session.setAccess': () => ({ ...session, access: 'edit' }),
    'session.getResumeCommand': () => session,
    'session.openTerminal': () => ({ ...session, pid: process.pid }),
    'session.closeTerminal': () => ({ ...session, pid: process.pid }),
    'subscription.createPrompt': async () => ({ chatId: (await service.openChat()).chatId }),
    'subscription.end': () => ({ chatId: subscribedChat.chatId }),
    'timeline.list': () => session,
    'timeline.get': () => ({ ...session, id: 'step' }),
    'timeline.view': () => ({ ...session, fromSeq: 0 }),
    'usage.get': () => session,
    'wake.endDeferral': () => ({ chatId: limitedChat.chatId }),
  }

  return async ({ name, input: { properties } }) => {
    const input = (await factories[name]?.()) ?? { chatId }
    return Object.fromEntries(Object.entries(input).filter(([key]) => key in properties || key in goalFields))
  }
}
