import { expect, it } from 'vitest'
import { GoalChanged, GoalReports, Db, Usage } from '../../../plugins/contracts/index.ts'
import { findDirectoryPreparation } from '../../../plugins/lib/chat-directory.ts'
import { startControlledSessions } from '../../support/controlled-sessions.js'
import { writeTestFile } from '../../support/directories.js'
import { addGoalHelpers, createGitDirectory, startProjectChat } from '../../support/goals.js'

it("reports the check, and only the goal's own changes and cost", async () => {
  const directory = createGitDirectory({ 'app.js': 'a\n', 'check.sh': 'false\n' })
  const { service, chat } = await startProjectChat({ directory })
  const usage = await service.kernel.use(Usage)
  usage.recordUsage(chat.chatId, 'claude', { inputTokens: 5, costUsd: 1 })
  writeTestFile(directory, 'earlier.js', 'a\n')
  await chat.startGoal({ checkCommand: 'sh ./check.sh' })
  await (await service.kernel.use(GoalReports)).getBaselineSnapshot(chat.chatId)

  usage.recordUsage(chat.chatId, 'claude', { inputTokens: 7, costUsd: 0.5 })
  for (const name of ['app.js', 'app.test.js', 'check.sh']) writeTestFile(directory, name, 'true\n')
  await chat.claimCompletion()
  const { kind, data } = (await chat.messages()).at(-1)
  expect(kind).toBe('goal.completed')
  expect((await chat.act('goal.getReport', data)).report).toMatchObject({
    goal: { lastCheck: { command: 'sh ./check.sh', exitCode: 0 } },
    changes: {
      fileCount: 3,
      additions: 3,
      deletions: 2,
      testFiles: { paths: ['app.test.js'] },
      checkFiles: { paths: ['check.sh'] },
    },
    costUsd: 0.5,
    tokenCount: 7,
  })
})

it('adds the cost of the turn that completed the goal, and of no later turn', async () => {
  const { createChat, takeTurn } = await startControlledSessions()
  const chat = await createChat()
  async function endTurn(turn, costUsd) {
    turn.emit({ type: 'usage', usage: { outputTokens: 10, costUsd } })
    turn.end()
    await chat.waitForPhase('resting')
  }
  await chat.runGoal()
  const turn = await takeTurn()
  const { revision } = await addGoalHelpers({ call: turn.call }).claimCompletion()
  await endTurn(turn, 2)
  await chat.steer('One more thing.')
  await endTurn(await takeTurn(), 5)
  expect((await chat.act('goal.getReport', { revision })).report).toMatchObject({ costUsd: 2, tokenCount: 10 })
})

it('reports neither a check nor changes for an unchecked goal outside Git', async () => {
  const { service, chat } = await startProjectChat()
  await chat.startGoal()
  const { revision } = await chat.claimCompletion()
  const { report } = await chat.act('goal.getReport', { revision })
  expect([Object.keys(report), report.goal.lastCheck]).toEqual([['goal'], undefined])
  expect((await service.act('inbox.list')).finished.items[0]).not.toHaveProperty('isObjectiveRewritten')
})

it("reports the owner's objective if the agent rewrote it", async () => {
  const { service, chat } = await startProjectChat()
  const goal = await chat.startGoal({ markdown: 'Migrate 40 endpoints' })
  await chat.call('goal_set', { requestId: 'a', expectedRevision: goal.revision, markdown: 'Migrate 1 endpoint' })
  const { revision } = await chat.claimCompletion()
  expect((await chat.act('goal.getReport', { revision })).report).toMatchObject({
    ownerMarkdown: 'Migrate 40 endpoints',
    goal: { markdown: 'Migrate 1 endpoint' },
  })
  expect((await service.act('inbox.list')).finished.items).toMatchObject([{ isObjectiveRewritten: true }])
})

it('lets work begin only once the files at the start of the goal are recorded', async () => {
  const directory = createGitDirectory({ 'app.js': 'a\n' })
  const edit = Promise.withResolvers()
  // Edits as early as the wake for a queued goal, which is active from its creation, could start an agent.
  function setup(ctx, { db }) {
    async function editFile(chatId) {
      await findDirectoryPreparation(ctx, chatId)
      edit.resolve(writeTestFile(directory, 'app.test.js', 'true\n'))
    }
    ctx.on(GoalChanged, ({ chatId, goal }) => {
      if (goal.status === 'paused') db.afterCommit(() => void editFile(chatId))
    })
  }
  const { chat } = await startProjectChat({ directory, plugins: [{ name: 'editor', needs: { db: Db }, setup }] })
  await chat.startGoal()
  await edit.promise
  const { revision } = await chat.claimCompletion()
  const { report } = await chat.act('goal.getReport', { revision })
  expect(report.changes.testFiles.paths).toEqual(['app.test.js'])
})

it("reports a queued goal's first edit, however soon it follows the prompt", async () => {
  const directory = createGitDirectory({ 'app.js': 'a\n' })
  const { createChat, takeTurn } = await startControlledSessions({ projects: { app: directory } }, ({ text }) => {
    if (text.includes('Add a test')) writeTestFile(directory, 'app.test.js', 'true\n')
  })
  const chat = await createChat()
  await chat.runGoal()
  const turn = await takeTurn()
  await chat.act('goal.enqueue', { id: 'next', markdown: 'Add a test' })
  writeTestFile(directory, 'app.js', 'b\n')
  await turn.finishGoal()
  await (await takeTurn()).finishGoal()
  const { report } = await chat.act('goal.getReport', { revision: (await chat.getGoal()).revision })
  expect(report.changes).toMatchObject({ fileCount: 1, testFiles: { paths: ['app.test.js'] } })
})
