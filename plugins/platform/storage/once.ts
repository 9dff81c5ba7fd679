import { hash } from 'node:crypto'
import { BackchannelError } from '../../../kernel/index.ts'
import type { Db, IdempotencyKey } from '../../contracts/index.ts'

export function createOnce(prepare: Db['prepare'], transaction: Db['transaction']): Pick<Db, 'once' | 'hasRun'> {
  const selectWrite = prepare<{ digest: Buffer; result: string | null }>(
    'SELECT digest, result FROM storage_writes WHERE scope = ? AND action = ? AND id = ?',
  )
  const insertWrite = prepare('INSERT INTO storage_writes VALUES (?, ?, ?, ?, ?)')

  return {
    hasRun: ({ scope, action, id }) => selectWrite.get(scope, action, id) !== undefined,

    once<T>({ scope, action, id, input }: IdempotencyKey, work: () => T) {
      const digest = hash('sha256', JSON.stringify([input]), 'buffer').subarray(0, 16)
      const previousWrite = selectWrite.get(scope, action, id)
      if (previousWrite?.digest.equals(digest))
        return { result: JSON.parse(previousWrite.result ?? 'null') as T, isRepeat: true }
      if (previousWrite) {
        const message = `That id was already used for a different ${action}. Send this one with a new id.`
        throw new BackchannelError('conflict', 'id_reused', message)
      }
      return transaction(() => {
        const result = work()
        insertWrite.run(scope, action, id, digest, JSON.stringify(result) ?? null)
        return { result, isRepeat: false }
      })
    },
  }
}
