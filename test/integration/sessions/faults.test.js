import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { AgentEnded, Automation, Db, MessageAdded } from '../../../plugins/contracts/index.ts'
import { startSessionChat } from '../../support/sessions.js'

it('starts a new conversation with a handoff when the agent has lost the old one, and says so', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('say The password is kiwi')
  await chat.waitForLastText('The password is kiwi')
  await service.restart()
  rmSync(join(chat.directory, chat.readFile('session-id')))
  await chat.steer('say Again')
  await chat.waitForLastText('Again')
  expect((await chat.texts())[3]).toContain('Scripted no longer has this conversation')
  expect(chat.listPrompts()[1]).toMatch(/^You are taking over[^]*kiwi[^]*\n\nsay Again$/)
  expect(chat.listPrompts()[1].match(/Again/g)).toHaveLength(1)
})

it('names a locked conversation and retries, and says how to sign in', async () => {
  const { service, chat } = await startSessionChat()
  chat.writeFile('failure.json', JSON.stringify({ cause: 'conversation_locked', message: 'Busy.' }))
  await chat.steer('say Hi')
  await expect
    .poll(chat.getWakeStatus)
    .toMatchObject({ phase: 'retrying', error: expect.stringContaining('Another Scripted process') })
  chat.writeFile('failure.json', JSON.stringify({ cause: 'sign_in', message: 'No login.' }))
  await service.clock.pass((await chat.getWakeStatus()).until - service.clock.now())
  await chat.waitForLastText(expect.stringContaining('Scripted is not signed in. Run "scripted login".'))
  expect([chat.isProcessAlive(0), chat.isProcessAlive(1), await chat.receipts()]).toEqual([false, false, ['saved']])
  rmSync(join(chat.directory, 'failure.json'))
  await chat.act('wake.retry')
  await chat.waitForLastText('Hi')
})

it('shows why a program that is too old did not start, and keeps the message', async () => {
  const { chat } = await startSessionChat()
  chat.writeFile('too-old')
  await chat.steer('say Hi')
  await chat.waitForLastText(expect.stringMatching(/exited with code 2[^]*update it[^]*unknown option --live/))
  expect([(await chat.summary()).status, await chat.receipts()]).toEqual(['needs_owner', ['saved']])
})

it('names a usage limit with its reset time, and holds the queue', async () => {
  const { chat } = await startSessionChat()
  const failure = { cause: 'usage_limit', message: 'Limit reached.', resetsAt: new Date(2030, 0, 2, 17, 30).getTime() }
  await chat.queue(`fail ${JSON.stringify(failure)}`)
  await chat.queue('say Next')
  await chat.waitForLastText(expect.stringContaining('usage limit, which resets on 2 Jan, 17:30'))
  await expect.poll(chat.getWakeStatus).toMatchObject({ phase: 'deferred' })
  expect(await chat.queued()).toEqual(['say Next'])
})

it('reports a process that dies, without its token, and does not resend its unconfirmed message', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('unconfirmed\nexit')
  await chat.waitForLastText(expect.stringMatching(/exited with code 3 in the middle of a turn\.\s+Out of memory/))
  expect(JSON.stringify(await chat.act('chat.view'))).not.toContain(chat.listRequests('open')[0].mcp.token)
  await service.clock.pass(3_600_000)
  expect(await chat.getWakeStatus()).toMatchObject({ phase: 'attention', canResend: true })
  expect([chat.listPrompts().length, await chat.receipts()]).toEqual([1, ['delivered']])
})

it('reports a killed process although its surviving child completes the turn', async () => {
  const { chat } = await startSessionChat()
  await chat.steer('killLauncher All done.')
  await chat.waitForLastText(expect.stringContaining('was terminated by SIGKILL in the middle of a turn'))
})

it.each(['restart', 'crash'])('resumes the turn after a %s, and sends no message twice', async (method) => {
  const { service, chat } = await startSessionChat()
  await chat.steer('wait forever')
  await chat.waitForReceipts('acknowledged')
  await chat.steer('say Steered')
  await chat.queue('say Queued')
  await expect.poll(() => chat.listRequests('steer')).toHaveLength(1)
  await service[method]()
  await chat.waitForLastText('Queued')
  expect([chat.isProcessAlive(0), chat.listRequests('open')[1].resumeId]).toEqual([false, chat.readFile('session-id')])
  // Only an orderly shutdown detects that the agent has not read the steer.
  if (method === 'restart')
    expect(chat.listPrompts().slice(1)).toEqual([expect.stringMatching(/cut short[^]*say Steered$/), 'say Queued'])
  else {
    expect(chat.listPrompts().slice(1)).toEqual([
      expect.stringMatching(/^Your last turn was cut short[^\n]*$/),
      'say Queued',
    ])
    expect(await chat.texts()).toContainEqual(expect.stringContaining('has not confirmed “say Steered”'))
  }
})

