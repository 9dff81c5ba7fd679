import { spawn } from 'node:child_process'
import { expect, it } from 'vitest'
import { getProcessStartTime, listProcesses, parsePsOutput } from '../../../plugins/lib/process-table.ts'
import { terminateRun } from '../../../plugins/agents/driver-command/processes.ts'
import { buildTaskkillCommand, getProcessTreeOptions } from '../../../plugins/lib/processes.ts'
import { startProgram } from '../../../plugins/platform/programs/start.ts'

it('starts a process group except on Windows, where taskkill ends the tree', () => {
  expect(['linux', 'darwin', 'win32'].map((platform) => getProcessTreeOptions(platform).detached)).toEqual([
    true,
    true,
    false,
  ])
  expect(buildTaskkillCommand(7, 'D:\\Win')).toEqual(['D:\\Win\\System32\\taskkill.exe', '/pid', '7', '/T', '/F'])
})

it('still ends the process itself on Windows if taskkill fails', async () => {
  const program = startProgram({ command: 'sleep', args: ['60'], env: { PATH: process.env.PATH } }, 'win32')
  expect(await program.stop()).toEqual({ description: 'was ended by SIGTERM' })

  const { pid } = spawn('sleep', ['60'], getProcessTreeOptions('win32'))
  await terminateRun('wake', { pid, isAlive: () => !!getProcessStartTime(pid) }, 'win32')
  expect([getProcessStartTime(pid), await listProcesses('win32')]).toEqual([undefined, []])
})

it("reads the group and our variables from macOS's ps, without zombies", () => {
  const output =
    '  12   11   10 Ss   node a.js HOME=/Users/me BACKCHANNEL_WAKE=w1\n  13   12   10 Z    <defunct>\nrest of a value\n'
  expect(parsePsOutput(output)).toEqual([{ pid: 12, parentId: 11, groupId: 10, variables: ['BACKCHANNEL_WAKE=w1'] }])
})
