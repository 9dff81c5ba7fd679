import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { Db } from '../../plugins/contracts/index.ts'
import {
  getOffsetAfter,
  getChatKey,
  createQueueFile,
  formatRecord,
  formatReport,
  ROLLOUT_PREAMBLE,
  START,
  writeChat,
  writeTree,
} from '../support/codexify-source.js'
import { runBackchannel } from '../support/built.js'
import { runImportCommand } from '../support/codexify-import.js'
import { getTexts } from '../support/clients.js'
import { withFreePorts, createTempDirectory } from '../support/directories.js'
import { startService } from '../support/service.js'

const [SENT_ID, QUEUED_ID, DRAFT_ID] = ['a', 'b', 'c'].map((digit) => digit.repeat(32))
const GOAL = { revision: 4, markdown: 'Ship it', status: 'active', turnCount: 7, elapsedActiveMs: 60_000 }

const listFiles = (root) => readdirSync(root, { recursive: true }).filter((name) => statSync(join(root, name)).isFile())
const readFiles = (root) =>
  Object.fromEntries(listFiles(root).map((name) => [name, readFileSync(join(root, name), 'utf8')]))

async function runImport(dataDirectory, source, ...flags) {
  const { stdout, stderr, exitCode } = await runImportCommand(dataDirectory, source, flags)
  const result = JSON.parse(stdout)
  const isComplete = result.skipped.every(({ isIntentional }) => isIntentional)
  expect({ stderr, exitCode }).toEqual(
    isComplete ? { stderr: '', exitCode: 0 } : { stderr: expect.stringContaining('incomplete'), exitCode: 1 },
  )
  return { ...result, exitCode, skipped: result.skipped.map(({ what }) => what) }
}

async function findChat(service, title, session = title) {
  const { id } = (await service.act('chat.list')).chats.find((chat) => chat.title === title)
  return service.chatWith(id, service.conversation({ 'openai/session': session }))
}

function createFullSource() {
  const source = createTempDirectory()
  const project = createTempDirectory()
  const parts = [
    formatRecord('user', 'u1', `Fix the build\n\nAttached: attachment-${SENT_ID}`),
    formatRecord('agent', 'a1', 'Fixed.', START + 1000),
    formatRecord('user', `goal-update-${'0'.repeat(64)}`, 'The goal changed.'),
    formatRecord('warning', 'w1', 'Two agents.', START + 2000),
    formatRecord('user', 'u2', 'Delivered only', START + 3000),
    '\nTyped by hand\n',
  ]
  const buildAttachmentFiles = (id, originalName, content) => ({
    [`attachments/attachment-${id}.txt`]: content,
    [`attachments/${id}.json`]: { attachment: { originalName, mimeType: 'text/plain', pasted: false } },
  })
  const cursor = {
    offset: getOffsetAfter(...parts.slice(0, 4)),
    deliveredThrough: getOffsetAfter(...parts.slice(0, 5)),
    ownerReadThrough: getOffsetAfter(...parts.slice(0, 2)),
  }
  const files = {
    'cursor.json': { ...cursor, customTitle: 'Build', pinnedAtMs: START, lastAgentCallAtMs: START },
    'message-queue.json': {
      messages: [{ id: 'q1', markdown: 'private next', attachment_ids: [`attachment-${QUEUED_ID}`] }],
    },
    'automation.json': { goal: GOAL, pairing: { canonicalUrl: 'https://chatgpt.example/c/1' } },
    'goal-events.json': [
      {
        id: 'e1',
        markdown: 'Old goal',
        report: 'All done',
        offset: getOffsetAfter(...parts.slice(0, 2)),
        created_at_ms: START + 1500,
      },
    ],
    'rollouts/rollout-1.md': ROLLOUT_PREAMBLE + formatReport('r1', 'Begun', 'One', 'Two'),
    'rollout.md': ROLLOUT_PREAMBLE + formatReport('r2', 'Halfway', 'Two', 'Three', START + 1),
    ...buildAttachmentFiles(SENT_ID, 'build.log', 'it broke'),
    ...buildAttachmentFiles(QUEUED_ID, 'plan.txt', 'private plan'),
    ...buildAttachmentFiles(DRAFT_ID, 'draft.txt', 'never sent'),
    'attachments/messages/u1.json': { text: 'Fix the build', attachment_ids: [`attachment-${SENT_ID}`] },
  }
  writeChat(source, 'first', parts, files, project)
  writeTree(source, {
    [`conversation-projects/root/${getChatKey('first')}.json`]: { projectRoot: project },
    'conversation-continuations/root.json': {
      aliases: { [getChatKey('second')]: getChatKey('first') },
      tasks: { [getChatKey('first')]: { owner: getChatKey('second'), generation: 1 } },
    },
  })
  return { source, project }
}

