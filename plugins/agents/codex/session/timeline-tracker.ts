// Reports the items of a thread and of its subagents, and keeps those that are still running.
import { randomUUID } from 'node:crypto'
import type { AgentEvent, TimelineUpdate } from '../../../contracts/index.ts'
import { getTurnStatus } from './failures.ts'
import { convertItem, findStartedSubagent, formatPlan } from './items.ts'
import type { FileChange, Notification, ThreadItem } from './protocol.ts'

export interface TimelineTracker {
  handleNotification(notification: Notification): void
  /** The timeline's id for a Codex item. */
  getItemId(codexItemId: string): string
  getFileChange(codexItemId: string): RunningFileChange | undefined
  hasRunningCommands(): boolean
  /** Marks the commands and file changes of the current turn as interrupted, and returns the commands. */
  interruptCommands(): RunningCommand[]
}

interface RunningFileChange {
  diff: string | undefined
  /** The changed files, and the destinations of those that move. */
  paths: string[]
}

export interface RunningCommand {
  threadId: string
  itemId: string
}

const listPaths = (changes: FileChange[]): string[] =>
  changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : path))

export function createTimelineTracker(
  mainThreadId: string,
  directory: string,
  emit: (event: AgentEvent) => void,
  // The model provider assigns some of Codex's ids, and need not keep them unique.
  idPrefix: string = randomUUID().slice(0, 8),
): TimelineTracker {
  const getItemId = (codexId: string): string => `${idPrefix}:${codexId}`
  const fileChanges = new Map<string, RunningFileChange>()
  const commands = new Map<
    string,
    RunningCommand & { isBackground?: boolean; isInterrupted?: boolean; hasTurnEnded?: boolean }
  >()
  const interruptedChangeIds = new Set<string>()
  const subagentIds = new Set<string>()
  // A review streams its findings as JSON in a message that never completes, and then repeats them as text.
  let isReviewing = false

  function emitItem(threadId: string, codexId: string, fields: Omit<TimelineUpdate, 'id'>): void {
    const parent = threadId !== mainThreadId && { parentId: getItemId(threadId) }
    emit({ type: 'item', item: { id: getItemId(codexId), ...fields, ...parent } })
  }

  function emitDelta({ itemId, delta }: { itemId: string; delta: string }): void {
    emit({ type: 'delta', itemId: getItemId(itemId), text: delta })
  }

  /** A subagent's item has the id of its thread, whose events may precede the item that names its task. */
  function updateSubagent(threadId: string, fields: Omit<TimelineUpdate, 'id'>): void {
    const initialFields = !subagentIds.has(threadId) && { kind: 'tool' as const, title: 'Subagent' }
    subagentIds.add(threadId)
    emitItem(mainThreadId, threadId, { ...initialFields, ...fields })
  }

  function handleItem(threadId: string, item: ThreadItem, isCompleted: boolean): void {
    if (item.type === 'enteredReviewMode' || item.type === 'exitedReviewMode')
      isReviewing = item.type === 'enteredReviewMode'
    if (isReviewing && item.type === 'agentMessage') return
    const subagent = isCompleted && findStartedSubagent(item)
    if (subagent) return updateSubagent(subagent.threadId, { title: `Subagent ${subagent.task}`.trim() })
    const fields = convertItem(item, isCompleted, directory)
    if (!fields) return
    const command = commands.get(item.id)
    // Codex reports an item as declined if an interrupt cancels its approval.
    const isInterruptedChange = isCompleted && interruptedChangeIds.delete(item.id) && fields.status === 'denied'
    if (command?.isInterrupted || isInterruptedChange) fields.status = 'interrupted'
    if (isCompleted) {
      fileChanges.delete(item.id)
      commands.delete(item.id)
    } else if (item.type === 'fileChange')
      fileChanges.set(item.id, { diff: fields.diff, paths: listPaths(item.changes) })
    else if (fields.kind === 'command') commands.set(item.id, { threadId, itemId: item.id })
    emitItem(threadId, item.id, fields)
    const { title, status, exitCode } = fields
    if (command?.hasTurnEnded && (status === 'completed' || status === 'failed'))
      emit({ type: 'background_command_end', command: title, status, exitCode })
  }

  function handleNotification({ method, params }: Notification): void {
    const { threadId } = params
    switch (method) {
      case 'item/started':
      case 'item/completed':
        return handleItem(threadId, params.item, method === 'item/completed')
      case 'item/agentMessage/delta':
        return isReviewing ? undefined : emitDelta(params)
      case 'item/plan/delta':
      case 'item/commandExecution/outputDelta':
        return emitDelta(params)
      case 'turn/plan/updated': {
        const output = formatPlan(params.plan)
        return emitItem(threadId, `plan:${params.turnId}`, { kind: 'plan', title: 'Plan', status: 'completed', output })
      }
      case 'turn/started':
        if (threadId !== mainThreadId) return updateSubagent(threadId, { status: 'running' })
        for (const command of commands.values()) command.isBackground = true
        return
      case 'turn/completed': {
        for (const command of commands.values()) if (command.threadId === threadId) command.hasTurnEnded = true
        if (threadId === mainThreadId) isReviewing = false
        else updateSubagent(threadId, { status: getTurnStatus(params.turn), output: params.turn.error?.message })
      }
    }
  }

  return {
    handleNotification,
    getItemId,
    getFileChange: (codexItemId) => fileChanges.get(codexItemId),
    hasRunningCommands: () => commands.values().some(({ isInterrupted }) => !isInterrupted),
    interruptCommands() {
      const turnCommands = [...commands.values()].filter(({ isBackground }) => !isBackground)
      for (const command of turnCommands) command.isInterrupted = true
      for (const itemId of fileChanges.keys()) interruptedChangeIds.add(itemId)
      return turnCommands
    },
  }
}
