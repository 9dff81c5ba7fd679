import { getErrorMessage } from '../../../kernel/index.ts'
import {
  ChatDetails,
  ManagedHolds,
  SummaryContributors,
  type ChatSummary,
  type KnownDetails,
  type Project,
  type SummaryContributor,
} from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { decodeQuestions } from './questions.ts'
import { toPublicActivity } from './rules/activity.ts'
import { getDefaultSendMode, isStopHold } from './rules/holds.ts'
import { listOpenSeqs } from './rules/questions.ts'
import { getChatStatus } from './rules/status.ts'
import type { ChatOverview } from './store/chats.ts'

/** Returns the defined results of `call` for each `SummaryContributor`. One that throws is logged and omitted. */
function callContributors<T>(
  ctx: ChatDependencies['ctx'],
  call: (contributor: SummaryContributor) => T | undefined,
): T[] {
  const results: T[] = []
  for (const contributor of ctx.all(SummaryContributors)) {
    try {
      const result = call(contributor)
      if (result) results.push(result)
    } catch (err) {
      ctx.log.error({ err, contributor: contributor.name }, 'a summary contributor failed')
    }
  }
  return results
}

export function buildSummary(
  { ctx, store, presence, waits }: Pick<ChatDependencies, 'ctx' | 'store' | 'presence' | 'waits'>,
  chat: ChatOverview,
): ChatSummary {
  const holds = store.chats
    .parseHolds(chat)
    .map((hold) => (ctx.all(ManagedHolds).includes(hold.name) ? hold : { ...hold, isOrphaned: true }))
  const state = {
    activity: toPublicActivity(chat.activity),
    ...presence.get(chat),
    listening: waits.has(chat.id),
    stopped: holds.some(isStopHold),
    holds,
    questionSeq: chat.questionSeq ?? undefined,
  }
  const contributions = callContributors(ctx, (contributor) => contributor.getContribution(chat.id))
  const status = getChatStatus({
    ...state,
    contributions,
    isAgentInTurn: !!chat.isAgentInTurn || presence.hasCallInFlight(chat.id),
  })
  const awaitsUnmarkedReply = state.activity === 'waiting' && !state.stopped
  const summary: ChatSummary = {
    id: chat.id,
    title: chat.ownerTitle ?? chat.agentTitle ?? chat.derivedTitle ?? 'New chat',
    preview: chat.preview,
    agent: chat.agent ?? undefined,
    status,
    ...state,
    stopCount: chat.stopCount,
    needsOwner: status === 'needs_owner',
    pinned: chat.listState === 'pinned',
    archived: chat.listState === 'archived',
    project: chat.project ?? undefined,
    calls: chat.calls,
    unread: chat.lastIncomingSeq > chat.ownerReadSeq,
    queued: chat.queuedCount,
    defaultMode: getDefaultSendMode(holds, chat.questionSeq, ctx.config.defaultMessageMode),
    openQuestionSeqs: listOpenSeqs(decodeQuestions(chat)),
    replyToSeq: chat.questionSeq ?? (awaitsUnmarkedReply ? chat.lastSeq : undefined),
    generation: chat.generation,
    lastSeq: chat.lastSeq,
    updatedAt: chat.updatedAt,
  }
  return contributions.reduce((merged, { fields }) => ({ ...fields, ...merged }), summary)
}

/** Returns the ids of the chats that are unread or need the owner, without building a summary of every chat. */
export function listAttentionChatIds(
  dependencies: Pick<ChatDependencies, 'ctx' | 'store' | 'presence' | 'waits'>,
): string[] {
  const { ctx, store } = dependencies
  const chatIds = new Set(store.chats.listUnreadIds())
  const contributedIds = callContributors(ctx, (contributor) => contributor.listChatsNeedingOwner?.()).flat()
  for (const id of [...store.chats.listNeedsOwnerCandidates(), ...contributedIds.filter(store.chats.has)]) {
    const summary = chatIds.has(id) ? undefined : buildSummary(dependencies, store.chats.getOverview(id))
    if (summary?.needsOwner && !summary.archived) chatIds.add(id)
  }
  return [...chatIds]
}

/** Collects the `ChatDetails` of a chat. A contributor that throws is omitted and listed under `errors`. */
export function collectDetails({ ctx }: Pick<ChatDependencies, 'ctx'>, chatId: string): Partial<KnownDetails> {
  const details: Record<string, unknown> = {}
  const errors: KnownDetails['errors'] = []
  for (const contributor of ctx.all(ChatDetails)) {
    try {
      const value = contributor.of(chatId)
      if (value instanceof Promise) {
        value.catch(() => {})
        throw new Error('of(chatId) must be synchronous')
      }
      // A cycle or a BigInt would otherwise fail the whole response.
      JSON.stringify(value)
      details[contributor.name] = value
    } catch (err) {
      ctx.log.error({ err, chatId, detail: contributor.name }, 'a ChatDetails contributor failed')
      errors.push({ name: contributor.name, message: getErrorMessage(err) })
    }
  }
  return errors.length > 0 ? { ...details, errors } : details
}

export function getChatProject(
  { store, projects }: Pick<ChatDependencies, 'projects' | 'store'>,
  chatId: string,
): Project | undefined {
  const { project: projectName, directory } = store.chats.get(chatId)
  const project = projectName
    ? projects?.listProjects().find(({ name }) => name.toLowerCase() === projectName.toLowerCase())
    : undefined
  return project && directory ? { ...project, directory } : project
}

/** Returns the tool result fields for the chat's project or, if it has none, the names of the shared projects. */
export function getProjectFields(
  { store, projects }: Pick<ChatDependencies, 'projects' | 'store'>,
  chatId: string,
): { project?: Project; projects?: string[] } {
  const project = getChatProject({ store, projects }, chatId)
  const sharedNames = projects?.listProjects({ isSharedOnly: true }).map(({ name }) => name) ?? []
  return project || sharedNames.length === 0 ? { project } : { projects: sharedNames }
}
