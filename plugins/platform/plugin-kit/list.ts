import type { PluginStatus } from '../../../kernel/index.ts'
import { defineCommand } from '../../contracts/index.ts'

function formatPluginTable(plugins: PluginStatus[]): string {
  const rows = [
    ['NAME', 'STATE', 'PROVIDES', 'SOURCE'],
    ...plugins.map(({ name, state, provides = '', source }) => [name, state, provides, source]),
  ]
  const padCell = (cell: string, column: number): string =>
    cell.padEnd(Math.max(...rows.map((row) => row[column]!.length)))
  const reasons = [undefined, ...plugins.map(({ reason }) => reason)]
  return rows
    .map((row, index) => row.map(padCell).join('  ').trimEnd() + (reasons[index] ? `\n  ${reasons[index]}` : ''))
    .join('\n')
}

export const listCommand = defineCommand({
  usage: 'plugin list',
  description: "show each plugin's source, service, state and error",
  options: { '--json': 'print JSON' },
  async run({ kernel, act, options, print }) {
    const serviceStatus = await act('service.status', {}).catch(() => undefined)
    const plugins = (serviceStatus?.plugins as PluginStatus[] | undefined) ?? kernel.status()
    if (options.json)
      return print(JSON.stringify({ running: !!serviceStatus, configProblem: kernel.config.error, plugins }, null, 2))
    print(formatPluginTable(plugins))
    if (!serviceStatus) print('\nThe service is not running, so no plugin has been started.')
    if (serviceStatus?.pendingRestart.includes('plugins'))
      print('\nThe config file has a changed "plugins" key. Restart to apply it.')
    if (kernel.config.error) print(`\nThe config file is invalid: ${kernel.config.error}`)
  },
})
