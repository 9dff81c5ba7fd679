// Set SEED and RUNS for a longer run, as in `SEED=7 RUNS=300`.
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { assertValid, isBackchannelError } from '../../../kernel/index.ts'
import { AgentTools, importRecords, OwnerActions } from '../../../plugins/contracts/index.ts'
import { parseCommand } from '../../../plugins/core/goals/command.ts'
import { HookEvent } from '../../../plugins/agents/hooks/events.ts'
import { getUnsentText } from '../../../plugins/platform/journals/unsent-text.ts'
import { openChatFile } from '../../support/chat-files.js'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { createPng } from '../../support/images.js'
import { createFuzzHarness, RUNS, TEST_OPTIONS } from './fuzz-harness.js'
import { jsonArbitrary, createInputArbitrary, textArbitrary } from './inputs.js'
import { startWithRegistries, formatToolCall } from './support.js'

/** Fuzzing these would send alerts to a generated URL, start a program, or change the service's port. */
const EXCLUDED_SETTINGS = /notifications\.urls|tunnel|port$/i

/** Starts a service with chats, files, goals and queued messages, and returns arbitraries of their ids. */
async function startPopulatedService() {
  const projectDirectory = createTempDirectory({ 'notes.txt': 'Notes' })
  const { service, listCollection, pairedChat } = await startWithRegistries({
    config: { projects: { app: projectDirectory } },
  })
  const meta = { 'openai/session': 'fuzz' }
  const client = await service.connectMcp()
  const opened = await client.callTool({ name: 'chat_open', arguments: { project: 'app' }, _meta: meta })
  const chats = [service.chatWith(opened.structuredContent.chatId, service.conversation(meta)), await pairedChat()]
  const fileIds = []
  for (const chat of chats) {
    const files = [await chat.upload('a.png', await createPng()), await chat.upload('b.txt', 'Words')]
    await chat.sendFiles('Look', files.slice(0, 1))
    await chat.act('goal.set', { markdown: 'Ship it' })
    for (const id of ['a', 'b']) await chat.queue('Later', id)
    fileIds.push(...files.map(({ id }) => id))
  }

  const pickFrom = (...values) => fc.constantFrom(...values)
  const knownValues = {
    chatId: pickFrom(...chats.map(({ chatId }) => chatId)),
    id: pickFrom('a', 'b', 'c', 'd', 'e', ...fileIds),
    attachmentId: pickFrom(...fileIds),
    'attachmentIds[]': pickFrom(...fileIds),
    project: pickFrom('app', projectDirectory),
    directory: pickFrom(projectDirectory),
    folder: pickFrom(projectDirectory),
    path: pickFrom('notes.txt', 'missing', '.'),
    agent: pickFrom('bot'),
    address: textArbitrary.map((room) => `room:${room}`),
    continuationToken: pickFrom((await chats[1].act('chat.handoff')).continuationToken),
    handle: pickFrom(undefined),
  }
  knownValues['records[]'] = fc.oneof(
    ...Object.values(importRecords).map((record) => createInputArbitrary(record, knownValues)),
  )

  return {
    service,
    listCollection,
    chats,
    knownValues,
    meta,
    widgetKey: opened._meta.widgetKey,
    ...createFuzzHarness(service),
  }
}

/** Interleaves `targets`, so that each runs against the state that the others left. */
async function* generateRounds(targets, getArbitrary, runCount = RUNS) {
  const inputs = await Promise.all(targets.map((target) => fc.sample(getArbitrary(target), { numRuns: runCount })))
  for (let runIndex = 0; runIndex < runCount; runIndex++)
    for (const [targetIndex, target] of targets.entries()) yield [target, inputs[targetIndex][runIndex]]
}

