// Which values of an `mcpServers` entry count as secrets.
import { listReferencedValues } from '../../lib/secrets.ts'
import type { ServerEntry } from './config.ts'

/** Unless its name marks it as a secret, a shorter value is a setting such as `true`. */
const MIN_UNNAMED_LENGTH = 8
const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential/i
const FLAG = /^--?[a-z][a-z-]*$/i
/** Paths and scoped npm packages stay readable, since most start-up errors are about one. */
const PATH_OR_PACKAGE = /^(~|\.{1,2}|[a-z]:|\$\{project\}|@[\w.-]+)?[/\\][\w./\\@ -]*$/i
/** `--name=value`, `NAME=value` or `Header: value`. */
const ASSIGNMENT = /^([\w.-]+)(?:=|:(?!\/\/) *)(.+)$/s

function decodeUrlPart(part: string): string {
  return new URLSearchParams(`value=${part.replaceAll('+', '%2B')}`).get('value')!
}

function listUrlSecrets(url: URL): string[] {
  const pathSegments = url.pathname.split('/').filter(({ length }) => length >= MIN_UNNAMED_LENGTH)
  const queryValues = [...url.searchParams].flatMap(([name, value]) => listValueSecrets(name, value))
  // A token may be passed as the user name.
  const credential = url.password || url.username
  const path = url.pathname.length >= MIN_UNNAMED_LENGTH ? [url.pathname] : []
  return [credential, decodeUrlPart(credential), ...path, ...pathSegments, ...queryValues]
}

function listValueSecrets(name: string, value: string): string[] {
  const url = URL.parse(value)
  if (url?.host) return listUrlSecrets(url)
  // The words of `Bearer abc`, a connection string or JSON can each be echoed alone.
  const words = value.split(/[\s"',;=]+/).filter(({ length }) => length >= MIN_UNNAMED_LENGTH)
  const isSecret = SECRET_NAME.test(name) || value.length >= MIN_UNNAMED_LENGTH
  return isSecret ? [value, value.replace(/^(Bearer|Basic) +/i, ''), ...words] : []
}

/** Secret arguments cannot be identified, so every argument except flags and paths is treated as one. */
function listArgumentSecrets(argument: string, previousArgument = ''): string[] {
  const flag = FLAG.test(previousArgument) ? previousArgument : ''
  if (FLAG.test(argument)) return []
  const [, name = '', value = argument] = ASSIGNMENT.exec(argument) ?? []
  const isPath = PATH_OR_PACKAGE.test(argument) || PATH_OR_PACKAGE.test(value)
  if (isPath && !SECRET_NAME.test(flag + name)) return []
  // A command line, as after `sh -c`.
  const wordSecrets = /\s/.test(argument) ? listArgsSecrets(argument.split(/[\s"';]+/)) : []
  if (/\s/.test(argument) && !SECRET_NAME.test(flag + name)) return wordSecrets
  const secrets = [...wordSecrets, ...listValueSecrets(flag + name, value)]
  // A positional secret may have the form of an assignment itself: `user:password`, or base64 with its padding.
  return name && !name.startsWith('-') ? [...secrets, ...listValueSecrets(flag, argument)] : secrets
}

function listArgsSecrets(args: string[]): string[] {
  return args.flatMap((argument, index) => listArgumentSecrets(argument, args[index - 1]))
}

/** `rawEntry` is `entry` as written in the config file, with its references unresolved. */
export function listEntrySecrets(entry: ServerEntry, rawEntry: unknown): string[] {
  const { args = [], env, headers, url } = entry
  const namedValues = [...Object.entries(env ?? {}), ...Object.entries(headers ?? {})]
  return [
    ...listReferencedValues(rawEntry, entry),
    ...listArgsSecrets(args),
    ...namedValues.flatMap(([name, value]) => listValueSecrets(name, value)),
    ...(url ? listValueSecrets('url', url) : []),
  ]
}
