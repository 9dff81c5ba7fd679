import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { createActionClient } from '../../../plugins/lib/action-client.ts'
import { getProcessStartTime } from '../../../plugins/lib/process-table.ts'
import { handOffChat } from '../../kit/suites/handoff.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { addGoalHelpers, createGitDirectory, startProjectChat } from '../../support/goals.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

/** Records its pid, and exits with the code in the file `exit-code` once that exists. */
const BLOCKING_CHECK =
  'echo $$ > pid.tmp; mv pid.tmp pid; until [ -s exit-code ]; do sleep 0.02; done; exit $(cat exit-code)'

async function readPid(directory, name = 'pid') {
  await expect.poll(() => existsSync(join(directory, name))).toBe(true)
  const pid = Number(readFileSync(join(directory, name), 'utf8'))
  rmSync(join(directory, name))
  return pid
}
const waitForExit = (pid) => expect.poll(() => getProcessStartTime(pid)).toBeUndefined()

it('keeps the goal active and the queue held until the check passes', async () => {
  const { chat, directory } = await startProjectChat()
  await chat.startGoal({ checkCommand: 'cat done.txt' })
  await chat.queue('next')
  const failedClaim = await chat.claimCompletion()
  expect(failedClaim).toMatchObject({
    status: 'active',
    lastCheck: { exitCode: 1, output: expect.stringContaining('done.txt') },
  })
  expect(failedClaim.feedback).toContain('exited with code 1')
  expect((await chat.call('turn_completed')).status).toBe('goal_unfinished')
  expect(await chat.queued()).toEqual(['next'])

  writeTestFile(directory, 'done.txt', 'ok')
  expect(await chat.claimCompletion()).toMatchObject({ status: 'completed', lastCheck: { exitCode: 0, output: 'ok' } })
  expect((await chat.call('turn_completed')).messages).toMatchObject([{ text: 'next' }])
})

it('bounds the output, withholds secrets, and reports a missing command', async () => {
  vi.stubEnv('CHECK_TEST_SECRET', 'hunter2')
  vi.stubEnv('BACKCHANNEL_MCP_TOKEN', 'hunter3')
  onTestFinished(() => vi.unstubAllEnvs())
  const commandAgents = { codex: { env: { KEY: '${env:CHECK_TEST_SECRET}' } } }
  const { chat } = await startProjectChat({ config: { commandAgents } })

  await chat.startGoal({ checkCommand: "yes | head -c 5000000; printf '\\033[31mthe end'; exit 2" })
  const { lastCheck } = await chat.claimCompletion()
  expect([lastCheck.exitCode, lastCheck.output.length, lastCheck.output.slice(-9)]).toEqual([2, 4000, 'y\nthe end'])

  await chat.startGoal({ checkCommand: 'echo "[$CHECK_TEST_SECRET$BACKCHANNEL_MCP_TOKEN]"; false' })
  expect((await chat.claimCompletion()).lastCheck.output).toBe('[]\n')

  await chat.startGoal({ checkCommand: 'no-such-program-for-the-check' })
  expect(await chat.claimCompletion()).toMatchObject({ status: 'active', lastCheck: { exitCode: 127 } })
})

it('fails at the timeout, and ends the whole process tree', async () => {
  const { service, chat, directory } = await startProjectChat()
  const detachedChild = `node -e 'const { pid } = child_process.spawn("sleep", ["600"], { detached: true }); fs.writeFileSync("p", "" + pid); fs.renameSync("p", "pid")'`
  await chat.startGoal({ checkCommand: `trap 'exit 0' TERM; ${detachedChild} & wait` })
  const claim = chat.claimCompletion()
  const pid = await readPid(directory)
  service.clock.advance(30 * 60_000)
  await claim
  await expect
    .poll(chat.getGoal)
    .toMatchObject({ status: 'active', lastCheck: { exitCode: null, description: 'timed out after 30 min' } })
  expect(getProcessStartTime(pid)).toBeUndefined()
})