it('no input breaks an action, and each output matches its schema', TEST_OPTIONS, async () => {
  const { service, listCollection, knownValues, postRequest, recordFailure, failures, expectHealthyService } =
    await startPopulatedService()
  const disposableChatId = fc.constant((await service.openChat()).chatId)
  const getKnownValues = (name) => (name === 'chat.delete' ? { chatId: disposableChatId } : knownValues)
  let acceptedCount = 0
  const actions = listCollection(OwnerActions)
  for await (const [{ name, output }, input] of generateRounds(actions, ({ name, input }) =>
    createInputArbitrary(input, getKnownValues(name)),
  )) {
    const result = await postRequest(service.owner(), `/api/${name}`, JSON.stringify(input))
    recordFailure(name, input, result)
    if (result.status !== 200) continue
    acceptedCount++
    try {
      assertValid(output, JSON.parse(result.text))
    } catch ({ message }) {
      failures.push(`the output of ${name}: ${message}`)
    }
  }
  await expectHealthyService()
  expect(acceptedCount).toBeGreaterThan((actions.length * RUNS) / 3)
})

it('no value breaks a setting', TEST_OPTIONS, async () => {
  const { service, chats, postRequest, recordFailure, expectHealthyService } = await startPopulatedService()
  const settings = (await service.act('settings.get')).settings.filter(({ key }) => !EXCLUDED_SETTINGS.test(key))
  for await (const [{ key }, value] of generateRounds(
    settings,
    ({ schema }) => createInputArbitrary(schema, {}),
    Math.ceil(RUNS / 5),
  )) {
    recordFailure(key, [value], await postRequest(service.owner(), '/api/settings.set', JSON.stringify({ key, value })))
    await chats[1].steer('Hello?')
  }
  await expectHealthyService()
})

it('no input breaks a tool, a widget call or a hook', TEST_OPTIONS, async () => {
  const {
    service,
    listCollection,
    chats,
    knownValues,
    meta,
    widgetKey,
    postRequest,
    recordFailure,
    expectHealthyService,
  } = await startPopulatedService()
  async function callTool(name, args) {
    recordFailure(name, args, await postRequest(service.agent(), '/mcp', formatToolCall(name, args, meta)))
  }
  // A valid continuation token would retire this conversation, and later calls would not reach their handlers.
  const getArbitrary = ({ input }) => {
    const required = Object.keys(input).filter((key) => !input[key]['~optional'])
    return createInputArbitrary(
      { type: 'object', properties: input, required },
      { ...knownValues, continuationToken: textArbitrary },
    )
  }
  for await (const [{ name }, args] of generateRounds(listCollection(AgentTools), getArbitrary))
    await callTool(name, args)
  expect((await chats[0].texts()).length).toBeGreaterThan(3)

  const ownChatValues = { ...knownValues, chatId: fc.constant(chats[0].chatId) }
  const widgetActions = listCollection(OwnerActions).filter(({ widget }) => widget)
  for await (const [{ name }, input] of generateRounds(
    widgetActions,
    ({ input }) => createInputArbitrary(input, ownChatValues),
    Math.ceil(RUNS / 5),
  )) {
    await callTool('widget_call', { key: widgetKey, action: name, input })
  }

  await service.conversation({ threadId: 'thread' })('chat_write', { message: 'On it.' })
  const eventNames = fc.constantFrom('PostToolUse', 'Stop', 'Notification', 'PermissionRequest')
  for (const event of await fc.sample(
    createInputArbitrary(HookEvent, { session_id: fc.constant('thread'), hook_event_name: eventNames }),
    { numRuns: RUNS * 3 },
  )) {
    recordFailure('hook', event, await postRequest(service.agent(), '/hook', JSON.stringify(event)))
  }
  for (const body of await fc.sample(jsonArbitrary, { numRuns: RUNS })) {
    recordFailure('mcp', body, await postRequest(service.agent(), '/mcp', JSON.stringify(body)))
    const fuzzedMeta = {
      'openai/session': body,
      threadId: 'other',
      'backchannel/folder': body,
      'backchannel/client': body,
    }
    recordFailure(
      '_meta',
      body,
      await postRequest(service.agent(), '/mcp', formatToolCall('chat_open', {}, fuzzedMeta)),
    )
  }
  await expectHealthyService()
})

