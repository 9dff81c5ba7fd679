import { expect, it } from 'vitest'
import { listTerminalProcesses } from '../../plugins/lib/process-table.ts'
import { startTerminal } from '../support/tmux.js'

it.each(['linux', 'darwin'])('lists only processes that have a terminal, with the method for %s', async (platform) => {
  const { pid } = await startTerminal(['sleep', '600'], { env: { PATH: process.env.PATH } })
  const listProcesses = () => listTerminalProcesses(platform)
  await expect.poll(listProcesses).toContainEqual({ pid, argv: expect.toSatisfy((argv) => argv[0] === 'sleep') })
  expect((await listProcesses()).filter(({ argv }) => argv.includes('new-session'))).toEqual([])
})
