import { randomBytes } from 'node:crypto'
import { BackchannelError } from '../../../../kernel/index.ts'
import type { ChatSection, Db, Hold, LastCall, Statement } from '../../../contracts/index.ts'
import type { Activity } from '../rules/activity.ts'
import { isStopHold, STOP_HOLD } from '../rules/holds.ts'
import type { PendingStops } from './pending-stops.ts'

export interface ChatRow {
  id: string
  ownerTitle: string | null
  agentTitle: string | null
  derivedTitle: string | null
  preview: string
  agent: string | null
  project: string | null
  /** Replaces the project's directory for this chat. */
  directory: string | null
  /** Stored in the column `shelf`. */
  listState: 'pinned' | 'archived' | null
  /** Tool calls since the latest entry. */
  calls: number
  activity: Activity
  generation: number
  /** Incremented when a new conversation starts without a handoff. */
  requestEpoch: number
  lastSeq: number
  lastOwnerSeq: number
  /** The `seq` of the latest entry that is not an owner message. */
  lastIncomingSeq: number
  ownerReadSeq: number
  /** The value of `lastSeq` at the last completion. */
  completedSeq: number
  /** The latest question, for as long as the chat waits for its answer. */
  questionSeq: number | null
  /** JSON: the other questions that can still be answered. */
  earlierQuestionSeqs: string | null
  /** Set to 0 when the agent's turn ends or an agent that is not working gets work, and to 1 at its next call. */
  isAgentInTurn: 0 | 1
  /** Overrides `lastOwnerSeq > completedSeq` until the next owner message or completion. */
  isRequestOpen: 0 | 1 | null
  hasSuggestedTitle: 0 | 1
  /** The owner has sent messages, and each equals an option of its question. */
  hasOnlyOptionAnswers: 0 | 1
  stopCount: number
  /** The owner archived the chat while it needed them. */
  isNeedDismissed: 0 | 1
  /** The conversation key of the current chat-bound URL, and the `Mcp.tokenId` under which it was issued. */
  boundKey: string | null
  boundTokenId: string | null
  lastCallAt: number | null
  /** The start time of the current series of waits that returned no message. */
  emptyWaitsSince: number | null
  createdAt: number
  updatedAt: number
}

export interface ChatOverview extends ChatRow {
  queuedCount: number
  /** A JSON array of `Hold`. */
  holds: string
}

type ActivityState = Pick<ChatRow, 'activity' | 'questionSeq'>

export type ChatStore = ReturnType<typeof createChatStore>

const SELECT_OVERVIEW = `
  SELECT *, shelf AS listState,
    (SELECT count(*) FROM chat_queue WHERE chatId = chats.id) AS queuedCount,
    (SELECT json_group_array(json(hold)) FROM chat_holds WHERE chatId = chats.id) AS holds
  FROM chats`

const LIST_ORDER = "ORDER BY shelf IS 'pinned' DESC, updatedAt DESC, rowid DESC"

const getColumnName = (field: string): string => (field === 'listState' ? 'shelf' : field)