describe.each(['running', 'stopped'])('with the service %s', (state) => {
  async function importIntoService(source, options) {
    const service = await startService(options)
    if (state === 'stopped') await service.stop()
    const result = await runImport(service.home, source)
    if (state === 'stopped') await service.start()
    return { service, result }
  }

  it('imports a complete chat idempotently, and does not modify the source', async () => {
    const { source, project } = createFullSource()
    const originalFiles = readFiles(source)
    const { service, result } = await importIntoService(source)
    expect(result.counts).toEqual({
      chats: 1,
      messages: 6,
      queued: 1,
      goals: 1,
      reports: 2,
      files: 2,
      conversations: 1,
    })
    expect(result.skipped).toEqual([expect.stringContaining('generated: 1'), expect.stringContaining('never sent')])
    expect(result.exitCode).toBe(0)
    expect(Object.values((await runImport(service.home, source)).counts)).toEqual([0, 0, 0, 0, 0, 0, 0])
    expect(readFiles(source)).toEqual(originalFiles)

    const chat = await findChat(service, 'Build', 'second')
    expect(await chat.messages()).toMatchObject([
      { role: 'user', text: 'Fix the build', at: START, receipt: 'acknowledged', attachments: [{ name: 'build.log' }] },
      { role: 'agent', text: 'Fixed.', at: START + 1000 },
      { role: 'agent', text: 'All done', label: 'Goal completed' },
      { role: 'warning', text: 'Two agents.' },
      { role: 'user', text: 'Delivered only', receipt: 'delivered' },
      { role: 'user', text: 'Typed by hand', receipt: 'saved', at: START + 3000 },
    ])
    const [{ name, directory }] = (await service.act('project.list')).projects
    expect(directory).toBe(project)
    expect(await chat.summary()).toMatchObject({
      pinned: true,
      unread: true,
      agent: 'ChatGPT',
      project: name,
      stopped: false,
    })
    expect(await chat.act('goal.get')).toMatchObject({ status: 'paused', markdown: 'Ship it', revision: 5, turns: 7 })
    expect((await chat.act('rollout.list')).reports.map(({ status }) => status)).toEqual(['Halfway', 'Begun'])
    function readChatFilesAfterFlush() {
      if (!existsSync(join(service.home, 'chats'))) return ''
      service.clock.advance(500)
      return JSON.stringify(readFiles(join(service.home, 'chats')))
    }
    await expect.poll(readChatFilesAfterFlush).toMatch(/Typed by hand.*Halfway/s)
    expect(JSON.stringify(readFiles(join(service.home, 'chats')))).not.toContain('private')

    expect(await service.conversation({ 'openai/session': 'first' })('chat_read')).toMatchObject({
      error: { code: 'handed_off' },
    })
    expect(await chat.call('chat_read')).toMatchObject({
      chatId: chat.chatId,
      messages: [{ text: 'Delivered only', repeated: true }, { text: 'Typed by hand' }],
    })
    const { attachments } = await chat.call('chat_list_attachments')
    expect(attachments).toMatchObject([{ name: 'build.log' }])
    expect(getTexts(await chat.call('turn_completed'))).toEqual([])
    expect(await chat.queued()).toEqual(['private next'])

    await chat.act('queue.steer', { id: 'q1' })
    expect((await chat.call('chat_read')).messages).toMatchObject([
      { text: 'private next', attachments: [{ name: 'plan.txt' }] },
    ])
    await chat.act('queue.steer', { id: 'q1' })
    expect((await service.act('chat.list')).chats).toHaveLength(1)
    expect(service.logged).toEqual([])
  })

  it('raises no alert, and pairs nothing', async () => {
    const { source } = createFullSource()
    writeChat(source, 'asking', [formatRecord('agent', 'a', 'Which?')], {
      'message-queue.json': { messages: [], input_waiting: true },
    })
    writeChat(source, 'done', [], { 'automation.json': { goal: { ...GOAL, status: 'completed', summary: 'Shipped' } } })
    const notifications = { urls: ['json://127.0.0.1:9/unused'], events: { messages: true } }
    const service = await startService({ config: { agentChat: { notifications } } })
    const db = await service.kernel.use(Db)
    // The trigger records each alert in a table and prevents its delivery.
    db.prepare('CREATE TABLE recorded_alerts (event)').run()
    db.prepare(
      `CREATE TRIGGER record_alert BEFORE INSERT ON notification_alerts BEGIN INSERT INTO recorded_alerts VALUES (new.event); SELECT raise(IGNORE); END`,
    ).run()
    if (state === 'stopped') await service.stop()
    await runImport(service.home, source)
    if (state === 'stopped') await service.start()
    await service.restart()
    service.clock.advance(3600_000)

    const listAlerts = async () => (await service.kernel.use(Db)).prepare('SELECT event FROM recorded_alerts').all()
    const chat = await findChat(service, 'asking')
    expect(await listAlerts()).toEqual([])
    expect(await chat.act('chat.view')).toMatchObject({ chat: { activity: 'waiting', needsOwner: true } })
    for (const { wake } of (await service.act('chat.list')).chats) expect(wake).toBeUndefined()
    await chat.call('chat_write', { message: 'Update' })
    expect(await listAlerts()).toEqual([{ event: 'messages' }])
  })

  it('keeps a queue private if its goal cannot be imported', async () => {
    const source = createTempDirectory()
    writeChat(source, 'goal', [], { 'automation.json': { goal: GOAL }, 'message-queue.json': createQueueFile('later') })
    const { service, result } = await importIntoService(source, { config: { plugins: { goals: false } } })
    expect(result.skipped).toEqual([expect.stringMatching(/the goal: .* is disabled/)])
    const chat = await findChat(service, 'goal')
    expect(await chat.call('turn_completed')).toMatchObject({ status: 'stopped', messages: [] })
    expect(await chat.queued()).toEqual(['later'])
  })
})

