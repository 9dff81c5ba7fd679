import { randomUUID } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import { Conversations } from '../../../plugins/contracts/index.ts'
import { getTexts } from '../../support/clients.js'
import { startService } from '../../support/service.js'

async function startSession(config, sessionKey = 'backchannel/session') {
  const service = await startService({ config })
  const session_id = randomUUID()
  const call = service.conversation({ [sessionKey]: session_id })
  const chat = service.chatWith((await call('chat_write', { message: 'On it.' })).chatId, call)

  const postEvent = (body, token = service.agent().token) =>
    fetch(`${service.agent().origin}/hook`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    })
  async function sendEvent(hook_event_name, fields, token) {
    const response = await postEvent({ hook_event_name, session_id, ...fields }, token)
    expect(response.status).toBe(200)
    return (await response.json()).hookOutput
  }
  const sendToolUse = async (fields, token) =>
    (await sendEvent('PostToolUse', { tool_name: 'Bash', ...fields }, token))?.hookSpecificOutput.additionalContext
  const sendStop = async (fields, token) => (await sendEvent('Stop', fields, token))?.reason
  async function runGoal(fields) {
    await chat.act('goal.set', { markdown: 'Ship', ...fields })
    return chat.act('goal.run')
  }
  return { service, chat, postEvent, sendEvent, sendToolUse, sendStop, runGoal }
}

describe("the agent's own tool call", () => {
  it.each(['backchannel/session', 'threadId'])('counts as presence and work, by %s', async (sessionKey) => {
    const { service, chat, sendToolUse, sendStop } = await startSession({}, sessionKey)
    await sendStop()
    service.clock.advance(400_000)
    expect(await chat.summary()).toMatchObject({ presence: 'offline', activity: 'idle' })
    expect(await sendToolUse()).toBeUndefined()
    expect(await chat.summary()).toMatchObject({ presence: 'online', activity: 'working', calls: 1 })
  })

  it('returns a notice for a steer, without its text, and none for a queued message', async () => {
    const { chat, sendToolUse } = await startSession()
    await chat.queue('later')
    expect(await sendToolUse()).toBeUndefined()
    await chat.steer('use metres')
    expect(await sendToolUse()).toBe('Backchannel: The owner has sent a message: call chat_read before you go on.')
    expect(await chat.receipts()).toEqual(['saved'])
    await chat.call('chat_read')
    expect(await sendToolUse()).toBeUndefined()
  })

  it('returns the rollout, goal and Stop notices', async () => {
    const { chat, sendToolUse, runGoal } = await startSession({ agentChat: { rolloutReminderInterval: 2 } })
    expect(await sendToolUse()).toContain('rollout_update')
    await runGoal()
    expect(await sendToolUse()).toContain('goal_read')
    await chat.act('chat.stop')
    expect(await sendToolUse()).toContain('pressed Stop')
  })

  it('counts in a subagent, which gets no notice', async () => {
    const { chat, sendToolUse } = await startSession()
    await chat.steer('for the main agent')
    expect(await sendToolUse({ agent_id: 'a1' })).toBeUndefined()
    expect((await chat.summary()).calls).toBe(1)
  })

  it("excludes Backchannel's tools, under any server name", async () => {
    const { chat, sendToolUse, sendStop } = await startSession()
    await sendStop()
    for (const tool_name of ['mcp__backchannel__read_file', 'mcp__line__turn_completed'])
      await sendToolUse({ tool_name })
    expect(await chat.summary()).toMatchObject({ activity: 'idle', calls: 0 })
    await sendToolUse({ tool_name: 'mcp__tracker__list' })
    expect((await chat.summary()).activity).toBe('working')
  })
})

