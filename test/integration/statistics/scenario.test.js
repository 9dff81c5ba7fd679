// Scenarios through real MCP calls, the hooks plugin's route and a driver. The comments derive each expected value.
import { beforeEach, expect, it, vi } from 'vitest'
import { AgentEnded, Db } from '../../../plugins/contracts/index.ts'
import { definePlugin } from '../../../kernel/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import { startWithDriver, createUnsentOutcome } from '../../support/scripted-driver.js'
import { startService } from '../../support/service.js'

const MINUTE_MS = 60_000
const HOUR_MS = 60 * MINUTE_MS

beforeEach(() => {
  vi.stubEnv('TZ', 'UTC')
  return () => vi.unstubAllEnvs()
})

const createRow = (name, turns, activeMinutes, waitingMinutes, calls, goals) => ({
  name,
  turns,
  activeMs: activeMinutes * MINUTE_MS,
  waitingMs: waitingMinutes * MINUTE_MS,
  calls,
  goals,
})

/** A terminal agent: MCP calls and hook events that share a session id. */
async function openTerminalChat(service, project) {
  const call = service.conversation({ 'backchannel/session': `session-${project}` })
  const chat = service.chatWith((await call('chat_open', { project })).chatId, call)
  async function sendHookEvent(event, fields) {
    const response = await fetch(`${service.agent().origin}/hook`, {
      method: 'POST',
      headers: { authorization: `Bearer ${service.agent().token}` },
      body: JSON.stringify({ hook_event_name: event, session_id: `session-${project}`, ...fields }),
    })
    expect(response.status).toBe(200)
  }
  return { ...chat, sendHookEvent, runTool: () => sendHookEvent('PostToolUse', { tool_name: 'Bash' }) }
}

it('matches a worked scenario of two chats over two days', async () => {
  const service = await startService({
    config: { projects: { shop: createTempDirectory(), blog: createTempDirectory() } },
  })
  const passMinutes = (minutes) => service.clock.pass(minutes * MINUTE_MS)

  // 12:00, shop. A greeting does not count as a turn.
  const shopChat = await openTerminalChat(service, 'shop') // call 1
  await shopChat.call('chat_write', { message: 'Hello.' }) // call 2
  await passMinutes(1) // active 1
  await shopChat.sendHookEvent('Stop')

  // After the agent's turn has ended, active time starts at its next tool call, not at the owner's message.
  await shopChat.steer('Fix the cart')
  await passMinutes(2)
  await shopChat.call('chat_read') // call 3
  await passMinutes(2) // active 3
  await shopChat.runTool() // call 4
  await shopChat.sendHookEvent('PostToolUse', { tool_name: 'mcp__backchannel__chat_read' }) // call 3 again
  await passMinutes(1) // active 4
  await shopChat.call('chat_write', { message: 'Keep the coupon?', question: true }) // call 5
  await shopChat.sendHookEvent('Stop')
  await passMinutes(20) // waiting 20
  await shopChat.steer('Yes')
  await shopChat.call('chat_read') // call 6
  await passMinutes(2) // active 6
  await shopChat.call('chat_write', { message: 'Fixed.' }) // call 7
  await shopChat.sendHookEvent('Stop') // turn 1

  // A stopped request does not count as a turn, and stopped time is neither active nor waiting.
  await shopChat.steer('Rewrite it')
  await shopChat.call('chat_read') // call 8
  await passMinutes(1) // active 7
  await shopChat.act('chat.stop')
  await shopChat.call('turn_completed') // call 9
  await passMinutes(31)

  // 13:00, blog. A stalled goal is active only until its agent shows as away, after 3 minutes.
  const blog = await openTerminalChat(service, 'blog') // call 1
  await blog.act('goal.set', { markdown: 'Publish' })
  const { revision } = await blog.act('goal.run')
  await blog.call('goal_read') // call 2
  await passMinutes(10 * 60) // active 3
  await blog.call('goal_finish', { expectedRevision: revision, status: 'blocked', reason: 'No key' }) // call 3
  await passMinutes(90) // 23:00 to 0:30: waiting 60 on the first day, 30 on the second
  const resumedGoal = await blog.act('goal.run')
  await blog.runTool() // second day: call 1
  await passMinutes(2) // active 2
  await blog.call('goal_finish', { expectedRevision: resumedGoal.revision, status: 'completed' }) // call 2, goal 1
  await blog.sendHookEvent('Stop') // turn 1

  // The open span is split when the chat moves, and is kept when the chat is deleted.
  await blog.call('chat_write', { message: 'Announce it?', question: true }) // call 3
  await passMinutes(5) // waiting 35
  await blog.act('chat.setProject', { project: 'shop' })
  await passMinutes(4) // waiting 4, for shop
  const beforeDeletion = await service.act('statistics.get')
  await blog.act('chat.delete')
  await passMinutes(60)

  const report = await service.act('statistics.get')
  expect(report).toEqual(beforeDeletion)
  expect(report.byDay).toEqual([createRow('2030-01-01', 1, 10, 80, 12, 0), createRow('2030-01-02', 1, 2, 39, 3, 1)])
  expect(report.byProject).toEqual([createRow('blog', 1, 5, 95, 6, 1), createRow('shop', 1, 7, 24, 9, 0)])
  expect({ name: '', ...report.total }).toEqual(createRow('', 2, 12, 119, 15, 1))
  expect(await service.act('statistics.get', { days: 2 })).toEqual(report)
  expect((await service.act('statistics.get', { days: 1 })).byProject).toEqual([
    createRow('blog', 1, 2, 35, 3, 1),
    createRow('shop', 0, 0, 4, 0, 0),
  ])
})

