import { getErrorMessage } from './errors.ts'
import { listProvided, type Plugin, type PluginStatus } from './plugin.ts'
import type { Service } from './tokens.ts'

/** A plugin's definition and its lifecycle state. */
export type PluginRecord = Omit<PluginStatus, 'provides' | 'needs'> & { plugin: Plugin; error?: unknown }

export function markFailed(record: PluginRecord, error: unknown): void {
  Object.assign(record, { state: 'failed', reason: getErrorMessage(error), error })
}

const isAvailable = (record: PluginRecord): boolean => record.state === 'loaded' || record.state === 'running'

export const listDependencies = (record: PluginRecord): Service<unknown>[] => Object.values(record.plugin.needs ?? {})

const idsByPlugin = new WeakMap<Plugin, string[]>()
const listIds = (plugin: Plugin): string[] => listProvided(plugin).map(({ token }) => token.id)

/** Returns the available provider of `token` or, if there is none, the first unavailable one. */
export function findProvider(token: Service<unknown>, records: PluginRecord[]): PluginRecord | undefined {
  const candidates = records.filter(({ plugin }) => idsByPlugin.getOrInsertComputed(plugin, listIds).includes(token.id))
  return candidates.find(isAvailable) ?? candidates[0]
}

export function describeUnavailableService(token: Service<unknown>, provider: PluginRecord | undefined): string {
  const cause = provider ? `"${provider.name}" is ${provider.state}` : 'no plugin provides it'
  return `Backchannel needs ${token.id}, but ${cause}${provider?.reason ? `: ${provider.reason}` : ''}`
}

/** Describes the first service in `required` whose provider is off, or depends on a plugin that is off. */
export function describeDisabledService(required: readonly Service<unknown>[], records: PluginRecord[]) {
  const sortedRecords = sortByDependencies(records)
  const token = required.find((candidate) => findProvider(candidate, sortedRecords)?.state === 'off')
  return token && describeUnavailableService(token, findProvider(token, sortedRecords))
}

/** Returns whether the plugin can run. If a dependency is unavailable, updates `record.state` and `record.reason`. */
export function checkDependencies(record: PluginRecord, records: PluginRecord[]): boolean {
  for (const token of listDependencies(record)) {
    const provider = findProvider(token, records)
    if (!isAvailable(record) || token.optional || (provider && isAvailable(provider))) continue
    if (!provider)
      markFailed(record, `needs ${token.id}, which no plugin provides; ${suggestProviderFix(token, records)}`)
    else if (provider.state === 'failed') markFailed(record, `needs "${provider.name}", which failed`)
    else
      Object.assign(record, {
        state: provider.state,
        reason: provider.reason ?? `needs "${provider.name}", which is off`,
      })
  }
  return isAvailable(record)
}

function suggestProviderFix(token: Service<unknown>, records: PluginRecord[]): string {
  const idPrefix = token.id.replace(/\d+$/, '')
  for (const { name, plugin } of records) {
    const otherVersion = listProvided(plugin).find((provided) => provided.token.id.startsWith(idPrefix))
    if (otherVersion) return `"${name}" provides ${otherVersion.token.id}, so update one of the two`
  }
  return 'add one that does under "plugins"'
}

/** Sorts topologically, providers first. Marks duplicate providers, cycles and unmet dependencies as failed. */
export function sortByDependencies(records: PluginRecord[]): PluginRecord[] {
  for (const record of records.filter(isAvailable)) {
    for (const { token } of listProvided(record.plugin)) {
      const firstProvider = findProvider(token, records)!
      if (isAvailable(record) && firstProvider !== record)
        markFailed(record, `"${firstProvider.name}" already provides ${token.id}; disable one of them`)
    }
  }

  const orderedRecords = new Set<PluginRecord>()
  function visitRecord(record: PluginRecord, ancestors: PluginRecord[]): void {
    if (orderedRecords.has(record)) return
    if (ancestors.includes(record)) {
      const cycle = [...ancestors.slice(ancestors.indexOf(record)), record]
      for (const member of cycle) markFailed(member, `dependency cycle: ${cycle.map(({ name }) => name).join(' → ')}`)
      return
    }
    for (const token of listDependencies(record)) {
      const provider = findProvider(token, records)
      if (provider) visitRecord(provider, [...ancestors, record])
    }
    checkDependencies(record, records)
    orderedRecords.add(record)
  }
  for (const record of records) visitRecord(record, [])
  return [...orderedRecords]
}
