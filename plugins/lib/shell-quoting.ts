// Command lines for the shells that run a hook or that the owner pastes into.
import { join as quoteForPosix, quote as quotePosixWord } from 'shlex'

export { quoteForPosix }

const PLAIN_WINDOWS_WORD = /^[\w:.\\/-]+$/
/** Expanded inside double quotes by cmd or by PowerShell, which also ends a string at a typographic quote. */
const WINDOWS_EXPANSION = /[%$`"\u201C-\u201E]/

const quotePowerShellString = (text: string): string => `'${text.replaceAll(/['\u2018-\u201B]/g, '$&$&')}'`
const quotePowerShellWord = (word: string): string =>
  PLAIN_WINDOWS_WORD.test(word) ? word : quotePowerShellString(word)
const addDoubleQuotes = (word: string): string => (word === '' || PLAIN_WINDOWS_WORD.test(word) ? word : `"${word}"`)

function quoteForPowerShell(argv: string[]): string {
  const commandLine = argv.map(quotePowerShellWord).join(' ')
  return commandLine.startsWith("'") ? `& ${commandLine}` : commandLine
}

/**
 * A command line that cmd and PowerShell parse alike. PowerShell reads a leading quote as a string, not a command, so
 * the program is quoted by path segment: `C:\"Program Files"\nodejs\node.exe`. No quoting protects `%` or `$` in
 * both shells, so such a command is written for PowerShell, which is the default.
 */
export function quoteForWindows(argv: [string, ...string[]]): string {
  if (argv.some((word) => WINDOWS_EXPANSION.test(word))) return quoteForPowerShell(argv)
  const [program, ...args] = argv
  return [program.split('\\').map(addDoubleQuotes).join('\\'), ...args.map(addDoubleQuotes)].join(' ')
}

/** The command line that runs `argv` with `variables`: for PowerShell on Windows, otherwise for a POSIX shell. */
export function formatTerminalCommand(
  argv: string[],
  variables: Record<string, string> = {},
  platform: NodeJS.Platform = process.platform,
): string {
  const entries = Object.entries(variables)
  if (platform !== 'win32') {
    return [...entries.map(([name, value]) => `${name}=${quotePosixWord(value)}`), quoteForPosix(argv)].join(' ')
  }
  const assignments = entries.map(([name, value]) => `$env:${name}=${quotePowerShellString(value)}`)
  return [...assignments, quoteForPowerShell(argv)].join('; ')
}
