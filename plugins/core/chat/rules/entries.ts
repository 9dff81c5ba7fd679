import { assertValid, BackchannelError, Type } from '../../../../kernel/index.ts'
import { MAX_ENTRY_DATA_BYTES, type PostedEntry } from '../../../contracts/index.ts'

const EntryRole = Type.Object({ role: Type.Enum(['agent', 'warning']) })
const TypedEntry = Type.Object({ kind: Type.String({ minLength: 1, maxLength: 100 }) })

/** Returns the fields of `entry` as they will be stored. Throws if `kind` is invalid or `data` is too large. */
export function validateEntry({ role, text, label, kind, data }: PostedEntry): PostedEntry {
  assertValid(EntryRole, { role } as unknown)
  if (kind === undefined && data === undefined) return { role, text, label }
  assertValid(TypedEntry, { kind } as unknown)
  if (data === undefined) return { role, text, label, kind }
  const json = JSON.stringify(data)
  const byteCount = Buffer.byteLength(json)
  if (byteCount > MAX_ENTRY_DATA_BYTES) {
    const message = `The data of the "${kind}" entry is ${byteCount} bytes of JSON, over the limit of ${MAX_ENTRY_DATA_BYTES}.`
    throw new BackchannelError('too_large', 'entry_too_large', message)
  }
  return { role, text, label, kind, data: JSON.parse(json) }
}
