// Imports the config keys that a loaded plugin claims. Values are never printed, since some are secrets.
import { existsSync, readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { assertValid, getErrorMessage, type Kernel, type TSchema } from '../../../kernel/index.ts'
import {
  toJsonObject,
  isJsonObject,
  toNonNegativeInteger,
  parseJson,
  type JsonObject,
  type SkipReporter,
} from './source/files.ts'
import { selectTunnel, type SourcePaths } from './tunnel.ts'

type ConfigKey = Kernel['config']['keys'][number]

/** Backchannel config keys that Codexify's config file must not set. */
const EXCLUDED_KEYS = ['$schema', 'plugins', 'pluginConfig', 'projects', 'commandAgents']

const getValueAtPath = (values: unknown, path: string[]): unknown =>
  path.reduce(
    (parent, segment) => (Object.hasOwn(toJsonObject(parent), segment) ? toJsonObject(parent)[segment] : undefined),
    values,
  )

export function readSettings(file: string, skip: SkipReporter): JsonObject {
  try {
    const settings = existsSync(file) ? parseJson(readFileSync(file)) : {}
    if (isJsonObject(settings)) return settings
    throw new Error('the top-level value must be an object')
  } catch (error) {
    skip(`${file}: ${getErrorMessage(error)}`)
    return {}
  }
}

/** Renames Codexify's keys to their Backchannel equivalents. */
function translateSettings(source: JsonObject, paths: SourcePaths, skip: SkipReporter): JsonObject {
  const { schemaVersion: _, markdownChat, agentChat = markdownChat, ...settings } = source
  const { offlineTimeoutMinutes, enabled, ...chat } = toJsonObject(agentChat)
  if (enabled === false) skip('agentChat.enabled: false would hide the imported chats', { isIntentional: true })
  const minutes = toNonNegativeInteger(offlineTimeoutMinutes)
  // Codexify has one threshold for showing an agent as offline and for waking it. Its default of 5 is not imported.
  if (minutes && minutes !== 5) {
    Object.assign(chat, {
      offlineAfterSeconds: minutes * 60,
      automation: { ...toJsonObject(chat.automation), idleAfterSeconds: minutes * 60 },
    })
  }
  const openaiTunnel = selectTunnel(source, paths, skip)
  delete settings.openaiTunnel
  delete settings.openaiTunnels
  // `findChats` consumes `memory.dir`.
  const { dir: _dir, ...memory } = toJsonObject(settings.memory)
  settings.memory = Object.keys(memory).length > 0 ? memory : undefined
  return { ...settings, agentChat: chat, ...(openaiTunnel && { openaiTunnel }) }
}

/** Yields each value that matches one of `keys`, and appends the paths of the others to `unknownKeys`. */
function* matchConfigKeys(
  keys: ConfigKey[],
  values: JsonObject,
  parentPath: string[],
  unknownKeys: string[],
): Generator<[string[], unknown, TSchema]> {
  for (const [name, value] of Object.entries(values)) {
    const path = [...parentPath, name]
    const matchingKeys = keys.filter((key) => path.every((segment, depth) => segment === key.path[depth]))
    const schema = matchingKeys.find((key) => key.path.length === path.length)?.schema
    const [entrySchema] = Object.values(toJsonObject(schema?.patternProperties))
    if (schema && entrySchema && isJsonObject(value)) {
      for (const [entry, content] of Object.entries(value))
        yield [
          [...path, entry],
          omitUnknownProperties(content, entrySchema, [...path, entry], unknownKeys),
          entrySchema as TSchema,
        ]
    } else if (schema && (value !== null || schema.anyOf))
      yield [path, omitUnknownProperties(value, schema, path, unknownKeys), schema]
    else if (matchingKeys.length > 0 && isJsonObject(value))
      yield* matchConfigKeys(matchingKeys, value, path, unknownKeys)
    else if (value !== null && value !== undefined) unknownKeys.push(path.join('.'))
  }
}

/** Returns `value` without the properties that `schema` lacks, and appends their paths to `unknownKeys`. */
function omitUnknownProperties(value: unknown, schema: unknown, path: string[], unknownKeys: string[]): unknown {
  const { properties } = toJsonObject(schema)
  if (!isJsonObject(value) || !isJsonObject(properties)) return value
  const fields = Object.entries(value).filter(([, content]) => content !== null)
  const knownFields = fields.filter(([name]) => Object.hasOwn(properties, name))
  const droppedKeys = fields.filter((field) => !knownFields.includes(field)).map(([name]) => [...path, name].join('.'))
  // A dropped property may have disabled the server or some of its tools.
  const isDisabled = droppedKeys.length > 0 && 'disabled' in properties
  unknownKeys.push(...droppedKeys.map((key) => (isDisabled ? `${key} (so that entry is imported as disabled)` : key)))
  return { ...Object.fromEntries(knownFields), ...(isDisabled && { disabled: true }) }
}

/** Returns the keys that were, or in a dry run would be, saved. */
export function importSettings(
  { config }: Kernel,
  source: JsonObject,
  paths: SourcePaths,
  isDryRun: boolean,
  skip: SkipReporter,
): string[] {
  const rawConfig = config.raw
  const keys = config.keys.filter(({ path }) => !EXCLUDED_KEYS.includes(path[0]!))
  const savedKeys: string[] = []
  const unknownKeys: string[] = []

  for (const [path, value, schema] of matchConfigKeys(keys, translateSettings(source, paths, skip), [], unknownKeys)) {
    const key = path.join('.')
    const existingValue = getValueAtPath(rawConfig, path)
    const effectiveValue = existingValue === undefined ? (getValueAtPath(config.saved, path) ?? null) : existingValue
    if (isDeepStrictEqual(structuredClone(effectiveValue), value)) continue
    if (existingValue !== undefined) {
      skip(`${key}: already set in your config`, { isIntentional: true })
      continue
    }
    try {
      assertValid(schema, structuredClone(value))
      if (!isDryRun) config.save(path, value)
      savedKeys.push(key)
    } catch (error) {
      skip(`${key}: ${getErrorMessage(error).replace(/^input: /, '')}`)
    }
  }
  if (unknownKeys.length > 0) skip(`unsupported settings: ${unknownKeys.join(', ')}`, { isIntentional: true })
  return savedKeys
}
