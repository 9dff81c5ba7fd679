import { setTimeout as sleep } from 'node:timers/promises'
import { BackchannelError, getErrorMessage, type Kernel } from '../../../kernel/index.ts'
import { defineCommand, type Check, type CommandContext, type Finding } from '../../contracts/index.ts'
import { RAISE_LIMIT_HINT } from './file-descriptors.ts'
import { showProgress } from './progress.ts'

const DEFAULT_TIMEOUT_SECONDS = 60

type AttributedFinding = Finding & { plugin: string; check: string }

/** Reports an exception or a timeout as a finding, so that one check cannot prevent the others from running. */
async function runCheck(cli: CommandContext, plugin: string, check: Check): Promise<AttributedFinding[]> {
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = check
  const timeoutController = new AbortController()
  const rejectAfterTimeout = async (): Promise<never> => {
    await sleep(timeoutSeconds * 1000, undefined, timeoutController)
    throw new Error(`timed out after ${timeoutSeconds} seconds`)
  }
  const attributeFinding = (finding: Finding): AttributedFinding => ({ plugin, check: check.name, ...finding })
  try {
    return (await Promise.race([check.run(cli), rejectAfterTimeout()])).map(attributeFinding)
  } catch (error) {
    const { code } = Object(error) as NodeJS.ErrnoException
    if (code === 'EMFILE' || code === 'ENFILE') {
      const text = `The check has run out of file descriptors: ${getErrorMessage(error)}`
      return [attributeFinding({ state: 'problem', text, remedy: RAISE_LIMIT_HINT })]
    }
    const remedy = `Fix any other problem first. If this one persists, report it to the author of the ${plugin} plugin.`
    return [attributeFinding({ state: 'problem', text: `The check failed: ${getErrorMessage(error)}`, remedy })]
  } finally {
    timeoutController.abort()
  }
}

async function runChecks(cli: CommandContext, plugins: Kernel['plugins']): Promise<AttributedFinding[]> {
  const entries = plugins.flatMap(({ name, checks = [] }) => checks.map((check) => ({ name, check: check as Check })))
  const pendingEntries = new Set(entries)
  using _progress = showProgress(() => Array.from(pendingEntries, ({ check }) => check.name), process.stderr)
  const results = entries.map((entry) =>
    runCheck(cli, entry.name, entry.check).finally(() => pendingEntries.delete(entry)),
  )
  return (await Promise.all(results)).flat()
}

function formatFindings(findings: AttributedFinding[]): string {
  const checkColumnWidth = Math.max(...findings.map(({ check }) => check.length)) + 2
  const indentedNewline = `\n${' '.repeat('warning  '.length + checkColumnWidth)}`
  const lines = findings.map(({ state, check, text, remedy }) => {
    const body = [text, remedy && state !== 'ok' && `→ ${remedy}`].filter(Boolean).join('\n')
    return `${state.padEnd('warning  '.length)}${check.padEnd(checkColumnWidth)}${body.replaceAll('\n', indentedNewline)}`
  })
  return lines.join('\n')
}

export const doctorCommand = defineCommand({
  usage: 'doctor',
  description: 'check the setup, and suggest a fix for each problem',
  options: { '--json': 'print JSON' },
  async run(cli) {
    const dormantNames = cli.kernel
      .status()
      .filter(({ state }) => state === 'dormant')
      .map(({ name }) => name)
    const plugins = cli.kernel.plugins.filter(({ name }) => !dormantNames.includes(name))
    // List this plugin's checks first, because the other checks depend on the service, config and plugins.
    plugins.sort((a, b) => Number(b.name === 'doctor') - Number(a.name === 'doctor'))
    const findings = await runChecks(cli, plugins)

    const problemCount = findings.filter(({ state }) => state === 'problem').length
    cli.print(
      cli.options.json
        ? JSON.stringify({ ok: problemCount === 0, findings }, null, 2)
        : `${formatFindings(findings)}\n`,
    )
    if (problemCount > 0)
      throw new BackchannelError(
        'invalid',
        'problems_found',
        `Found ${problemCount} problem${problemCount > 1 ? 's' : ''}.`,
      )
    if (!cli.options.json) cli.print('Found no problem.')
  },
})
