import { isDeepStrictEqual } from 'node:util'
import type { Kernel } from '../../../kernel/index.ts'
import { hasReference } from '../../lib/config/references.ts'
import type { Setting } from '../../contracts/index.ts'
import { describeItems, isStringList, type GetItemId } from './secret-lists.ts'

export const getValueAtPath = (values: unknown, path: string[]): unknown =>
  path.reduce(
    (parent, segment) =>
      Object.hasOwn(parent ?? {}, segment) ? (parent as Record<string, unknown>)[segment] : undefined,
    values,
  )

/** Whether `flag` is set at any depth of `schema`. A nested flag applies to the whole key. */
export const hasSchemaFlag = (schema: unknown, flag: 'secret' | 'fileOnly'): boolean =>
  typeof schema === 'object' &&
  schema !== null &&
  Object.entries(schema).some(([keyword, value]) => (keyword === flag && value === true) || hasSchemaFlag(value, flag))

/** A value that comes from the environment or another file cannot be read or overwritten through the API. */
export const isFileOnlyKey = (config: Kernel['config'], path: string[], schema: unknown): boolean =>
  hasSchemaFlag(schema, 'fileOnly') || hasReference(getValueAtPath(config.raw, path))

export const isSecretList = (schema: Record<string, unknown>): boolean =>
  isStringList(schema) && hasSchemaFlag(schema, 'secret') && !hasSchemaFlag(schema, 'fileOnly')

export const getWrittenItems = (config: Kernel['config'], path: string[]): string[] =>
  (getValueAtPath(config.raw, path) as string[] | undefined) ?? []

export function listSettings({ config, plugins }: Kernel, getItemId: GetItemId): Setting[] {
  const settings: Setting[] = []
  for (const { path, owner, schema } of config.keys) {
    const plugin = plugins.find(({ name }) => name === owner)
    if (!plugin) continue
    const isSecret = hasSchemaFlag(schema, 'secret')
    const items = isSecretList(schema) ? describeItems(getWrittenItems(config, path), getItemId) : undefined
    const isFileOnly = !items && isFileOnlyKey(config, path, schema)
    const value = getValueAtPath(config.saved, path)
    settings.push({
      key: path.join('.'),
      page: (plugin.config?.schema as { title?: string } | undefined)?.title ?? owner,
      schema,
      // A `fileOnly` value, such as a command line, may contain secrets too.
      value: isSecret || isFileOnly ? undefined : value,
      items,
      isChanged: !isDeepStrictEqual(value, schema.default),
      isSecret,
      isFileOnly,
    })
  }
  return settings
}
