import { expect, it } from 'vitest'
import { runBackchannel, startBuiltService } from '../support/built.js'
import { withFreePorts, writeTestFile } from '../support/directories.js'

it('restarts in the same process unless the config is invalid, and stops when the turn has ended', async () => {
  const service = await startBuiltService()
  const run = (...args) => runBackchannel(service.home, ...args)
  const { pid } = await service.act('service.status')

  writeTestFile(service.home, 'config.json', { unknownKey: 1 })
  await expect.poll(async () => (await service.act('service.status')).configProblem).toBeDefined()
  expect(await run('restart')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('unknownKey') })

  writeTestFile(service.home, 'config.json', withFreePorts({ plugins: { search: false } }))
  await expect.poll(async () => (await service.act('service.status')).pendingRestart).toEqual(['plugins'])
  expect(await run('restart')).toMatchObject({ exitCode: 0, stdout: 'Backchannel has restarted.' })
  expect(await service.act('service.status')).toMatchObject({ pid, pendingRestart: [] })

  const chat = await service.openChat('On it.')
  await service.act('service.restart', { whenIdle: true })
  expect((await run('status')).stdout).toContain('A restart is pending')
  const cancelledStop = run('stop', '--when-idle')
  await expect.poll(() => cancelledStop.printed).toContain('Waiting for these chats')
  expect(await service.act('service.getPendingShutdown')).toEqual({ pendingShutdown: 'stop' })
  cancelledStop.kill('SIGINT')
  expect(await cancelledStop).toMatchObject({ exitCode: 1, stderr: 'Cancelled. Backchannel keeps running.' })
  expect((await run('status')).stdout).not.toContain('is pending')

  const stop = run('stop', '--when-idle')
  await expect.poll(() => stop.printed).toContain('Waiting for these chats')
  await chat.call('turn_completed')
  expect(await stop).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('has stopped') })
  expect(await run('stop')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('not running') })
})
