// Runs the formatter check, the linter and the type checkers at the same time, since most of them use one core.
import { execa, parseCommandString } from 'execa'

const COMMANDS = [
  'prettier --check --log-level warn .',
  'oxlint --type-aware',
  'tsc',
  'tsc -p ui/service-worker',
  'svelte-check --tsconfig ui/tsconfig.json --fail-on-warnings',
]

async function runCheck(command) {
  const { failed, all } = await execa({ preferLocal: true, reject: false, all: true })`${parseCommandString(command)}`
  console.log(failed ? `Failed: ${command}\n${all}` : `Passed: ${command}`)
  if (failed) process.exitCode = 1
}

await Promise.all(COMMANDS.map(runCheck))