it('discards a pass if the agent changed files while the check ran', async () => {
  const directory = createGitDirectory({ '.gitignore': 'pid*\nexit-code\n' })
  const { chat } = await startProjectChat({ directory, plugins: [createWorkToolPlugin()] })
  await chat.startGoal({ checkCommand: BLOCKING_CHECK })

  for (const expected of [
    { status: 'active', feedback: expect.stringContaining('Files changed') },
    // The second write has the same content.
    { status: 'completed' },
  ]) {
    const claim = chat.claimCompletion()
    await readPid(directory)
    await chat.call('build')
    writeTestFile(directory, 'app.js', 'unchecked')
    writeTestFile(directory, 'exit-code', '0')
    expect(await claim).toMatchObject(expected)
    rmSync(join(directory, 'exit-code'))
  }
})

it('reports the result of a check that outlasts the tool call', async () => {
  const { service, chat, directory } = await startProjectChat()
  await chat.startGoal({ checkCommand: BLOCKING_CHECK })

  for (const [exitCode, expected] of [
    ['1', { status: 'active', feedback: expect.stringContaining('code 1') }],
    ['0', { status: 'completed', summary: 'All tests pass.' }],
  ]) {
    const claim = chat.claimCompletion()
    await readPid(directory)
    service.clock.advance(25_000)
    expect(await claim).toMatchObject({ status: 'active', runningGate: 'checkCommand' })
    const wait = chat.call('turn_completed')
    await expect.poll(chat.summary).toMatchObject({ listening: true })
    writeTestFile(directory, 'exit-code', exitCode)
    expect((await wait).status).toBe('goal_changed')
    expect(await chat.call('goal_read')).toMatchObject({ ...expected, turns: 1 })
    rmSync(join(directory, 'exit-code'))
  }
})

it('cancels the check when the goal is edited, stopped or handed off', async () => {
  const { service, chat, directory } = await startProjectChat()
  await chat.startGoal({ checkCommand: `trap 'exit 0' TERM; ${BLOCKING_CHECK}` })
  await chat.queue('next')
  for (const interrupt of [
    () => chat.act('goal.set', { markdown: 'Ship more' }),
    () => chat.act('chat.stop'),
    () => handOffChat(service, chat),
  ]) {
    await chat.act('goal.run')
    const claim = chat.claimCompletion()
    const pid = await readPid(directory)
    await interrupt()
    await waitForExit(pid)
    expect((await claim).status).not.toBe('completed')
    const { status, lastCheck, runningGate } = await chat.getGoal()
    expect([status === 'completed', lastCheck, runningGate]).toEqual([false, undefined, undefined])
  }
  expect(await chat.queued()).toEqual(['next'])
})

it.for([
  ['in Git', createGitDirectory],
  ['outside Git', createTempDirectory],
])('pauses at the third identical failure with no change to the files, %s', async ([, createDirectory]) => {
  const { chat, directory } = await startProjectChat({ directory: createDirectory({ 'a.txt': '1' }) })
  await chat.startGoal({ checkCommand: 'echo $$ > check.log; echo "1 failed in $$ ms"; false' })
  const listStatuses = async (count) => {
    const statuses = []
    while (statuses.length < count) statuses.push((await chat.claimCompletion()).status)
    return statuses
  }
  expect(await listStatuses(2)).toEqual(['active', 'active'])
  writeTestFile(directory, 'a.txt', '22')
  expect(await listStatuses(3)).toEqual(['active', 'active', 'paused'])
  expect((await chat.getGoal()).reason).toMatch(/^The check failed 3 times in a row.*exited with code/)
  await chat.act('goal.run')
  expect(await listStatuses(1)).toEqual(['active'])
})