it('counts a failed run as failed, and the time until the owner acts on a wake error as waiting', async () => {
  let reportAgentExit
  const reporter = definePlugin({
    name: 'ending-reporter',
    needs: { db: Db },
    setup(ctx, { db }) {
      reportAgentExit = (chatId, ending) => db.transaction(() => ctx.call(AgentEnded, { chatId, ending }))
    },
  })
  const failure = { kind: 'failed', message: 'It exited with code 1.' }
  const { service, driver, pass, pairedChat } = await startWithDriver({
    plugins: [reporter],
    config: { plugins: { retries: false } },
  })
  const chat = await pairedChat() // accepted 1
  reportAgentExit(chat.chatId, { kind: 'clean' })
  await pass(240)

  // The driver reports the first failure after the wake's outcome, and the second before it.
  await chat.steer('Build it')
  await pass(1)
  reportAgentExit(chat.chatId, failure) // failed 1
  await pass(600) // waiting 10 min
  driver.script.push(async (wake) => {
    wake.commit()
    reportAgentExit(chat.chatId, failure) // failed 2
    return { kind: 'accepted' }
  })
  await chat.act('wake.retry')
  await pass(120) // waiting 12 min
  driver.script.push(createUnsentOutcome('needs_owner'))
  await chat.act('wake.retry')
  await pass(180) // waiting 15 min

  const { total, wakes } = await service.act('statistics.get')
  expect(wakes).toEqual([
    { state: 'accepted', reason: '', count: 1 },
    { state: 'failed', reason: '', count: 2 },
    { state: 'unsent', reason: 'needs_owner', count: 1 },
  ])
  expect(total).toMatchObject({ turns: 0, activeMs: 0, waitingMs: 15 * MINUTE_MS })
})

it('counts no sleep, downtime or clock change as active time', async () => {
  const service = await startService()
  const chat = await service.openChat('On it.')
  async function workForOneMinute() {
    await chat.call('chat_write', { message: 'Step' })
    await service.clock.pass(MINUTE_MS)
  }
  await workForOneMinute()
  service.clock.jump(20 * HOUR_MS)
  await workForOneMinute()
  await service.stop()
  service.clock.advance(5 * HOUR_MS)
  await service.start()
  await workForOneMinute()
  service.clock.jump(-24 * HOUR_MS)
  await workForOneMinute()

  const allTime = await service.act('statistics.get')
  expect(allTime.byDay.map(({ activeMs }) => activeMs / MINUTE_MS)).toEqual([2, 2])
  expect(allTime.total.activeMs).toBe(4 * MINUTE_MS)
  expect((await service.act('statistics.get', { days: 1 })).total.activeMs).toBe(2 * MINUTE_MS)
})

it('counts the tool call that attaches a new conversation, and reports while the disk is full', async () => {
  const service = await startService()
  const { continuationToken } = await service.act('chat.create')
  await service.conversation()('continue_task', { continuationToken })
  await service.clock.pass(0)
  const db = await service.kernel.use(Db)
  db.prepare('PRAGMA query_only = ON').run()
  const report = await service.act('statistics.get').finally(() => db.prepare('PRAGMA query_only = OFF').run())
  expect(report.byAgent).toMatchObject([{ name: 'ChatGPT', calls: 1 }])
})
