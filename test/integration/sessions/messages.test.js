import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { startSessionChat } from '../../support/sessions.js'

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
)
const callTool = (name, args) => `mcp ${JSON.stringify(['tools/call', { name, arguments: args }])}`

it('sends each message whole and unchanged to one process, and releases the queue after each reply', async () => {
  const { chat } = await startSessionChat({ entry: { extraArgs: ['--flag'] } })
  const longMessage = `say Two\n${'x'.repeat(50_000)}`
  await chat.queue('wait go\nsay One')
  await chat.queue(longMessage)
  await chat.waitForReceipts('acknowledged')
  expect([(await chat.summary()).status, await chat.queued()]).toEqual(['working', [longMessage]])
  chat.writeFile('go')
  await expect.poll(chat.texts).toEqual(['wait go\nsay One', 'One', longMessage, 'Two'])
  await expect.poll(chat.summary).toMatchObject({ status: 'idle', agent: 'Scripted' })
  expect(chat.listPrompts()).toEqual(['wait go\nsay One', longMessage])
  expect(chat.listRequests('open')).toMatchObject([{ access: 'own', extraArgs: ['--flag'] }])

  const attachmentIds = [(await chat.upload('a.png', PNG)).id, (await chat.upload('a.txt', 'Notes')).id]
  await chat.act('chat.send', { id: 'files', text: 'say Seen', attachmentIds })
  await chat.waitForLastText('Seen')
  const { text, images } = chat.listRequests('prompt').at(-1)
  expect(images.map(({ path, mimeType }) => [readFileSync(path), mimeType])).toEqual([[PNG, 'image/png']])
  expect(readFileSync(/"a\.txt".*?: (.*)$/.exec(text)[1], 'utf8')).toBe('Notes')
})

it('withholds the waiting protocol, and delivers no message in a tool result', async () => {
  const { chat } = await startSessionChat({ overrides: { steer: undefined } })
  const initialize = [
    'initialize',
    { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } },
  ]
  const calls = [callTool('chat_write', { message: 'Done' }), callTool('goal_read', {}), callTool('chat_read', {})]
  await chat.steer(
    ['wait go', `mcp ${JSON.stringify(initialize)}`, 'mcp ["tools/list"]', ...calls, 'say Done'].join('\n'),
  )
  await chat.waitForReceipts('acknowledged')
  await chat.steer('say Later')
  expect((await chat.act('chat.view')).details.session.canSteer).toBe(false)
  chat.writeFile('go')
  await chat.waitForLastText('Later')
  expect((await chat.texts()).slice(1)).toEqual(['say Later', 'Done', 'Later'])
  const [initialized, listed, written, goal, read] = chat.readLog('mcp.jsonl')
  expect(initialized.result).not.toHaveProperty('instructions')
  const toolNames = listed.result.tools.map(({ name }) => name)
  expect(toolNames.filter((name) => !/^(goal|rollout)_|attachment/.test(name))).toEqual(['chat_write'])
  expect(JSON.stringify(listed)).not.toMatch(/"handle"|"seen"|alwaysLoad/)
  expect(JSON.stringify([written, goal])).not.toMatch(/Later|chat_read|turn_completed/)
  expect(read.error.message).toContain('no tool')
  expect(chat.listPrompts().at(-1)).toBe('say Later')
})