export function createChatStore(db: Db, pendingStops: PendingStops) {
  const insertChat = db.prepare('INSERT INTO chats (id, createdAt, updatedAt) VALUES (?, ?, ?)')
  const selectById = db.prepare<ChatRow>('SELECT *, shelf AS listState FROM chats WHERE id = ?', { isCached: true })
  const selectActivityState = db.prepare<ActivityState>('SELECT activity, questionSeq FROM chats WHERE id = ?', {
    isCached: true,
  })
  const selectIds = db.prepare<{ id: string }>('SELECT id FROM chats')
  const deleteById = db.prepare('DELETE FROM chats WHERE id = ?')
  const selectOverview = db.prepare<ChatOverview>(`${SELECT_OVERVIEW} WHERE id = ?`, { isCached: true })
  const selectOverviews = db.prepare<ChatOverview>(
    `${SELECT_OVERVIEW} WHERE rowid IN (SELECT rowid FROM chats ${LIST_ORDER} LIMIT ?) ${LIST_ORDER}`,
  )
  const selectSectionOverviews = db.prepare<ChatOverview>(
    `${SELECT_OVERVIEW} WHERE shelf IS ? ORDER BY updatedAt DESC, rowid DESC LIMIT ?`,
  )
  const selectUnreadIds = db.prepare<{ id: string }>(
    "SELECT id FROM chats WHERE lastIncomingSeq > ownerReadSeq AND shelf IS NOT 'archived'",
  )
  const selectNeedsOwnerCandidates = db.prepare<{ id: string }>(`
    SELECT id FROM chats WHERE activity IN ('awaiting', 'asking')
    UNION ALL SELECT id FROM chats WHERE questionSeq NOTNULL
    UNION ALL SELECT chatId FROM chat_holds WHERE hold ->> 'needsOwner'`)
  const selectLastCalls = db.prepare<LastCall>(
    "SELECT coalesce(agent, '') AS agent, max(lastCallAt) AS at FROM chats WHERE lastCallAt NOTNULL GROUP BY 1",
  )
  const selectHolds = db.prepare<{ hold: string }>('SELECT hold FROM chat_holds WHERE chatId = ?')
  const upsertHold = db.prepare('REPLACE INTO chat_holds VALUES (?, ?, ?)')
  const deleteHold = db.prepare('DELETE FROM chat_holds WHERE chatId = ? AND name = ?')
  const updateLastCall = db.prepare(
    'UPDATE chats SET lastCallAt = ?, calls = calls + ?, isAgentInTurn = 1 WHERE id = ?',
  )
  const updateStatements = new Map<string, Statement<never>>()

  function addPendingStop(id: string, storedHolds: Hold[]): Hold[] {
    return pendingStops.has(id) && !storedHolds.some(isStopHold) ? [...storedHolds, STOP_HOLD] : storedHolds
  }

  return {
    /** Ids are random and never reused, so unpurged rows of a deleted chat cannot be attributed to a new one. */
    create(now: number): string {
      const id = randomBytes(8).toString('hex')
      insertChat.run(id, now, now)
      return id
    },
    get: (id: string): ChatRow => selectById.get(id) ?? throwUnknownChat(id),
    /** Reads two columns, which is much faster than `get`. */
    getActivityState: (id: string): ActivityState => selectActivityState.get(id) ?? throwUnknownChat(id),
    has: (id: string): boolean => selectActivityState.get(id) !== undefined,
    listIds: (): string[] => selectIds.all().map(({ id }) => id),
    remove: (id: string): void => void deleteById.run(id),
    getOverview: (id: string): ChatOverview => selectOverview.get(id) ?? throwUnknownChat(id),
    listOverviews: (limit = -1): ChatOverview[] => selectOverviews.all(limit),
    listSection: (section: ChatSection, limit: number): ChatOverview[] =>
      selectSectionOverviews.all(section === 'recent' ? null : section, limit),
    listLastCalls: (): LastCall[] => selectLastCalls.all(),
    listUnreadIds: (): string[] => selectUnreadIds.all().map(({ id }) => id),
    listNeedsOwnerCandidates: (): string[] => selectNeedsOwnerCandidates.all().map(({ id }) => id),

    update(id: string, changes: Partial<ChatRow>): void {
      const columns = Object.keys(changes).map(getColumnName).join(' = ?, ')
      if (!updateStatements.has(columns))
        updateStatements.set(columns, db.prepare(`UPDATE chats SET ${columns} = ? WHERE id = ?`))
      updateStatements.get(columns)!.run(...Object.values(changes), id)
    },
    recordCall: (id: string, at: number, isCounted: boolean): void =>
      void updateLastCall.run(at, Number(isCounted), id),

    listHolds: (id: string): Hold[] =>
      addPendingStop(
        id,
        selectHolds.all(id).map(({ hold }) => JSON.parse(hold)),
      ),
    parseHolds: (chat: ChatOverview): Hold[] => addPendingStop(chat.id, JSON.parse(chat.holds)),
    addHold: (id: string, hold: Hold): void => void upsertHold.run(id, hold.name, JSON.stringify(hold)),
    removeHold(id: string, name: string): boolean {
      const isPendingStop = name === STOP_HOLD.name && pendingStops.has(id)
      if (isPendingStop) db.afterCommit(() => pendingStops.remove(id))
      return deleteHold.run(id, name).changes > 0 || isPendingStop
    },
  }
}

function throwUnknownChat(id: string): never {
  throw new BackchannelError('not_found', 'unknown_chat', `There is no chat "${id}".`)
}