it('releases an imported queue only when the agent completes its request', async () => {
  const source = createTempDirectory()
  const service = await startService()
  writeChat(source, 'one', [formatRecord('agent', 'a', 'On it')], {
    'message-queue.json': createQueueFile('first', 'second'),
  })
  await runImport(service.home, source)
  const chat = await findChat(service, 'one')
  expect(getTexts(await chat.call('chat_read'))).toEqual([])
  expect(getTexts(await chat.call('turn_completed'))).toEqual(['first'])
  expect(await chat.queued()).toEqual(['second'])
})

it('adds only new records in a later run, and redelivers no message that the agent has since received', async () => {
  const source = createTempDirectory()
  const service = await startService()
  const firstRecord = formatRecord('user', 'u1', 'Start')
  writeChat(source, 'one', [firstRecord], {
    'cursor.json': { offset: getOffsetAfter(), customTitle: 'one' },
    'message-queue.json': createQueueFile('next', 'dropped', 'last'),
  })
  await runImport(service.home, source)
  const chat = await findChat(service, 'one')
  await chat.act('queue.remove', { id: 'dropped' })
  await chat.act('chat.rename', { title: 'Mine' })

  writeChat(source, 'one', [firstRecord, formatRecord('user', 'next', 'next'), formatRecord('agent', 'a', 'Done')], {
    'message-queue.json': createQueueFile('dropped', 'last'),
  })
  await runImport(service.home, source)
  expect((await chat.messages()).map(({ text }) => text)).toEqual(['Start', 'next', 'Done'])
  expect(await chat.queued()).toEqual(['last'])
  expect(getTexts(await chat.call('chat_read'))).toEqual([])
  expect((await chat.summary()).title).toBe('Mine')
})

it('moves a conversation that called before the import, unless the owner has used its new chat', async () => {
  const source = createTempDirectory()
  const service = await startService()
  const openChat = async (session) => (await service.conversation({ 'openai/session': session })('chat_open')).chatId
  await openChat('unused')
  const usedChatId = await openChat('used')
  await service.chatWith(usedChatId).steer('Mine')
  for (const session of ['unused', 'used']) writeChat(source, session, [formatRecord('agent', 'a', 'Old')])
  await runImport(service.home, source)
  expect(await openChat('unused')).toBe((await findChat(service, 'unused')).chatId)
  expect(await openChat('used')).toBe(usedChatId)
})