it('continues a goal turn after turn in one process', async () => {
  const { chat } = await startSessionChat()
  await chat.act('goal.set', { markdown: 'say Step\nwait go' })
  const { revision } = await chat.act('goal.run')
  await expect.poll(chat.listPrompts).toEqual([expect.stringMatching(/^The goal \(revision/)])
  await chat.steer(`say Steered`)
  chat.writeFile('go')
  await expect.poll(() => chat.listPrompts().length).toBeGreaterThan(1)
  await expect.poll(() => chat.act('goal.get')).toMatchObject({ status: 'paused' })
  expect(revision).toBeGreaterThan(0)
  expect(chat.listRequests('open')).toHaveLength(1)
})

it('joins a steer to the running turn, and keeps the request open for one that the agent reads late', async () => {
  const { chat } = await startSessionChat()
  await chat.steer('wait first\nread\nwait second')
  await chat.waitForReceipts('acknowledged')
  await chat.queue('say Queued')
  await chat.steer('say Steered')
  await chat.waitForReceipts('acknowledged', 'delivered')
  chat.writeFile('first')
  await chat.waitForReceipts('acknowledged', 'acknowledged')
  await chat.steer('say Late')
  await expect.poll(() => chat.listRequests('steer')).toHaveLength(2)
  chat.writeFile('second')
  await chat.waitForLastText('Queued')
  expect((await chat.texts()).slice(3)).toEqual(['Steered', 'Late', 'say Queued', 'Queued'])
  expect(chat.listPrompts().slice(1)).toEqual(['say Queued'])
})

it('sends a refused steer with the next turn', async () => {
  const { chat } = await startSessionChat({ overrides: { steer: async () => false } })
  await chat.steer('wait go')
  await chat.waitForReceipts('acknowledged')
  await chat.steer('say One')
  await chat.steer('say Two')
  await chat.waitForReceipts('acknowledged', 'saved', 'saved')
  chat.writeFile('go')
  await chat.waitForLastText('Two')
  expect(chat.listPrompts()).toEqual(['wait go', 'say One\n\nsay Two'])
})

it('reports a steer that failed, and does not resend it', async () => {
  const { service, chat } = await startSessionChat({
    overrides: { steer: () => Promise.reject(new Error('Timed out')) },
  })
  await chat.steer('wait go\nsay Done')
  await chat.waitForReceipts('acknowledged')
  await chat.steer('say Lost')
  chat.writeFile('go')
  await chat.waitForLastText('Done')
  await service.clock.pass(10_000)
  await chat.waitForLastText(expect.stringContaining('has not confirmed “say Lost”'))
  expect([await chat.receipts(), chat.listPrompts().length]).toEqual([['acknowledged', 'delivered'], 1])
})

it('interrupts the turn for a message in mode interrupt, and sends the unread steers with it', async () => {
  const { chat } = await startSessionChat()
  await chat.steer('wait forever')
  await chat.waitForReceipts('acknowledged')
  await chat.steer('unread steer')
  await chat.send('say Redirected', 'interrupt')
  await chat.waitForLastText('Redirected')
  expect(chat.listPrompts()).toEqual(['wait forever', 'unread steer\n\nsay Redirected'])
  expect([(await chat.texts()).length, chat.listRequests('open').length]).toEqual([4, 1])
})

it('runs commands in their own turn, names an unknown one, and sends a path as a message', async () => {
  const { service, chat } = await startSessionChat()
  await chat.steer('/nonsense')
  await chat.waitForLastText(expect.stringContaining('Scripted has no command /nonsense'))
  expect((await chat.steer('/missing now')).reply).toContain('no command /missing')
  for (const text of ['/etc/hosts is wrong', '/compact briefly', '/tmp is full\nsay Checked']) await chat.queue(text)
  await chat.waitForLastText('Checked')
  expect(chat.listRequests('command')).toMatchObject([{ name: 'compact', text: 'briefly' }])
  expect(chat.listPrompts()).toEqual([expect.stringMatching(/\/etc\/hosts is wrong$/), '/tmp is full\nsay Checked'])
  expect((await chat.act('chat.view')).details.session.commands.map(({ name }) => name)).toEqual(['clear', 'compact'])

  await chat.queue('/clear')
  await chat.waitForLastText(expect.stringContaining('starts a new conversation'))
  await service.restart()
  await chat.queue('say Fresh')
  await chat.waitForLastText('Fresh')
  expect(chat.listRequests('open').map(({ resumeId }) => resumeId)).toEqual([undefined, undefined])
  expect(chat.listPrompts().at(-1)).toBe('say Fresh')
})

it('passes no history on after a /clear that was sent during a turn', async () => {
  const { chat } = await startSessionChat()
  await chat.steer('wait go\nsay Old answer')
  await expect.poll(chat.receipts).toEqual(['acknowledged'])
  await chat.steer('/clear')
  chat.writeFile('go')
  await chat.waitForLastText(expect.stringContaining('starts a new conversation'))
  await chat.queue('say Fresh')
  await chat.waitForLastText('Fresh')
  expect(chat.listPrompts().at(-1)).toBe('say Fresh')
})

it("changes the permission mode of a running process, and stores it with the agent's models", async () => {
  const { service, chat } = await startSessionChat()
  await service.act('session.refreshAgent', { agent: 'scripted' })
  await chat.steer('say Hi')
  await chat.waitForLastText('Hi')
  expect(await chat.act('session.setAccess', { access: 'edit' })).toEqual({ appliesFrom: 'now' })
  await expect(chat.act('session.setAccess', { access: 'root' })).rejects.toMatchObject({ code: 'invalid_input' })
  await expect.poll(() => chat.listRequests('setAccess')).toMatchObject([{ access: 'edit' }])
  await service.restart()
  const { agents } = await service.act('agent.list')
  expect(agents.find(({ name }) => name === 'scripted').models).toMatchObject([{ id: 'small' }])
  await chat.steer('emit {"type":"access","access":"own"}\nsay Again')
  await chat.waitForLastText('Again')
  expect(chat.listRequests('open').map(({ access }) => access)).toEqual(['own', 'edit'])
  expect((await chat.act('chat.view')).details.session.access).toBe('own')
})