it('prompts nothing after a crash between turns', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('say Hi')
  await expect.poll(chat.summary).toMatchObject({ status: 'idle', preview: 'Hi' })
  await service.crash()
  await chat.steer('say Again')
  await chat.waitForLastText('Again')
  expect(chat.listPrompts()).toEqual(['say Hi', 'say Again'])
})

it('sends a message once after a crash while its process was starting', async () => {
  const { service, chat } = await startSessionChat()
  chat.writeFile('slow-start')
  await chat.steer('say Hi')
  await expect.poll(() => chat.listRequests('open')).toHaveLength(1)
  await service.crash()
  chat.writeFile('started')
  await chat.waitForLastText('Hi')
  expect([chat.listPrompts(), chat.isProcessAlive(0)]).toEqual([['say Hi'], false])
})

it('reports a prompt without a receipt after a crash, and does not resend it', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('unconfirmed\nwait forever')
  await expect.poll(chat.listPrompts).toHaveLength(1)
  await service.crash()
  await expect.poll(chat.texts).toContainEqual(expect.stringContaining('has not confirmed'))
  expect(chat.listPrompts().filter((text) => text.includes('wait forever'))).toHaveLength(1)
})

it('commits a reply with the end of its turn, so that no crash resumes an answered turn', async () => {
  const events = []
  const observer = definePlugin({
    name: 'commit-observer',
    needs: { db: Db },
    setup(ctx, { db }) {
      ctx.on(MessageAdded, ({ message }) => {
        if (message.role === 'agent') db.afterCommit(() => events.push('reply committed'))
      })
      ctx.on(AgentEnded, () => void events.push('turn ended'))
    },
  })
  const { chat } = await startSessionChat({ plugins: [observer] })
  await chat.steer('say Hi')
  await expect.poll(() => events).toHaveLength(2)
  expect(events).toEqual(['turn ended', 'reply committed'])
})

it('skips a banner, broken JSON, an unknown event and a 500 MB line, warns of the line, and replies', async () => {
  const { chat } = await startSessionChat()
  // The agent prints the banner and the broken JSON at every start.
  const prompt = 'emit {"type":"novelty"}\noversized 500\nsay Hi'
  await chat.steer(prompt)
  await expect.poll(chat.summary).toMatchObject({ status: 'idle', preview: 'Hi' })
  expect(await chat.texts()).toEqual([prompt, expect.stringMatching(/exceeded the limit .* was skipped/), 'Hi'])
  expect([await chat.receipts(), chat.isProcessAlive()]).toEqual([['acknowledged'], true])
})

it("posts a slash command's error as a warning, and keeps the process", async () => {
  const { chat } = await startSessionChat()
  const turnEnd = { type: 'turn_end', status: 'completed', reply: 'Error: No messages', isCommandError: true }
  await chat.steer(`emit ${JSON.stringify(turnEnd)}`)
  await chat.waitForLastText('The command failed.\n\nError: No messages')
  expect((await chat.messages()).at(-1).role).toBe('warning')
  await chat.queue('say Next')
  await chat.waitForLastText('Next')
  expect(chat.listRequests('open')).toHaveLength(1)
})

it('commits a follow-up together with its wake, and sends nothing if that transaction is rolled back', async () => {
  const events = []
  let shouldRollBack = false
  const observer = definePlugin({
    name: 'commit-observer',
    needs: { db: Db, automation: Automation },
    setup(ctx, { db, automation }) {
      ctx.on(MessageAdded, ({ chatId, message }) => {
        if (message.role !== 'user') return
        // The inner callback runs after those that other plugins have registered.
        db.beforeCommit(() =>
          db.beforeCommit(() => {
            events.push(automation.getWakeStatus(chatId).phase)
            if (shouldRollBack) throw new Error('The commit failed.')
          }),
        )
        db.afterCommit(() => events.push('committed'))
      })
    },
  })
  const { chat } = await startSessionChat({ plugins: [observer] })
  await chat.steer('say One')
  await chat.waitForLastText('One')
  await chat.waitForTurnEnd()

  events.length = 0
  shouldRollBack = true
  await expect(chat.steer('say Lost')).rejects.toThrow()
  shouldRollBack = false
  await chat.steer('say Two')
  await chat.waitForLastText('Two')
  expect(events).toEqual(['sending', 'sending', 'committed'])
  expect(chat.listPrompts()).toEqual(['say One', 'say Two'])
  expect(await chat.texts()).toEqual(['say One', 'One', 'say Two', 'Two'])
})