it('lets neither an agent nor a widget set, change or evade the check', async () => {
  let pluginContext
  const plugins = [definePlugin({ name: 'widget-caller', setup: (ctx) => void (pluginContext = ctx) })]
  const { service, chat, directory } = await startProjectChat({ plugins })
  const actAsWidget = createActionClient(pluginContext, { kind: 'widget', chatId: chat.chatId, isReadOnly: false })
  const checkCommand = 'test -f done'
  const { revision } = await chat.startGoal({ checkCommand })

  for (const [name, input] of [
    ['goal.set', { markdown: 'Easy', checkCommand: 'true' }],
    ['goal.set', { markdown: 'Easy', checkCommand: null }],
    ['goal.clear', {}],
    ['chat.send', { id: 'clear', text: '/goal clear' }],
  ])
    await expect(actAsWidget(name, input)).rejects.toMatchObject({ code: 'owner_only' })
  await expect(actAsWidget('goal.enqueue', { id: 'a', markdown: 'Easy' })).rejects.toMatchObject({ kind: 'forbidden' })
  await chat.call('goal_set', { requestId: 'a', expectedRevision: revision, markdown: 'Easy', checkCommand: 'true' })
  await chat.call('goal_set', { requestId: 'b', expectedRevision: revision, markdown: 'Easy' })
  expect(await actAsWidget('goal.set', { markdown: 'Easier' })).toMatchObject({ checkCommand })
  await chat.act('goal.clear')
  await chat.act('goal.restore')

  const successor = addGoalHelpers(service.chatWith(chat.chatId))
  await successor.call('continue_task', { continuationToken: (await chat.act('chat.handoff')).continuationToken })
  expect(await successor.claimCompletion()).toMatchObject({ status: 'active', checkCommand })

  writeTestFile(directory, 'done', '')
  const completedClaim = await successor.claimCompletion()
  const input = { requestId: 'c', expectedRevision: completedClaim.revision, markdown: 'More' }
  const nextGoal = await successor.call('goal_set', input)
  expect([completedClaim.status, nextGoal.checkCommand, nextGoal.lastCheck]).toEqual([
    'completed',
    checkCommand,
    undefined,
  ])
})

it('pauses instead of completing while the plugin is off, until the owner removes the check', async () => {
  const { service, chat, config } = await startProjectChat()
  await chat.startGoal({ checkCommand: 'true' })
  service.configure({ ...config, plugins: { 'goal-check': false } })
  await service.restart()
  expect(await chat.claimCompletion()).toMatchObject({
    status: 'paused',
    reason: expect.stringContaining('not running'),
  })
  await expect(chat.act('goal.set', { markdown: 'Ship it', checkCommand: 'ls' })).rejects.toThrow(
    'checkCommand: unknown key',
  )
  await chat.startGoal({ checkCommand: null })
  expect((await chat.claimCompletion()).status).toBe('completed')
})

it('runs in no directory that the agent chose, and remembers the command for the project', async () => {
  const { service, chat: firstChat } = await startProjectChat()
  await firstChat.act('goal.set', { markdown: 'Ship it', checkCommand: 'npm test' })
  const chat = addGoalHelpers(await service.openChat('On it.'))
  await chat.startGoal({ checkCommand: 'true' })
  expect((await chat.claimCompletion()).reason).toContain('no directory')

  await chat.act('goal.run')
  await chat.call('chat_open', { project: 'app' })
  expect((await chat.claimCompletion()).reason).toContain('joined the project "app"')
  expect((await chat.act('goal.getCheckDefaults')).checkCommand).toBe('npm test')
  await chat.act('goal.run')
  expect((await chat.claimCompletion()).status).toBe('completed')

  for (const [options, message] of [
    [{ checkCommand: 1 }, 'checkCommand: must be a string'],
    [{ checkCommand: 'a\0b' }, 'checkCommand: must look like'],
    [{ checkComand: 'ls' }, 'did you mean "checkCommand"'],
  ])
    await expect(chat.act('goal.set', { markdown: 'Again', ...options })).rejects.toThrow(message)
})
