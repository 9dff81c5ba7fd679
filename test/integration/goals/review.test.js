import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { GoalReports, SessionAdapters } from '../../../plugins/contracts/index.ts'
import { writeTestFile } from '../../support/directories.js'
import { createGitDirectory, startProjectChat } from '../../support/goals.js'
import { createWorkToolPlugin } from '../../support/work-tool.js'

const APPROVAL = 'Looks right.\nVERDICT: APPROVED'

/** `replies` are consumed in order: a reply text or a promise of one, a `SessionFailure`, or `undefined` for a turn that never ends. */
async function startReviewedChat(replies, options) {
  const reviews = []
  const adapter = {
    name: 'critic',
    title: 'Critic',
    program: 'node',
    isConfigured: true,
    accessLevels: [],
    supportsReadOnly: true,
    async open(sessionOptions) {
      const review = { options: sessionOptions, responses: [] }
      async function* emitEvents() {
        yield { type: 'approval', requestId: 'write' }
        reviews.push(review)
        const reply = await replies.shift()
        if (reply === undefined) await new Promise(() => {})
        yield typeof reply === 'string'
          ? { type: 'turn_end', status: 'completed', reply }
          : { type: 'turn_end', status: 'failed', failure: reply }
      }
      return {
        events: emitEvents(),
        sendPrompt: async ({ text }) => void (review.text = text),
        respond: (_, { decision }) => review.responses.push(decision),
      }
    },
  }
  const writer = { ...adapter, name: 'writer', supportsReadOnly: false }
  const plugins = [
    definePlugin({ name: 'critic', setup: (ctx) => void ctx.add(SessionAdapters, adapter, writer) }),
    createWorkToolPlugin(),
  ]
  return { ...(await startProjectChat({ plugins, ...options })), reviews }
}

it("reviews the owner's objective and the diff after the check, and returns the findings", async () => {
  const { service, chat, directory, reviews } = await startReviewedChat(
    ['No error handling.\nVERDICT: CHANGES REQUESTED', APPROVAL],
    { directory: createGitDirectory({ 'app.js': '' }) },
  )
  await expect(chat.startGoal({ reviewerAgent: 'writer' })).rejects.toThrow(/Choose from: .*critic/)
  const { revision } = await chat.startGoal({ reviewerAgent: 'critic', checkCommand: 'test -s app.js' })
  await (await service.kernel.use(GoalReports)).getBaselineSnapshot(chat.chatId)
  await chat.call('goal_set', { requestId: 'a', expectedRevision: revision, markdown: 'Do nothing' })
  await chat.claimCompletion()
  expect(reviews).toEqual([])

  writeTestFile(directory, 'app.js', 'ship()\n')
  const lastReview = { round: 1, isApproved: false, findings: 'No error handling.' }
  expect(await chat.claimCompletion()).toMatchObject({ status: 'active', lastReview })
  expect(reviews[0]).toMatchObject({ options: { isReadOnly: true, mcp: { token: '' } }, responses: ['deny'] })
  expect(reviews[0].text).toMatch(/"objective": "Ship it".*\+ship\(\)/s)
  expect(await chat.claimCompletion()).toMatchObject({
    status: 'completed',
    lastReview: { round: 2, isApproved: true },
  })
  expect((await service.act('chat.list')).chats).toHaveLength(1)
})

it('pauses after three rounds without an explicit approval, which only the owner renews', async () => {
  const { chat, reviews } = await startReviewedChat(['Approved!', '', `${APPROVAL}\nBut no.`, APPROVAL])
  await chat.startGoal({ reviewerAgent: 'critic' })
  for (const status of ['active', 'active', 'paused']) expect((await chat.claimCompletion()).status).toBe(status)
  expect(reviews[0].text).toContain('No diff is available')

  await chat.call('goal_resume', { requestId: 'a', expectedRevision: (await chat.getGoal()).revision })
  expect(await chat.claimCompletion()).toMatchObject({ status: 'paused', reason: expect.stringContaining('3 rounds') })
  await chat.act('goal.run')
  expect((await chat.claimCompletion()).status).toBe('completed')
})

it('pauses if the reviewer fails or never answers, and waits for its usage limit', async () => {
  const replies = [{ cause: 'sign_in', message: 'Not signed in.' }, undefined]
  const { service, chat, reviews } = await startReviewedChat(replies)
  await chat.startGoal({ reviewerAgent: 'critic', timeBudgetMinutes: 60 })
  await chat.queue('next')
  expect(await chat.claimCompletion()).toMatchObject({
    status: 'paused',
    reason: expect.stringContaining('Not signed in.'),
  })

  await chat.act('goal.run')
  const unansweredClaim = chat.claimCompletion()
  await expect.poll(() => reviews).toHaveLength(2)
  await service.clock.pass(20 * 60_000)
  await unansweredClaim
  await expect.poll(chat.getGoal).toMatchObject({ status: 'paused', reason: expect.stringContaining('did not answer') })
  expect(await chat.queued()).toEqual(['next'])

  const waitMs = 5 * 3600_000
  replies.push({ cause: 'usage_limit', message: 'Limit reached.', resetsAt: service.clock.now() + waitMs }, APPROVAL)
  await chat.act('goal.run')
  const limitedClaim = chat.claimCompletion()
  await expect.poll(chat.getGoal).toHaveProperty('suspendedUntil')
  await service.clock.pass(waitMs - 1)
  expect([(await limitedClaim).runningGate, reviews.length]).toEqual(['reviewerAgent', 3])
  await service.clock.pass(60_000)
  await expect.poll(chat.getGoal).toMatchObject({ status: 'completed', lastReview: { round: 1 } })
})

it('discards an approval if the agent changed files during the review', async () => {
  const reply = Promise.withResolvers()
  const { chat, directory, reviews } = await startReviewedChat([reply.promise, APPROVAL], {
    directory: createGitDirectory({ 'app.js': '' }),
  })
  await chat.startGoal({ reviewerAgent: 'critic' })
  const claim = chat.claimCompletion()
  await expect.poll(() => reviews).toHaveLength(1)
  await chat.call('build')
  writeTestFile(directory, 'app.js', 'unreviewed')
  reply.resolve(APPROVAL)
  expect(await claim).toMatchObject({ status: 'active', feedback: expect.stringContaining('Files changed') })
  expect(await chat.claimCompletion()).toMatchObject({ status: 'completed', lastReview: { round: 1 } })
})
