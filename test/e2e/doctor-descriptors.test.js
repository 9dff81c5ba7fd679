import { readdirSync } from 'node:fs'
import { connect } from 'node:net'
import { execa } from 'execa'
import { expect, it, onTestFinished } from 'vitest'
import { MAIN, createOwnerShell } from '../support/owner-shell.js'

function runWithLimit(owner, limit, ...args) {
  const shellArgs = ['-c', `ulimit -n ${limit} && exec "$@"`, 'sh', process.execPath, MAIN, ...args]
  const child = execa('/bin/sh', shellArgs, { env: owner.env, extendEnv: false, reject: false })
  onTestFinished(() => {
    child.kill('SIGKILL')
    return child
  })
  return child
}

const findCheck = ({ stdout }, name) => JSON.parse(stdout).findings.find(({ check }) => check === name)

it('names a running service that has run out of file descriptors', async () => {
  const owner = createOwnerShell()
  const { pid } = runWithLimit(owner, 256, 'serve')
  await expect.poll(owner.isRunning).toBe(true)
  const sockets = Array.from({ length: 300 }, () => connect(owner.agent().port, '127.0.0.1').on('error', () => {}))
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()))
  await expect.poll(() => sockets.some((socket) => socket.resume().destroyed)).toBe(true)

  const result = await owner.run(['doctor', '--json'])
  expect(result.exitCode).toBe(1)
  expect(findCheck(result, 'service')).toMatchObject({ state: 'problem', text: expect.stringContaining(`pid ${pid}`) })
  expect(result.stdout).toContain('run out of file descriptors')
  expect(findCheck(result, 'descriptors').text).toMatch(/25\d of 256 are open/)
  for (const socket of sockets) socket.destroy()
  await expect.poll(() => readdirSync(`/proc/${pid}/fd`).length).toBeLessThan(100)
  expect(findCheck(await owner.run(['doctor', '--json']), 'descriptors').state).toBe('ok')
})

it('warns of a low limit before the service starts', async () => {
  const result = await runWithLimit(createOwnerShell(), 64, 'doctor', '--json')
  expect(findCheck(result, 'descriptors')).toMatchObject({
    text: expect.stringContaining('of 64'),
    remedy: expect.stringContaining('ulimit'),
  })
})
