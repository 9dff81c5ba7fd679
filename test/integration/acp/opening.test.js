import { expect, it } from 'vitest'
import { createMockAgent, finishTurn, MCP, openMockSession, SESSION_ID, startAcpService } from '../../support/acp.js'

const createError = (code, message = 'Failed', data) => ({ error: { code, message, data } })
const createSelect = (id, category, values) => ({
  id,
  name: id,
  category,
  type: 'select',
  currentValue: values[0],
  options: values.map((value) => ({ value, name: value.toUpperCase() })),
})
const MODES = { currentModeId: 'ask', availableModes: ['bypass', 'ask'].map((id) => ({ id, name: id })) }
const listAccessEvents = ({ events }) => events.filter(({ type }) => type === 'access').map(({ access }) => access)

it.each([
  ['an older protocol', { initialization: { protocolVersion: 0 } }, 'unsupported', /reported version 0\. Update it/],
  ['no initialize', { responses: { initialize: createError(-32601) } }, 'unsupported', /rejected initialize/],
  ['a signed-out agent', { responses: { 'session/new': createError(-32000, 'No key') } }, 'sign_in', /No key/],
  ['no session id', { responses: { 'session/new': { result: {} } } }, 'other', /no sessionId/],
])('names the cause for %s', async (_, mockOptions, cause, pattern) => {
  const { failure } = await openMockSession(createMockAgent(mockOptions)).catch((error) => error)
  expect(failure).toEqual({ cause, message: expect.stringMatching(pattern) })
})

it('rejects if the program exits before it answers', async () => {
  const mock = createMockAgent()
  mock.stdout.end('Unknown option --acp\n')
  await expect(openMockSession(mock)).rejects.toMatchObject({ failure: { cause: 'other' } })
})

it('passes the MCP token in a header, or in the environment of the stdio relay', async () => {
  const httpMock = createMockAgent({ capabilities: { mcpCapabilities: { http: true } } })
  await openMockSession(httpMock)
  expect(httpMock.listParams('session/new')[0].mcpServers).toEqual([
    {
      type: 'http',
      name: 'backchannel',
      url: MCP.url,
      headers: [{ name: 'Authorization', value: `Bearer ${MCP.token}` }],
    },
  ])

  const stdioMock = createMockAgent()
  await openMockSession(stdioMock)
  const [{ args, env }] = stdioMock.listParams('session/new')[0].mcpServers
  expect(env).toContainEqual({ name: 'BACKCHANNEL_MCP_URL', value: `${MCP.url}/${MCP.token}` })
  expect(args.at(-1)).toBe('mcp')
  expect([...args, ...stdioMock.args].join(' ')).not.toContain(MCP.token)
})

it('sends the instructions as a system prompt where offered, and otherwise once, with the first message', async () => {
  async function listPromptTexts(mock) {
    const agent = await openMockSession(mock)
    await finishTurn(mock, await agent.startTurn('', { command: 'init' }))
    for (const text of ['one', 'two']) await finishTurn(mock, await agent.startTurn(text))
    return mock.listParams('session/prompt').map(({ prompt }) => prompt[0].text)
  }
  expect(await listPromptTexts(createMockAgent())).toEqual([
    '/init',
    expect.stringMatching(/Be brief\.[^]*one$/),
    'two',
  ])

  const mock = createMockAgent({ capabilities: { sessionCapabilities: { systemPrompt: {} } } })
  expect(await listPromptTexts(mock)).toEqual(['/init', 'one', 'two'])
  expect(mock.listParams('session/new')[0].systemPrompt.content).toEqual([{ type: 'text', text: 'Be brief.' }])
})

it.each([
  ['cannot resume', undefined, {}, 'conversation_missing'],
  [
    'reports resource not found',
    { loadSession: true },
    { 'session/load': createError(-32002) },
    'conversation_missing',
  ],
  ['is signed out', { loadSession: true }, { 'session/load': createError(-32000) }, 'sign_in'],
  ['fails for another reason', { loadSession: true }, { 'session/load': createError(-32603) }, 'other'],
  [
    'fails, but lists the conversation on a later page',
    { sessionCapabilities: { resume: {}, list: {} } },
    {
      'session/resume': createError(-32603),
      'session/list': ({ cursor }) => ({
        result: cursor ? { sessions: [{ sessionId: SESSION_ID }] } : { sessions: [], nextCursor: 'next' },
      }),
    },
    'other',
  ],
])('classifies a resume by an agent that %s', async (_, capabilities, responses, cause) => {
  const openPromise = openMockSession(createMockAgent({ capabilities, responses }), { resumeId: SESSION_ID })
  await expect(openPromise).rejects.toMatchObject({ failure: { cause } })
})