it('no name or bytes break an upload, nor any path or range a download', TEST_OPTIONS, async () => {
  const { service, chats, recordFailure, expectHealthyService } = await startPopulatedService()
  const image = await createPng()
  const bytes = fc
    .tuple(fc.nat(image.length), fc.uint8Array())
    .map(([offset, rest]) => Buffer.concat([image.subarray(0, offset), rest]))
  const range = fc.stringMatching(/^bytes=\d{0,3}-\d{0,25}(,\d-)?$/)
  for (const [name, content, rangeHeader] of await fc.sample(fc.tuple(textArbitrary, bytes, range), {
    numRuns: RUNS,
  })) {
    const file = await chats[0].upload(name, content)
    recordFailure('upload', name, {
      status: file.error?.code === 'storage_unavailable' ? 503 : 200,
      text: JSON.stringify(file),
    })
    for (const path of [file.url ?? '/', `/${name}`, `/assets/${name}.js`]) {
      const response = await fetch(service.owner().origin + path, { headers: { range: rangeHeader } })
      recordFailure('download', [name, rangeHeader], { status: response.status, text: await response.text() })
    }
  }
  await expectHealthyService()
})

it('no edit of CHAT.md loses a message, and the file is fully regenerated', TEST_OPTIONS, async () => {
  const { service, chats, expectHealthyService } = await startPopulatedService()
  const [chat] = chats
  const file = openChatFile(service, chat, 'CHAT.md')
  for (const [offsetSeed, removedLength, addedContent] of await fc.sample(
    fc.tuple(fc.nat(), fc.nat(40), fc.oneof(textArbitrary, fc.uint8Array())),
    {
      numRuns: RUNS,
    },
  )) {
    await chat.call('chat_write', { message: 'Words of the agent' })
    await file.waitForText(`end of message ${(await chat.summary()).lastSeq} `)
    const messagesBefore = await chat.messages()
    const content = Buffer.from(file.read())
    const offset = offsetSeed % 2 ? content.length : offsetSeed % content.length
    writeTestFile(
      file.directory,
      'CHAT.md',
      Buffer.concat([content.subarray(0, offset), Buffer.from(addedContent), content.subarray(offset + removedLength)]),
    )
    await chat.call('chat_write', { message: 'More words' })
    await file.waitForText(`end of message ${messagesBefore.length + 1} `)
    const messagesAfter = await chat.messages()
    expect(messagesAfter.slice(0, messagesBefore.length).map(({ text }) => text)).toEqual(
      messagesBefore.map(({ text }) => text),
    )
    expect(messagesAfter.filter(({ role, text }) => role === 'user' && text.includes('of the agent'))).toEqual([])
  }
  const { lastSeq } = await chat.summary()
  await file.poll(() => new Set(file.read().match(/^## \d+\./gm)).size).toBeGreaterThanOrEqual(lastSeq)
  await expectHealthyService()
})

it("an editor's second save of CHAT.md yields the lines that it added, and no others", async () => {
  const createLinesArbitrary = (prefix) =>
    fc
      .array(
        fc.string().map((line) => `${prefix}${line}.`),
        { minLength: 1 },
      )
      .map((generatedLines) => generatedLines.join('\n'))
  await fc.assert(
    fc.property(createLinesArbitrary('old'), createLinesArbitrary('new'), (first, addedContent) => {
      expect([
        getUnsentText(first, first),
        getUnsentText(first, `${first}\n${addedContent}`),
        getUnsentText(first, `${addedContent}\n${first}`),
      ]).toEqual(['', addedContent, addedContent])
    }),
  )
})

it('any text is a message, a /goal command, or rejected with the usage', async () => {
  const piece = fc.oneof(
    fc.constantFrom('/', '/goal', '/GOAL', ' ', '\n', '\u00a0', 'set', 'run', 'clear'),
    textArbitrary,
  )
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const typedText = pieces.join('')
      let command
      try {
        command = parseCommand(typedText)
      } catch (error) {
        command = isBackchannelError(error) && error.code
      }
      if (!/^\/+goal$/i.test(typedText.trim().split(/\s/)[0])) expect(command).toBeUndefined()
      else if (command.verb === 'set') expect(typedText.trimEnd().endsWith(command.markdown)).toBe(true)
      else if (command.verb === 'send') expect(command.text).toHaveLength(typedText.length - 1)
      else expect(command.verb ?? command).toMatch(/^(run|stop|clear|status|invalid_command)$/)
    }),
    { numRuns: 3000 },
  )
})
