import { expect, it, onTestFinished } from 'vitest'
import { Db } from '../../../plugins/contracts/index.ts'
import { getProcessStartTime } from '../../../plugins/lib/process-table.ts'
import { createCommandAgent, createCommandChat } from '../../support/commands.js'
import { writeTestFile } from '../../support/directories.js'
import { startService } from '../../support/service.js'
import { createShellAgent, runAgent } from './support.js'

async function startAgent(prompt) {
  const agent = createCommandAgent()
  const service = await startService({ config: agent.config })
  const chat = await createCommandChat(service)
  await chat.steer(prompt)
  await expect.poll(agent.runs).toHaveLength(1)
  await expect.poll(async () => (await chat.act('wake.history')).wakes[0].state).toBe('accepted')
  const db = await service.kernel.use(Db)
  const setWritable = (isWritable) => db.prepare(`PRAGMA query_only = ${!isWritable}`).run()
  return { ...agent, service, chat, setWritable }
}

it('saves the answer of an agent that exits while the database is read-only, exactly once, and continues with the queue', async () => {
  const { service, chat, directory, runs, setWritable } = await startAgent('nap\nsay Answer')
  await chat.queue('say Next')
  setWritable(false)
  writeTestFile(directory, 'wake-up', '')
  await expect.poll(() => service.logged.map(({ msg }) => msg).join()).toMatch(/write failed|not saved/)
  setWritable(true)
  await expect.poll(chat.texts).toEqual(['nap\nsay Answer', 'Answer', 'say Next', 'Next'])
  expect(runs()).toHaveLength(2)
})

it('terminates the agent at Stop while the database is read-only, and does not start it again', async () => {
  const { service, chat, runs, setWritable } = await startAgent('hang')
  setWritable(false)
  await chat.act('chat.stop').catch(() => {})
  await expect.poll(() => getProcessStartTime(runs()[0].pid)).toBeUndefined()
  setWritable(true)
  await expect.poll(() => chat.act('workspace.get')).toEqual({ agentProcess: 'exited' })
  expect((await chat.summary()).stopped).toBe(true)
  await service.clock.pass(600_000)
  expect(runs()).toHaveLength(1)
})

/** Leaves a child in a session of its own, and one that stays in the group with an empty environment. */
async function spawnBackgroundProcesses(service) {
  const { chat, reply } = await runAgent(service, 'forker')
  const pids = reply.text.split('\n').map(Number)
  const listAlivePids = () => pids.filter((pid) => getProcessStartTime(pid))
  onTestFinished(() => listAlivePids().forEach((pid) => process.kill(pid)))
  expect(listAlivePids()).toHaveLength(2)
  return { chat, listAlivePids }
}
const forkingAgent = createShellAgent(
  'for wrapper in setsid "env -i"; do $wrapper sleep 60 >/dev/null 2>&1 & echo $!; done',
)

it('terminates the background processes of a finished run at Stop, at deletion and at shutdown, and no others', async () => {
  const config = { commandAgents: { forker: forkingAgent } }
  const service = await startService({ config })
  const [stopped, deleted, remaining] = await Promise.all([1, 2, 3].map(() => spawnBackgroundProcesses(service)))
  const ofOtherService = await spawnBackgroundProcesses(await startService({ config }))

  await stopped.chat.act('chat.stop')
  await deleted.chat.act('chat.delete')
  await expect.poll(() => [...stopped.listAlivePids(), ...deleted.listAlivePids()]).toEqual([])
  expect(remaining.listAlivePids()).toHaveLength(2)
  await service.stop()
  expect(remaining.listAlivePids()).toEqual([])
  await service.start()
  await runAgent(service, 'forker')
  expect(ofOtherService.listAlivePids()).toHaveLength(2)
})
