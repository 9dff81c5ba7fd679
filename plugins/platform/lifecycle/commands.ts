import { statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { BackchannelError } from '../../../kernel/index.ts'
import { defineCommand, type CommandContext } from '../../contracts/index.ts'
import { ENDPOINT_FILE_NAMES } from '../../lib/endpoint-file.ts'
import { signalProcess } from '../../lib/processes.ts'
import { sanitizeLine } from '../../lib/plain-text.ts'

/** Node has no exit notification for a process that is not its child. */
const POLL_INTERVAL_MS = 100
const OPTIONS = { '--when-idle': 'start no further turn, and wait for the running ones to end' }

/** Requests the shutdown, and waits until `isFinished`. A signal cancels a shutdown that has not begun. */
async function requestShutdown(
  cli: CommandContext,
  actionName: 'service.stop' | 'service.restart',
  isFinished: () => boolean,
): Promise<void> {
  let isInterrupted = false
  void cli.interrupted().then(() => (isInterrupted = true))
  const { busyChats } = await cli.act(actionName, { whenIdle: !!cli.options.whenIdle })
  if (busyChats.length > 0) {
    const titles = busyChats.map(({ title }) => `  ${sanitizeLine(title)}`)
    cli.print(['Waiting for these chats to end their turns. Ctrl-C cancels.', ...titles].join('\n'))
  }
  while (!isFinished()) {
    if (isInterrupted) {
      await cli.act('service.cancelShutdown', {})
      throw new BackchannelError('conflict', 'cancelled', 'Cancelled. Backchannel keeps running.')
    }
    await sleep(POLL_INTERVAL_MS)
  }
}

export const stopCommand = defineCommand({
  usage: 'stop',
  description: 'stop the running service',
  options: OPTIONS,
  async run(cli) {
    const endpoint = await cli.reach('agent').catch(() => undefined)
    if (!endpoint) return cli.print(`Backchannel is not running on ${cli.kernel.home}.`)
    const { pid } = await cli.act('service.status', {})
    await requestShutdown(cli, 'service.stop', () => !signalProcess(pid, 0))
    cli.print('Backchannel has stopped.')
  },
})

export const restartCommand = defineCommand({
  usage: 'restart',
  description: 'restart the running service, as the installed version',
  options: OPTIONS,
  async run(cli) {
    const { pid } = await cli.act('service.status', {})
    // The process keeps its id, and rewrites each endpoint file when it listens again.
    const listWriteTimes = (): number[] =>
      Object.values(ENDPOINT_FILE_NAMES).map((name) => statSync(join(cli.kernel.home, name)).mtimeMs)
    const initialWriteTimes = listWriteTimes()
    const isListening = (): boolean => listWriteTimes().every((time, index) => time !== initialWriteTimes[index])
    await requestShutdown(cli, 'service.restart', () => isListening() || !signalProcess(pid, 0))
    if (!isListening()) {
      const message = 'Backchannel stopped, and did not start again. Run `backchannel serve` to see the cause.'
      throw new BackchannelError('unavailable', 'not_running', message)
    }
    cli.print('Backchannel has restarted.')
  },
})
