import type { ApprovalDecision, ApprovalRequest, ApprovalResponse, Db, PendingApproval } from '../../contracts/index.ts'

// A decision replaces the request with the response, which is kept to recognize a repeat. Expiry deletes the row.
const migrations = [
  `CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    chatId TEXT NOT NULL,
    createdAt INTEGER NOT NULL,
    decidedAt INTEGER,
    response TEXT,
    request TEXT
  ) STRICT;
  CREATE INDEX approvals_by_chat ON approvals (chatId);
  CREATE INDEX approvals_by_decision_time ON approvals (decidedAt)`,

  `-- A row with a digest is deferred: it timed out, and stays pending without a waiter.
  ALTER TABLE approvals ADD COLUMN digest TEXT;
  -- A late decision, which answers one request with the same digest.
  CREATE TABLE approval_grants (
    chatId TEXT NOT NULL,
    digest TEXT NOT NULL,
    grantedAt INTEGER NOT NULL,
    decision TEXT NOT NULL,
    PRIMARY KEY (chatId, digest)
  ) STRICT, WITHOUT ROWID`,
]

/** More than one for each decision, so that old rows do not accumulate. */
const PRUNE_BATCH_SIZE = 10

export type ApprovalStore = ReturnType<typeof openStore>
export type ApprovalKey = Pick<PendingApproval, 'id' | 'chatId'>
export type DeferredApproval = ApprovalKey & { digest: string }

export function openStore(db: Db) {
  db.migrate('approvals', migrations)
  // A grant may have been used since the backup, and a deferred approval decided.
  db.afterRestore('approvals', () => {
    db.prepare('DELETE FROM approval_grants').run()
    db.prepare('DELETE FROM approvals WHERE decidedAt IS NULL').run()
  })
  db.declareScopedTables('chatId', ['approvals', 'approval_grants'])
  const insertApproval = db.prepare('INSERT INTO approvals (id, chatId, createdAt, request) VALUES (?, ?, ?, ?)')
  const selectPending = db.prepare<ApprovalKey & { createdAt: number; request: string }>(
    'SELECT id, chatId, createdAt, request FROM approvals WHERE id = ? AND decidedAt IS NULL',
  )
  const selectPendingKeys = db.prepare<ApprovalKey>(
    'SELECT id, chatId FROM approvals WHERE decidedAt IS NULL AND digest IS NULL',
  )
  const selectDeferred = db.prepare<DeferredApproval>(
    'SELECT id, chatId, digest FROM approvals WHERE decidedAt IS NULL AND digest NOT NULL ORDER BY rowid',
  )
  const updateDigest = db.prepare('UPDATE approvals SET digest = ? WHERE id = ? AND decidedAt IS NULL')
  const deleteDeferred = db.prepare('DELETE FROM approvals WHERE chatId = ? AND decidedAt IS NULL AND digest NOT NULL')
  const replaceGrant = db.prepare('REPLACE INTO approval_grants VALUES (?, ?, ?, ?)')
  const deleteGrant = db.prepare<{ grantedAt: number; decision: ApprovalDecision }>(
    'DELETE FROM approval_grants WHERE chatId = ? AND digest = ? RETURNING grantedAt, decision',
  )
  const deleteGrants = db.prepare('DELETE FROM approval_grants WHERE chatId = ?')
  const selectResponse = db.prepare<{ response: string }>(
    'SELECT response FROM approvals WHERE id = ? AND decidedAt IS NOT NULL',
  )
  const updateResponse = db.prepare('UPDATE approvals SET decidedAt = ?, response = ?, request = NULL WHERE id = ?')
  const deletePending = db.prepare('DELETE FROM approvals WHERE id = ? AND decidedAt IS NULL AND digest IS NULL')
  const deleteOldDecisions = db.prepare(
    `DELETE FROM approvals WHERE rowid IN (SELECT rowid FROM approvals WHERE decidedAt < ? LIMIT ${PRUNE_BATCH_SIZE})`,
  )

  return {
    addPending({ id, chatId }: ApprovalKey, request: ApprovalRequest, now: number): void {
      insertApproval.run(id, chatId, now, JSON.stringify(request))
    },
    findPending(id: string): PendingApproval | undefined {
      const row = selectPending.get(id)
      if (!row) return undefined
      const { request, ...columns } = row
      return { ...(JSON.parse(request) as ApprovalRequest), ...columns }
    },
    /** This and `removePending` ignore deferred approvals. */
    listPendingKeys: (): ApprovalKey[] => selectPendingKeys.all(),
    removePending: (id: string): void => void deletePending.run(id),

    listDeferred: (): DeferredApproval[] => selectDeferred.all(),
    /** Returns false if the approval is no longer pending. */
    markDeferred: (id: string, digest: string): boolean => updateDigest.run(digest, id).changes > 0,
    addGrant({ chatId, digest }: DeferredApproval, decision: ApprovalDecision, now: number): void {
      replaceGrant.run(chatId, digest, now, decision)
    },
    takeGrant: (chatId: string, digest: string) => deleteGrant.get(chatId, digest),
    removeDeferredAndGrants(chatId: string): void {
      deleteDeferred.run(chatId)
      deleteGrants.run(chatId)
    },

    findResponse(id: string): ApprovalResponse | undefined {
      const row = selectResponse.get(id)
      return row && (JSON.parse(row.response) as ApprovalResponse)
    },
    saveResponse(id: string, response: ApprovalResponse, now: number): void {
      updateResponse.run(now, JSON.stringify(response), id)
    },
    removeDecisionsBefore: (timestamp: number): void => void deleteOldDecisions.run(timestamp),
  }
}