it('reports and selects the model, effort and mode of config options', async () => {
  const configOptions = [
    createSelect('m', 'model', ['small', 'large']),
    createSelect('e', 'thought_level', ['low', 'high']),
    createSelect('a', 'mode', ['ask', 'bypass']),
  ]
  const mock = createMockAgent({ session: { configOptions } })
  const { events } = await openMockSession(mock, { model: 'large', effort: 'high', access: 'bypass' })
  expect(mock.listParams('session/set_config_option').map(({ configId, value }) => `${configId}=${value}`)).toEqual([
    'm=large',
    'e=high',
    'a=bypass',
  ])
  await expect
    .poll(() => events[0]?.capabilities)
    .toMatchObject({
      models: [
        { id: 'small', title: 'SMALL', efforts: [{ id: 'low' }, { id: 'high' }] },
        { id: 'large', efforts: [] },
      ],
      accessLevels: [{ id: 'configured' }, { id: 'ask' }, { id: 'bypass' }],
    })
})

it("selects no mode by default, and reports the agent's own and each change", async () => {
  const mock = createMockAgent({ session: { modes: MODES } })
  const agent = await openMockSession(mock, { access: 'configured' })
  expect(mock.listParams('session/set_mode')).toEqual([])
  expect(await agent.session.setAccess('bypass')).toBe('now')
  await agent.session.setAccess('configured')
  expect(mock.listParams('session/set_mode').map(({ modeId }) => modeId)).toEqual(['bypass', 'ask'])
  mock.sendUpdate('current_mode_update', { currentModeId: 'bypass' })
  await expect.poll(() => listAccessEvents(agent)).toEqual(['ask', 'ask', 'bypass'])
})

it.each([
  [{ effort: 'high' }, 'The effort "high" cannot be selected. The agent has no effort setting.'],
  [{ access: 'other' }, 'The mode "other" cannot be selected. Internal error: No such mode'],
])('refuses to start without the setting %o', async (options, message) => {
  const responses = { 'session/set_mode': createError(-32603, 'Internal error', { details: 'No such mode' }) }
  const openPromise = openMockSession(createMockAgent({ session: { modes: MODES }, responses }), options)
  await expect(openPromise).rejects.toMatchObject({ failure: { cause: 'unsupported', message } })
})

it('probes without opening a conversation', async () => {
  const adapter = (await startAcpService()).findAdapter('cursor')
  const responses = { 'session/options': { result: { configOptions: [createSelect('m', 'model', ['small'])] } } }
  const mock = createMockAgent({ capabilities: { sessionCapabilities: { options: {} } }, responses })
  expect(await adapter.probe({ spawn: mock.spawn, extraArgs: ['-v'] })).toMatchObject({ models: [{ id: 'small' }] })
  expect(mock.args).toEqual(['acp', '-v'])
  expect(mock.received.map(({ method }) => method)).toEqual(['initialize', 'session/options'])
  expect(await adapter.probe({ spawn: createMockAgent({ responses }).spawn, extraArgs: [] })).toEqual({})
})

it('starts OpenCode only after its previous start has succeeded or failed', async () => {
  const service = await startAcpService()
  const [first, second, third] = Array.from({ length: 3 }, () => createMockAgent())
  const openSession = (spawn) => openMockSession({ spawn }, { agent: 'opencode', service })
  expect(service.findAdapter('opencode').probe).toBeUndefined()
  const spawned = Promise.withResolvers()
  const exited = Promise.withResolvers()
  const failedStart = openSession(async () => {
    spawned.resolve()
    await exited.promise
    first.stdout.end()
    return first.spawn()
  })
  await spawned.promise
  const laterStarts = [openSession(second.spawn), openSession(third.spawn)]
  await openMockSession(createMockAgent(), { agent: 'cursor', service })
  expect([second.args, third.args]).toEqual([undefined, undefined])

  exited.resolve()
  await expect(failedStart).rejects.toThrow('closed')
  await Promise.all(laterStarts)
  expect([second.args, third.args]).toEqual([['acp'], ['acp']])
})
