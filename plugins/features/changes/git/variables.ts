// Builds the environment variables that configure one Git command.
import { devNull } from 'node:os'
import type { Environment } from '../../../lib/child-environment.ts'

/** Passes `settings` at the highest precedence. Unlike `-c`, this allows any character in a key. */
export function buildConfigVariables(settings: [key: string, value: string][]): Environment {
  const entries = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ])
  return { ...Object.fromEntries(entries), GIT_CONFIG_COUNT: String(settings.length) }
}

/** The variables under which Git runs no hook, monitor, transport or filter in `filterNames`, and refreshes no index. */
export function buildReadVariables(filterNames: string[] = []): Environment {
  const filterSettings = filterNames.flatMap((name) =>
    ['clean', 'smudge', 'process', 'required'].map((key): [string, string] => [`filter.${name}.${key}`, '']),
  )
  return {
    GIT_OPTIONAL_LOCKS: '0',
    GIT_ALLOW_PROTOCOL: 'none',
    // Otherwise glibc grows and trims the heap for each object's zlib state, which doubles the time to write objects.
    MALLOC_TOP_PAD_: String(16 * 1024 * 1024),
    ...buildConfigVariables([
      ['core.hooksPath', devNull],
      ['core.fsmonitor', ''],
      ['core.splitIndex', 'false'],
      ['core.safecrlf', 'false'],
      ['core.quotePath', 'false'],
      ...filterSettings,
    ]),
  }
}
