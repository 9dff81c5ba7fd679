// Reserves a chat's conversation for `backchannel resume`, and releases it.
import { existsSync } from 'node:fs'
import { BackchannelError } from '../../../../kernel/index.ts'
import { implement, terminalActions, type OwnerAction } from '../../../contracts/index.ts'
import { formatCliCommand } from '../../../lib/installation.ts'
import { waitAtMost } from '../sessions/launch.ts'
import { closeSession, interruptTurn } from '../sessions/lifetime.ts'
import { hasForeignHolder, isTerminalProcessRunning } from './holders.ts'
import type { TerminalMonitor } from './monitor.ts'
import { findConversation, findHeldConversation, hasServerTurn, markHeld, markReleased } from './state.ts'
import type { ChatConversation, Needs } from './state.ts'
import { createHeldError, type WakeRouter } from './wakes.ts'

/** How long a repeated `session.openTerminal` waits for the running turn. */
const TURN_WAIT_MS = 30_000

const createUnavailableError = (message: string): BackchannelError =>
  new BackchannelError('conflict', 'terminal_unavailable', message)

export function createTerminalActions(
  dependencies: Needs<'ctx' | 'db' | 'chat' | 'delivery' | 'presence' | 'store' | 'sessions' | 'backgroundProcesses'>,
  monitor: TerminalMonitor,
  router: WakeRouter,
): OwnerAction[] {
  const { ctx, db, chat, sessions, backgroundProcesses } = dependencies

  function requireConversation(chatId: string): ChatConversation {
    const conversation = findConversation(dependencies, chat.summary(chatId).id)
    if (!conversation)
      throw createUnavailableError('This chat has no conversation with a coding agent on this computer.')
    const { agent, directory } = conversation
    if (!agent.adapter.terminal) throw createUnavailableError(`${agent.offer.title} cannot be opened in a terminal.`)
    if (!existsSync(directory)) throw createUnavailableError(`The directory ${directory} does not exist.`)
    return conversation
  }

  async function reserveConversation(chatId: string, pid: number): Promise<void> {
    await Promise.all([router.waitForWake(chatId), backgroundProcesses.waitForOrphans()])
    const conversation = requireConversation(chatId)
    const { isShared } = conversation.agent.adapter.terminal!.locks ?? {}
    const isLocked = !isShared && (await hasForeignHolder(ctx.kernel, conversation, sessions.getSession(chatId)))
    await db.write(() => {
      if (isLocked || isTerminalProcessRunning(requireConversation(chatId)))
        throw createHeldError('This conversation is already open in a terminal. Continue there, or quit it first.')
      markHeld(dependencies, chatId, pid)
    })
  }

  /** Resolves with false if the chat's turn is still running after `waitMs`. */
  async function closeLiveSession(chatId: string, shouldInterrupt: boolean, waitMs: number): Promise<boolean> {
    await router.waitForWake(chatId)
    const live = sessions.getSession(chatId)
    if (!live) return true
    if (shouldInterrupt) await interruptTurn(live, 'stop')
    if (live.turn) await waitAtMost(live.turn.ended.promise, waitMs)
    await live.turn?.finished
    // This may be another turn, which a late steer has started.
    if (live.turn?.phase === 'running') return false
    await closeSession(live)
    return true
  }

  return implement(terminalActions, {
    'session.getResumeCommand': ({ chatId }) => ({
      command: formatCliCommand(ctx.kernel, 'resume', requireConversation(chatId).chatId),
    }),

    async 'session.openTerminal'({ chatId, pid, interrupt = false }) {
      const isRepeat = findHeldConversation(dependencies, chatId)?.terminalPid === pid
      if (!isRepeat) await reserveConversation(chatId, pid)
      if (!(await closeLiveSession(chatId, interrupt, isRepeat ? TURN_WAIT_MS : 0))) return {}
      const { agent, id, directory, terminalPid } = requireConversation(chatId)
      // The reservation ends if a turn's outcome changes the conversation.
      if (terminalPid !== pid) return {}
      monitor.watchChat(chatId, agent)
      const { program, terminal, credentialVariables } = agent.adapter
      return {
        launch: {
          program,
          args: terminal!.buildResumeArgs(id),
          directory,
          configPath: agent.configPath,
          credentialVariables,
        },
      }
    },

    'session.closeTerminal': ({ chatId, pid }) =>
      db.write(() => {
        const conversation = findHeldConversation(dependencies, chatId)
        if (conversation?.terminalPid !== pid) return {}
        if (hasServerTurn(ctx, conversation)) markHeld(dependencies, chatId)
        else markReleased(dependencies, chatId)
        return {}
      }),
  })
}
