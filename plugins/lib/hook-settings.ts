// Edits the `hooks` key, which has the same format in the settings of Claude Code and Codex.
import type { JSONPath } from 'jsonc-parser'
import { isHookCommand, isWaitingHookCommand } from './installation.ts'
import type { SettingsFile } from './settings-file.ts'

/** The options of each hook, by event name. `fields` are added to its entry. */
export type HookEvents = Record<string, { matcher?: string; timeoutSeconds?: number; fields?: object }>

const DEFAULT_TIMEOUT_SECONDS = 10

/** The JSON paths of Backchannel's hook commands for `event`. */
function findCommandPaths(settings: SettingsFile, event: string): JSONPath[] {
  const paths: JSONPath[] = []
  for (const groupIndex of settings.getArray('hooks', event).keys()) {
    for (const hookIndex of settings.getArray('hooks', event, groupIndex, 'hooks').keys()) {
      const path = ['hooks', event, groupIndex, 'hooks', hookIndex, 'command']
      if (isHookCommand(settings.get(...path))) paths.push(path)
    }
  }
  return paths
}

/**
 * An event can have both `hook` and `hook --wait`, and this sets only the kind that `command` is. Other hooks keep their
 * indexes, because Codex stores a hook's trust by index.
 */
export function setHooks(settings: SettingsFile, events: HookEvents, command: string): void {
  for (const [event, { matcher, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, fields }] of Object.entries(events)) {
    const commandPaths = findCommandPaths(settings, event).filter(
      (path) => isWaitingHookCommand(settings.get(...path) as string) === isWaitingHookCommand(command),
    )
    for (const path of commandPaths) settings.set(path, command)
    if (commandPaths.length > 0) continue
    settings.set(['hooks', event, -1], {
      matcher,
      hooks: [{ type: 'command', command, timeout: timeoutSeconds, ...fields }],
    })
  }
}

/** An emptied group is removed only if it is the last, so that later groups keep their indexes. */
export function removeHooks(settings: SettingsFile, events: HookEvents): void {
  for (const event of Object.keys(events)) {
    for (const commandPath of findCommandPaths(settings, event).toReversed()) {
      const groupPath = commandPath.slice(0, 3)
      const hookPath = commandPath.slice(0, -1)
      const isLastGroup = groupPath[2] === settings.getArray('hooks', event).length - 1
      const isOnlyHook = settings.getArray(...groupPath, 'hooks').length === 1
      settings.set(isLastGroup && isOnlyHook ? groupPath : hookPath, undefined)
      if (settings.getArray('hooks', event).length === 0) settings.set(['hooks', event], undefined)
    }
  }
}

/** The events that have no hook with `command`. */
export function listMissingHooks(settings: SettingsFile, events: HookEvents, command: string): string[] {
  const hasHook = (event: string): boolean =>
    findCommandPaths(settings, event).some((path) => settings.get(...path) === command)
  return Object.keys(events).filter((event) => !hasHook(event))
}