it('reports corrupt files, and imports the rest', async () => {
  const source = createTempDirectory()
  const service = await startService()
  const parts = [
    formatRecord('user', 'u', 'Hello'),
    formatRecord('agent', 'a', 'Hi'),
    formatRecord('user', 'v', 'Unread'),
  ]
  writeChat(source, 'junk', [], { 'CHAT.md': Buffer.from([0, 255, 3]) })
  writeChat(source, 'truncated', [parts[0], parts[1].slice(0, -30)])
  writeChat(source, 'no cursor', parts, {
    'cursor.json': '{"offset": 1',
    'message-queue.json': createQueueFile('held'),
  })
  const directory = writeChat(source, 'intact', [
    ...parts,
    formatRecord('agent', 'long', 'é'.repeat(600_000)),
    formatRecord('user', 'empty', ''),
  ])
  symlinkSync(join(service.home, 'config.json'), join(directory, 'rollout.md'))

  const { counts, skipped, exitCode } = await runImport(service.home, source)
  expect([counts.chats, exitCode]).toEqual([3, 1])
  expect(skipped.toSorted()).toEqual([
    expect.stringContaining('CHAT.md: damaged after byte'),
    expect.stringContaining('its end is missing'),
    'cursor.json: it is not valid JSON at line 1',
    expect.stringContaining('message empty: The message is empty'),
    expect.stringContaining('rollout.md: it is a symlink'),
    'the whole chat: CHAT.md is not a Codexify chat',
  ])
  expect((await (await findChat(service, 'truncated')).messages())[1]).toMatchObject({
    role: 'warning',
    label: 'Damaged record',
  })
  expect(await (await findChat(service, 'intact')).messages()).toHaveLength(6)
  const cursorlessChat = await findChat(service, 'Hello')
  expect(await cursorlessChat.summary()).toMatchObject({ stopped: true, queued: 1 })
  expect(await cursorlessChat.receipts()).toEqual(['acknowledged', 'saved'])
})

describe('settings', () => {
  const settings = {
    schemaVersion: 1,
    port: 3001,
    apiKey: 'hush-key',
    plugins: { chat: './other.js' },
    artifactEgress: { enabled: true, maxFileBytes: 5 },
    markdownChat: {
      maxWaitMs: 20_000,
      defaultMessageMode: 'steer',
      rolloutReminderInterval: 0,
      offlineTimeoutMinutes: 10,
      notifications: { urls: ['json://127.0.0.1:9/hush-url'], events: { offline: false } },
    },
  }

  it('saves supported keys, and keeps existing values, including one that equals its default', async () => {
    const source = createTempDirectory({ 'codexify.config.json': settings })
    const dataDirectory = createTempDirectory({
      'config.json': '{\n  "agentChat": { "defaultMessageMode": "queue" } // mine\n}',
    })
    const { stdout } = await runBackchannel(dataDirectory, 'import', 'codexify', source)
    expect(stdout).toContain('agentChat.defaultMessageMode: already set in your config')
    expect(stdout).toContain('agentChat.rolloutReminderInterval: must be an integer from 1')
    expect(stdout).toContain('unsupported settings: apiKey, plugins, artifactEgress.maxFileBytes')
    expect(stdout).not.toContain('hush')
    expect(JSON.parse(readFileSync(join(dataDirectory, 'config.json'), 'utf8').replace('// mine', ''))).toEqual({
      port: 3001,
      artifactEgress: { enabled: true },
      agentChat: {
        maxWaitMs: 20_000,
        defaultMessageMode: 'queue',
        offlineAfterSeconds: 600,
        automation: { idleAfterSeconds: 600 },
        notifications: settings.markdownChat.notifications,
      },
    })
    expect((await runImport(dataDirectory, source)).settings).toEqual([])
  })

  it('merges servers by name, and disables one with an unsupported property', async () => {
    const dataDirectory = createTempDirectory({ 'config.json': { mcpServers: { mine: { command: 'a' } } } })
    const mcpServers = { mine: { command: 'b' }, 'their.one': { command: 'c' }, off: { command: 'd', enabled: false } }
    const source = createTempDirectory({
      'codexify.config.json': {
        mcpServers,
        agentChat: { automation: { chatgptProjectUrl: null } },
        openaiTunnels: [{ tunnelId: 'tunnel_1', clientPath: null }],
      },
    })
    expect((await runImport(dataDirectory, source)).skipped).toEqual([
      'mcpServers.mine: already set in your config',
      expect.stringContaining('mcpServers.off.enabled'),
    ])
    expect(JSON.parse(readFileSync(join(dataDirectory, 'config.json')))).toEqual({
      mcpServers: { mine: { command: 'a' }, 'their.one': { command: 'c' }, off: { command: 'd', disabled: true } },
      openaiTunnel: { tunnelId: 'tunnel_1' },
    })
  })

  it('changes nothing in a dry run', async () => {
    const { source } = createFullSource()
    const dataDirectory = join(createTempDirectory(), 'home')
    writeTree(source, { 'codexify.config.json': settings })
    const result = await runImport(dataDirectory, source, '--dry-run')
    expect(result).toMatchObject({
      counts: { chats: 1, messages: 6, files: 2 },
      settings: expect.arrayContaining(['port']),
    })
    expect(existsSync(dataDirectory)).toBe(false)
  })
})

it('rejects a directory that is not a Codexify data directory', async () => {
  const result = await runBackchannel(
    createTempDirectory({ 'config.json': withFreePorts() }),
    'import',
    'codexify',
    createTempDirectory(),
  )
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('is not a Codexify data directory') })
})
