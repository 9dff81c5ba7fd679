// Resolves an `mcpServers` entry to a command line or an HTTP endpoint.
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { expandTilde } from '../../lib/paths.ts'
import { maskSecrets } from '../../lib/secrets.ts'
import type { ServerEntry } from './config.ts'
import { listEntrySecrets } from './secrets.ts'

export interface StdioTarget {
  command: string
  args: string[]
  env: Record<string, string>
  cwd: string
}

export interface HttpTarget {
  url: string
  headers: Record<string, string>
  isSse: boolean
}

export interface LaunchOptions {
  target: StdioTarget | HttpTarget
  /** Masks the entry's secrets in the output of the server or of a library. */
  redact(text: string): string
}

export const PROJECT_PLACEHOLDER = '${project}'

export const isPerProject = (entry: ServerEntry): boolean => JSON.stringify(entry).includes(PROJECT_PLACEHOLDER)

/** `rawEntry` is `entry` with its references unresolved. Throws a message for the owner if `entry` is invalid. */
export function buildLaunchOptions(
  entry: ServerEntry,
  configDirectory: string,
  projectDirectory = '',
  rawEntry?: unknown,
): LaunchOptions {
  const expandProject = (text: string, replacement = projectDirectory): string =>
    text.replaceAll(PROJECT_PLACEHOLDER, () => replacement)

  function expandValues(values: Record<string, string> = {}): Record<string, string> {
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expandProject(value)]))
  }

  function buildStdioTarget(command: string): StdioTarget {
    const expandPath = (text: string): string => expandProject(expandTilde(text))
    return {
      command: /^\.\.?[/\\]/.test(command) ? resolve(configDirectory, expandProject(command)) : expandPath(command),
      args: (entry.args ?? []).map(expandPath),
      env: expandValues(entry.env),
      // The default is neither the config directory, which holds the tokens, nor the project, where `npx` would run
      // code that an agent wrote.
      cwd: entry.cwd ? resolve(configDirectory, expandPath(entry.cwd)) : homedir(),
    }
  }

  function buildHttpTarget(template: string): HttpTarget {
    const url = URL.parse(expandProject(template, encodeURIComponent(projectDirectory)))
    if (!url) throw new Error('"url" is not a valid URL.')
    if (url.username || url.password)
      throw new Error('"url" must not contain credentials. Put them in "headers" instead.')
    return { url: url.href, headers: expandValues(entry.headers), isSse: entry.type === 'sse' }
  }

  if (entry.command && entry.url) throw new Error('The entry has both "command" and "url". Remove one.')
  const target = entry.url ? buildHttpTarget(entry.url) : buildStdioTarget(entry.command!)
  return { target, redact: (text) => maskSecrets(text, listEntrySecrets(entry, rawEntry)) }
}
