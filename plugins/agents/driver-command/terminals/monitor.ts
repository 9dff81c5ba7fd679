// Notices a terminal that opens or closes a conversation without reporting it.
import { watch, type FSWatcher } from 'node:fs'
import { DeferralsChanged } from '../../../contracts/index.ts'
import type { SessionAgent } from '../sessions/catalog.ts'
import { shutDownSession } from '../sessions/lifetime.ts'
import { canDetectRelease, getAgentEnvironment, hasForeignHolder, isTerminalProcessRunning } from './holders.ts'
import { findConversation, findTerminalDriver, markHeld, markReleased } from './state.ts'
import type { ChatConversation, Needs } from './state.ts'

/** These wait on other processes, so they use real time and not the clock service. */
const RECHECK_INTERVAL_MS = 1000
const WATCH_DEBOUNCE_MS = 100

export interface TerminalMonitor {
  /** Updates the chat's row to whether a terminal holds its conversation. */
  checkChat(chatId: string): Promise<void>
  /** Checks the chat whenever its agent's lock directory changes, while it has a live process or a terminal. */
  watchChat(chatId: string, agent: SessionAgent): void
  /** Checks a chat whose wake is deferred. A killed process changes no file, and only its parent is notified. */
  scheduleRecheck(chatId: string): void
}

export function createTerminalMonitor(
  dependencies: Needs<'ctx' | 'db' | 'chat' | 'delivery' | 'presence' | 'store' | 'sessions'>,
): TerminalMonitor {
  const { ctx, db, store, sessions } = dependencies
  const watchersByDirectory = new Map<string, FSWatcher>()
  const watchedChatIds = new Set<string>()
  const recheckingChatIds = new Set<string>()
  let debounceTimer: NodeJS.Timeout | undefined
  ctx.signal.addEventListener('abort', () => watchersByDirectory.forEach((watcher) => watcher.close()))

  async function isHeld(conversation: ChatConversation): Promise<boolean> {
    if (conversation.state === 'inTerminal') {
      if (!canDetectRelease(conversation) || isTerminalProcessRunning(conversation)) return true
      if (conversation.terminalPid === null && findTerminalDriver(ctx, conversation)) return true
    }
    return hasForeignHolder(ctx.kernel, conversation, sessions.getSession(conversation.chatId))
  }

  async function checkChat(chatId: string): Promise<void> {
    const conversation = findConversation(dependencies, chatId)
    if (!conversation) return
    const live = sessions.getSession(chatId)
    const isHeldNow = await isHeld(conversation)
    if (ctx.signal.aborted || isHeldNow === (conversation.state === 'inTerminal')) return
    db.transaction(() => {
      const row = store.get(chatId)
      const isUnchanged = (['id', 'state', 'terminalPid'] as const).every((key) => row?.[key] === conversation[key])
      if (!isUnchanged) return
      if (!isHeldNow) return markReleased(dependencies, chatId)
      // The holder may be a live process that has started meanwhile.
      if (sessions.isStarting(chatId) || (sessions.getSession(chatId) ?? live) !== live) return
      markHeld(dependencies, chatId)
      watchChat(chatId, conversation.agent)
      if (live) db.afterCommit(() => void shutDownSession(live))
    })
  }

  async function checkInBackground(chatId: string): Promise<void> {
    if (!ctx.signal.aborted)
      await checkChat(chatId).catch((err: unknown) => ctx.log.warn({ err, chatId }, 'the terminal check failed'))
  }

  function checkWatchedChats(): void {
    debounceTimer = undefined
    if (ctx.signal.aborted) return
    for (const chatId of watchedChatIds) {
      if (sessions.getSession(chatId) || store.get(chatId)?.state === 'inTerminal') void checkInBackground(chatId)
      else watchedChatIds.delete(chatId)
    }
  }

  function watchChat(chatId: string, agent: SessionAgent): void {
    const directory = agent.adapter.terminal?.locks?.getDirectory(getAgentEnvironment(ctx.kernel, agent))
    if (!directory || ctx.signal.aborted) return
    watchedChatIds.add(chatId)
    if (watchersByDirectory.has(directory)) return
    try {
      const watcher = watch(directory, { persistent: false }, () => {
        debounceTimer ??= setTimeout(checkWatchedChats, WATCH_DEBOUNCE_MS).unref()
      })
      watchersByDirectory.set(
        directory,
        watcher.on('error', () => watchersByDirectory.delete(directory)),
      )
    } catch (err) {
      ctx.log.debug({ err, directory }, 'the lock directory cannot be watched yet')
    }
  }

  async function recheckChat(chatId: string): Promise<void> {
    await checkInBackground(chatId)
    setTimeout(() => {
      recheckingChatIds.delete(chatId)
      // The evaluation schedules the next check only if a wake is still deferred.
      if (!ctx.signal.aborted && store.get(chatId)?.state === 'inTerminal') ctx.call(DeferralsChanged, { chatId })
    }, RECHECK_INTERVAL_MS).unref()
  }

  return {
    checkChat,
    watchChat,
    scheduleRecheck(chatId) {
      if (recheckingChatIds.has(chatId)) return
      recheckingChatIds.add(chatId)
      setImmediate(() => void recheckChat(chatId))
    },
  }
}