describe('the Stop event', () => {
  it('releases the queue one message at a time, even after long inactivity', async () => {
    const { service, chat, sendStop } = await startSession()
    await chat.queue('first')
    await chat.queue('second')
    service.clock.advance(3600_000)
    for (const text of ['first', 'second']) {
      const reason = await sendStop()
      expect(reason).toContain('chat_read')
      expect(reason).not.toContain(text)
      expect(getTexts(await chat.call('chat_read'))).toEqual([text])
    }
    expect(await sendStop()).toBeUndefined()
    expect(await chat.receipts()).toEqual(['acknowledged', 'acknowledged'])
    expect((await chat.summary()).activity).toBe('idle')
  })

  it('sends at most three reminders for an unread message, and keeps the message', async () => {
    const { chat, sendToolUse, sendStop } = await startSession()
    await chat.steer('hello?')
    await chat.queue('later')
    const wasContinued = []
    for (let turn = 0; turn < 5; turn++) {
      await sendToolUse()
      wasContinued.push(!!(await sendStop()))
    }
    expect(wasContinued).toEqual([true, true, true, false, false])
    expect(await chat.queued()).toEqual(['later'])
    await chat.steer('please')
    expect(await sendStop()).toContain('chat_read')
    expect(getTexts(await chat.call('chat_read'))).toEqual(['hello?', 'please'])
  })

  it('keeps the queue private while a question is open', async () => {
    const { chat, sendStop } = await startSession()
    await chat.queue('later')
    await chat.call('chat_write', { message: 'Which?', question: true })
    expect(await sendStop()).toBeUndefined()
    expect(await chat.summary()).toMatchObject({ activity: 'waiting', queued: 1 })
  })

  it('completes nothing while a subagent runs in the background, unlike a shell', async () => {
    const { chat, sendStop } = await startSession()
    const shell = { type: 'shell' }
    const withSubagent = { background_tasks: [shell, { type: 'subagent' }] }
    await chat.queue('next')
    expect(await sendStop(withSubagent)).toBeUndefined()
    await chat.steer('a steer')
    expect(await sendStop(withSubagent)).toContain('chat_read')
    expect(getTexts(await chat.call('chat_read'))).toEqual(['a steer'])
    expect(await sendStop(withSubagent)).toBeUndefined()
    expect(await chat.summary()).toMatchObject({ activity: 'working' })

    expect(await sendStop({ background_tasks: [shell] })).toContain('chat_read')
    expect(getTexts(await chat.call('chat_read'))).toEqual(['next'])
  })

  it('is never blocked after the owner pressed Stop', async () => {
    const { chat, sendStop, runGoal } = await startSession()
    await runGoal()
    await chat.steer('unread')
    await chat.act('chat.stop')
    expect(await sendStop()).toBeUndefined()
  })

  it('continues an active goal until its budget is exhausted', async () => {
    const { chat, sendToolUse, sendStop, runGoal } = await startSession()
    await runGoal({ turnBudget: 6 })
    await chat.queue('later')
    let turnCount = 0
    while (turnCount < 20 && (await sendStop())) {
      await sendToolUse()
      turnCount++
    }
    expect(turnCount).toBe(6)
    expect(await chat.act('goal.get')).toMatchObject({ status: 'paused', turns: 6 })
    expect(await chat.queued()).toEqual(['later'])
  })

  it('pauses a goal after three turns in a row without work, and resets the count on Resume', async () => {
    const { chat, sendToolUse, sendStop, runGoal } = await startSession()
    await runGoal()
    const runIdleTurns = async (count) => {
      for (let turn = 0; turn < count; turn++) {
        expect(await sendStop()).toContain('goal_read')
        await chat.call('goal_read')
      }
    }
    await runIdleTurns(3)
    await sendToolUse()
    await runIdleTurns(3)
    expect(await sendStop()).toBeUndefined()
    expect(await chat.act('goal.get')).toMatchObject({
      status: 'paused',
      reason: 'The agent did no work in 3 turns in a row.',
    })
    expect((await chat.messages()).filter(({ label }) => label === 'Goal paused')).toHaveLength(1)
    await chat.act('goal.run')
    await runIdleTurns(3)
  })

  it('lets the agent of a blocked goal stop', async () => {
    const { chat, sendStop, runGoal } = await startSession()
    const { revision } = await runGoal()
    await chat.call('goal_finish', { expectedRevision: revision, status: 'blocked', reason: 'No key.' })
    expect(await sendStop()).toBeUndefined()
    expect((await chat.act('goal.get')).status).toBe('blocked')
  })

  it('works with goals and notifications disabled', async () => {
    const { chat, sendStop } = await startSession({ plugins: { goals: false, notifications: false } })
    expect(await sendStop()).toBeUndefined()
    expect((await chat.summary()).activity).toBe('idle')
  })
})

it('ignores a conversation that never used Backchannel', async () => {
  const { service, chat, sendEvent } = await startSession()
  await chat.steer('not for the unknown session')
  for (const event of ['PostToolUse', 'Stop', 'PermissionRequest', 'Notification', 'SomethingNew']) {
    expect(await sendEvent(event, { session_id: 'unknown', tool_name: 'Bash' })).toBeUndefined()
  }
  expect((await service.act('chat.list')).chats).toMatchObject([{ calls: 0 }])
})

it('notifies a retired conversation once, and lets it stop', async () => {
  const { service, chat, sendToolUse, sendStop } = await startSession()
  const { continuationToken } = await chat.act('chat.handoff')
  await service.conversation()('continue_task', { continuationToken })
  await chat.steer('for the new conversation')
  expect(await sendToolUse()).toContain('moved to another conversation')
  expect([await sendToolUse(), await sendStop()]).toEqual([undefined, undefined])
})

it('only returns notices to an agent that a driver started', async () => {
  const { service, chat, sendToolUse, sendStop } = await startSession()
  const token = (await service.kernel.use(Conversations)).issueBoundToken(chat.chatId)
  await chat.steer('a steer')
  expect(await sendToolUse({ session_id: 'any' }, token)).toContain('chat_read')
  expect(await sendStop({ session_id: 'any' }, token)).toBeUndefined()
  expect((await chat.summary()).calls).toBe(0)
})

it('rejects the owner token, and an invalid event', async () => {
  const { service, postEvent } = await startSession()
  expect((await postEvent({}, service.owner().token)).status).toBe(401)
  expect((await postEvent({ hook_event_name: 'Stop' })).status).toBe(400)
})

describe('a session that has ended', () => {
  it('on an API error shows the error and needs the owner, until it works again', async () => {
    const { service, chat, sendEvent, sendToolUse } = await startSession()
    await chat.queue('next task')
    await sendEvent('StopFailure', { error: 'rate_limit', last_assistant_message: 'API Error: Rate limit reached' })
    await service.restart()
    expect(await chat.summary()).toMatchObject({ needsOwner: true, status: 'needs_owner', queued: 1 })
    expect((await chat.messages()).at(-1)).toMatchObject({
      role: 'warning',
      text: expect.stringContaining('Rate limit reached'),
    })
    await sendToolUse()
    expect(await chat.summary()).toMatchObject({ status: 'working', holds: [] })
  })

  it.each(['Stop', 'SessionEnd'])('with %s is not working on a later message', async (eventName) => {
    const { chat, sendEvent } = await startSession()
    await sendEvent(eventName)
    await chat.steer('one more thing')
    expect((await chat.summary()).status).toBe('not_listening')
  })

  it('and is continued for a message is working', async () => {
    const { chat, sendStop } = await startSession()
    await chat.queue('next task')
    expect(await sendStop()).toContain('chat_read')
    expect((await chat.summary()).status).toBe('working')
  })
})
