import { closeSync, openSync } from 'node:fs'
import { definePlugin, EventEmitting } from '../../../kernel/index.ts'
import { Db } from '../../contracts/index.ts'
import { createCheckpointScheduler } from './checkpoints.ts'
import { databaseCheck, dataDirectoryCheck } from './checks.ts'
import { createErasure } from './erasure.ts'
import { lockDataDirectory, openDatabase } from './files.ts'
import { assertSpaceForUpgrade } from './free-space.ts'
import { isCopyFromBeforeUpgrade, openGeneration } from './generation.ts'
import { createIdentityCheck } from './identity.ts'
import { migrateDatabase } from './migrations.ts'
import { createOnce } from './once.ts'
import { detachIfOverwritten } from './overwrite.ts'
import { createAfterRestore, enableWal, recordRestore, recordRestoreIfCopied } from './restore.ts'
import { createRetryingWriter } from './retries.ts'
import { createRowCache } from './row-cache.ts'
import { migrations } from './schema.ts'
import { createScopes } from './scopes.ts'
import { createStatementFactory } from './statements.ts'
import { createTransactions } from './transactions.ts'
import { isWrittenByOlderSqlite } from './vacuum.ts'

export default definePlugin({
  name: 'storage',
  provides: Db,
  checks: [dataDirectoryCheck, databaseCheck],
  async setup(ctx) {
    const { default: Sqlite } = await import('better-sqlite3')
    ctx.onStop(lockDataDirectory(Sqlite, ctx.kernel.home))
    const sqlite = openDatabase(Sqlite, ctx.kernel.home)
    // Closing any descriptor of a file releases the process's POSIX locks on it, so SQLite's must close first.
    const descriptor = openSync(sqlite.name, 'r')
    ctx.onStop(() => closeSync(descriptor))
    ctx.onStop(() => sqlite.close())
    assertSpaceForUpgrade(sqlite)
    const needsVacuum = isWrittenByOlderSqlite(descriptor)
    enableWal(sqlite)
    ctx.onStop(() => detachIfOverwritten(sqlite.name, descriptor))

    const assertCurrent = createIdentityCheck(sqlite.name, descriptor)
    if (isCopyFromBeforeUpgrade(sqlite, ctx.kernel.home)) recordRestore(sqlite)
    // Every other part of this plugin prepares statements on these tables.
    migrateDatabase(sqlite, ctx.name, migrations)
    const generation = openGeneration(sqlite, ctx.kernel.home, ctx.log)
    if (generation.isRolledBack) recordRestore(sqlite)
    recordRestoreIfCopied(sqlite, descriptor)
    ctx.onStop(() => {
      try {
        assertCurrent()
        generation.advance()
        generation.publish()
      } catch (err) {
        ctx.log.debug({ err }, 'cannot advance the generation at shutdown')
      }
    })

    const scheduleCheckpoint = createCheckpointScheduler(sqlite, ctx.log, assertCurrent)
    const rowCache = createRowCache()
    const { flushWrites, commitUnsynced, ...transactions } = createTransactions(sqlite, ctx.log, assertCurrent, {
      beforeCommit: () => generation.advanceIfDue(),
      afterCommit() {
        generation.publish()
        scheduleCheckpoint()
      },
      afterRollback: rowCache.clear,
    })
    ctx.on(EventEmitting, (dispatch): true => {
      transactions.afterCommit(dispatch)
      return true
    })
    const prepare = createStatementFactory(sqlite, assertCurrent, rowCache)
    const idempotency = createOnce(prepare, transactions.transaction)

    const erasure = createErasure({ ...transactions, prepare }, sqlite, assertCurrent, ctx.log)
    if (needsVacuum) erasure.requestVacuum()
    erasure.resume()
    ctx.onDrain(erasure.drain)
    ctx.onStop(erasure.finish)
    ctx.onStop(flushWrites)

    const drainController = new AbortController()
    const { writeWithRetry, waitForWrites } = createRetryingWriter(transactions.write, drainController.signal, ctx.log)
    // The last attempt runs while the listeners of dependent plugins are still registered.
    ctx.onDrain(() => {
      drainController.abort()
      return waitForWrites()
    })

    return {
      ...transactions,
      writeWithRetry,
      ...idempotency,
      ...createScopes({ prepare, write: transactions.write }, commitUnsynced, ctx.kernel.home),
      eraseDeleted: erasure.eraseDeleted,
      beginErasure: erasure.beginErasure,
      afterRestore: createAfterRestore(prepare, idempotency.once),
      migrate(plugin, scripts) {
        rowCache.clear()
        commitUnsynced(() => migrateDatabase(sqlite, plugin, scripts))
      },
      prepare,
    }
  },
})
