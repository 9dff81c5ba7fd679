import { writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { packageRoot } from '../../../plugins/lib/package.ts'
import { createTempDirectory } from '../../support/directories.js'
import { startService } from '../../support/service.js'

const PROGRAM = `#!/usr/bin/env node
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, prompt } = JSON.parse(line)
  for (const message of [{ started: id }, { text: 'You said: ' }, { text: prompt }, { ended: 'done' }]) {
    console.log(JSON.stringify(message))
  }
})`

it('offers the agent of examples/line-agent.js, and posts its reply', async () => {
  const directory = createTempDirectory()
  writeFileSync(join(directory, 'line-agent'), PROGRAM, { mode: 0o755 })
  vi.stubEnv('PATH', directory + delimiter + process.env.PATH)
  onTestFinished(() => vi.unstubAllEnvs())
  const plugins = { 'line-agent': join(packageRoot, 'examples/line-agent.js') }
  const service = await startService({ config: { plugins, projects: { app: directory } } })
  const chat = service.chatWith((await service.act('chat.create', { agent: 'line', project: 'app' })).chatId)
  await chat.steer('Hello')
  await expect.poll(chat.texts).toEqual(['Hello', 'You said: Hello'])
  expect(await chat.receipts()).toEqual(['acknowledged'])
})
