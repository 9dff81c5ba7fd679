import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { getProcessStartTime } from '../../plugins/lib/process-table.ts'
import { packageRoot } from '../../plugins/lib/package.ts'
import { signalProcess } from '../../plugins/lib/processes.ts'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'

/** Ignores SIGTERM and the end of its stdin, as does its child. It never ends its first turn, but ends a later one. */
const PROGRAM = `#!/bin/sh
read -r line
echo "$line" | sed 's/.*"id":\\("[^"]*"\\).*/{"started":\\1}/'
if [ -e pids ]; then echo '{"text":"Resumed"}'; echo '{"ended":"done"}'; exec cat; fi
trap '' TERM
sleep 60 &
echo "$$ $!" > pids.tmp && mv pids.tmp pids
wait`

it("terminates a live session's process group after a SIGKILL of the service, and resumes its turn", async () => {
  const directory = createTempDirectory()
  writeFileSync(join(directory, 'line-agent'), PROGRAM, { mode: 0o755 })
  const plugins = { 'line-agent': join(packageRoot, 'examples/line-agent.js') }
  const env = { HOME: directory, PATH: directory + delimiter + process.env.PATH }
  const service = await startBuiltService({ plugins, projects: { app: directory } }, env)
  const chat = service.chatWith((await service.act('chat.create', { agent: 'line', project: 'app' })).chatId)
  await chat.steer('Work')
  await expect.poll(() => existsSync(join(directory, 'pids'))).toBe(true)
  const pids = readFileSync(join(directory, 'pids'), 'utf8').split(' ').map(Number)
  const listLivePids = () => pids.filter((pid) => getProcessStartTime(pid))
  onTestFinished(() => listLivePids().forEach((pid) => signalProcess(pid, 'SIGKILL')))
  await expect.poll(chat.receipts).toEqual(['acknowledged'])
  expect(listLivePids()).toHaveLength(2)

  await service.stop('SIGKILL')
  // Well below the 60 s after which the program would end by itself.
  await expect.poll(listLivePids, { timeout: 20_000 }).toEqual([])

  await service.start()
  await expect.poll(chat.texts).toContain('Resumed')
})
