// Which plugin declares each config key, and the schema of the whole config.
import type { TObject } from 'typebox'
import { markFailed, type PluginRecord } from './order.ts'
import type { Kernel, Logger, Plugin } from './plugin.ts'

interface Schema {
  properties?: Record<string, Schema>
  required?: string[]
  [keyword: string]: unknown
}

/** One config key, and the plugin that declares it. */
export interface Claim {
  path: string[]
  schema: Schema
  isRequired: boolean
  owner: string
  /** False for a key of a default plugin that is off or replaced. */
  isLoaded: boolean
}

export type ConfigValidator = NonNullable<Plugin['validateConfig']>
export type ConfigRules = { claims: Claim[]; schema: object; validators: ConfigValidator[] }

/** Holds values that satisfy the `ConfigRules`. The kernel is independent of their storage. */
export type ConfigSource = Kernel['config'] & {
  getValues(path: string[]): Record<string, unknown>
  /** The error of a key that is unusable because of an unresolved reference. */
  getKeyError: (claim: Claim) => string | undefined
  /** Applies each accepted edit, then calls `onReload`, until the returned function is called. */
  watch(onReload: () => void): () => void
}

export function getMountPath({ name, config }: Plugin): string[] {
  return config?.at?.split('.').filter(Boolean) ?? ['pluginConfig', name]
}

/** Flattens required nested objects, so that plugins can share them. An optional object is a single claim. */
function listClaims(plugin: Plugin): Claim[] {
  const collectClaims = (parent: Schema, parentPath: string[]): Claim[] =>
    Object.entries(parent.properties ?? {}).flatMap(([key, schema]) => {
      const path = [...parentPath, key]
      const isRequired = !!parent.required?.includes(key) && !('default' in schema)
      return schema.properties && isRequired
        ? collectClaims(schema, path)
        : { path, schema, isRequired, owner: plugin.name, isLoaded: true }
    })
  return plugin.config ? collectClaims(plugin.config.schema as object as Schema, getMountPath(plugin)) : []
}

/** Returns the claim whose path equals `path`, or is its ancestor or descendant. */
function findConflictingClaim({ path }: Claim, claims: Claim[]): Claim | undefined {
  return claims.find((other) => other.path.every((segment, depth) => segment === (path[depth] ?? segment)))
}

function mergeSchema(claims: Claim[]): object {
  const createObjectSchema = (): Schema => ({ type: 'object', properties: {}, additionalProperties: false })
  // Settings of plugins that are not loaded are not validated.
  const pluginConfig = { ...createObjectSchema(), default: {}, additionalProperties: true }
  const root: Schema = { ...createObjectSchema(), properties: { pluginConfig } }
  for (const { path, schema, isRequired } of claims) {
    const key = path.at(-1)!
    let parent = root
    for (const segment of path.slice(0, -1)) {
      parent.properties![segment] ??= { ...createObjectSchema(), default: {} }
      parent = parent.properties![segment]
    }
    parent.properties![key] = schema
    if (isRequired) (parent.required ??= []).push(key)
  }
  return root
}

/** Fails each plugin that claims the key of an earlier one. */
export function buildConfigRules(
  records: PluginRecord[],
  defaults: readonly Plugin[],
  hostSchema: TObject,
  log: Logger,
): ConfigRules {
  const claims = listClaims({ name: 'kernel', config: { at: '', schema: hostSchema } })
  for (const record of records) {
    const pluginClaims = listClaims(record.plugin)
    const conflict = pluginClaims.map((claim) => findConflictingClaim(claim, claims)).find(Boolean)
    if (!conflict) claims.push(...pluginClaims)
    else
      markFailed(record, `the config key ${conflict.path.join('.')} belongs to "${conflict.owner}"; mount it elsewhere`)
  }
  // Disabling a default plugin must not make its config keys invalid.
  const unownedClaims = defaults.flatMap(listClaims).filter((claim) => !findConflictingClaim(claim, claims))
  claims.push(...unownedClaims.map((claim) => ({ ...claim, schema: {}, isRequired: false, isLoaded: false })))
  // A `validateConfig` that throws is skipped, so that it cannot block the start.
  const validators = records.map<ConfigValidator>(({ name, plugin }) => (values) => {
    try {
      return plugin.validateConfig?.(values)
    } catch (err) {
      log.error({ plugin: name, err }, 'validateConfig threw')
      return undefined
    }
  })
  return { claims, schema: mergeSchema(claims), validators }
}
