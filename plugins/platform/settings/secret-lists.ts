// A secret array of strings is edited one item at a time, since a client cannot read it back to resend the rest.
import { hasReference } from '../../lib/config/references.ts'
import type { SettingItem } from '../../contracts/index.ts'

/** Derives an item's id from its value. It must be keyed: a plain digest of a short secret can be brute-forced. */
export type GetItemId = (value: string) => string

export const isStringList = (schema: Record<string, unknown>): boolean =>
  schema.type === 'array' && (schema.items as { type?: string } | undefined)?.type === 'string'

/** `writtenValues` are the items as written in the config file, with references unresolved. */
export function describeItems(writtenValues: string[], getItemId: GetItemId): SettingItem[] {
  return writtenValues.map((value) => ({
    id: getItemId(value),
    scheme: /^\s*([\w+.-]+):\/\//.exec(value)?.[1],
    isFileOnly: hasReference(value),
  }))
}
