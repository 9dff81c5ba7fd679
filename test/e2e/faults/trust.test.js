// Checks the claims of docs/security.md against every registered action, route and tool.
import { request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { describe, expect, it, onTestFinished } from 'vitest'
import { WebSocket } from 'ws'
import { listen } from '../../../companion/server.ts'
import { definePlugin } from '../../../kernel/index.ts'
import {
  AgentRoutes,
  AgentTools,
  Conversations,
  Db,
  OwnerActions,
  OwnerRoutes,
  UiModules,
} from '../../../plugins/contracts/index.ts'
import { createTempDirectory } from '../../support/directories.js'
import {
  createAuthHeader,
  openEventSocket,
  MCP_HEADERS,
  sendStalledRequest,
  startWithRegistries,
  formatToolCall,
} from './support.js'
import { WIDGET_HOST } from '../../support/apps-client.js'

/** Uses node:http, because `fetch` cannot set the Host header. */
const sendRequest = ({ port }, method, path, headers, body) =>
  new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port, method, path, headers: { ...MCP_HEADERS, ...headers } }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    )
      .on('error', reject)
      .end(body)
  })

async function startWithTwoChats(config) {
  const file = pathToFileURL(join(createTempDirectory({ 'ui.js': 'export const mount = () => {}' }), 'ui.js'))
  const uiPlugin = definePlugin({
    name: 'with-ui',
    setup: (ctx) => void ctx.add(UiModules, { name: 'ui', slot: 'page', file }),
  })
  const { service, listCollection } = await startWithRegistries({ config, plugins: [uiPlugin] })
  const client = await service.connectMcp(WIDGET_HOST)
  const db = await service.kernel.use(Db)
  const conversations = await service.kernel.use(Conversations)

  /** Creates a chat with `marker` in all its content, and returns it with each of its credentials. */
  async function createMarkedChat(marker) {
    const { structuredContent, _meta } = await client.callTool({ name: 'chat_open', arguments: { title: marker } })
    const { chatId, handle } = structuredContent
    const callTool = (name, args) => service.conversation({})(name, { ...args, handle })
    const chat = service.chatWith(chatId, callTool)
    const file = await chat.upload(`${marker}.txt`, marker)
    const queuedFile = await chat.upload('queued.txt', 'queued')
    await chat.sendFiles(marker, [file])
    await callTool('rollout_update', { requestId: 'r', status: marker, progress: marker, nextSteps: marker })
    await chat.act('goal.set', { markdown: marker })
    await chat.sendFiles('queued', [queuedFile], 'queue', 'q')
    const boundToken = db.transaction(() => conversations.issueBoundToken(chatId))
    return { ...chat, handle, boundToken, key: _meta.widgetKey, file, queuedFile }
  }
  const callWidget = (key, action, input) => client.callTool({ name: 'widget_call', arguments: { key, action, input } })
  return {
    service,
    listCollection,
    callWidget,
    ownChat: await createMarkedChat('mine'),
    otherChat: await createMarkedChat('theirs'),
  }
}

/** Builds an input from `values`, with a placeholder for each other required property. */
function buildSchemaInput(properties, values) {
  const getPlaceholderValue = (field) =>
    field.enum?.[0] ?? { string: 'x', integer: 1, boolean: true, array: [], object: {} }[field.type]
  return Object.fromEntries(
    Object.entries(properties).map(([name, field]) => [
      name,
      values[name] ?? (field['~optional'] ? undefined : getPlaceholderValue(field)),
    ]),
  )
}

describe('the listeners', () => {
  it('reject every credential but their own token, and a foreign Host or Origin, on every action and route', async () => {
    const { service, listCollection, ownChat } = await startWithTwoChats()
    const owner = service.owner()
    const agent = service.agent()
    const ownerPaths = [...listCollection(OwnerActions).map(({ name }) => `/api/${name}`), '/api/files']
    const agentPaths = ['/mcp', ...listCollection(AgentRoutes).map(({ name }) => `/${name}`)]
    const { continuationToken } = await ownChat.act('chat.handoff')
    const scopedSecrets = ['', ownChat.handle, ownChat.key, continuationToken]

    for (const [endpoint, paths, foreignTokens] of [
      [owner, ownerPaths, [agent.token, ownChat.boundToken]],
      [agent, agentPaths, [owner.token]],
    ]) {
      for (const path of paths) {
        // `device.pair` takes a pairing code in place of a token, so it rejects the empty input.
        const rejectionStatus = path === '/api/device.pair' ? 400 : 401
        const attempts = [
          ...[...scopedSecrets, ...foreignTokens].map((secret) => [rejectionStatus, createAuthHeader(secret)]),
          [rejectionStatus, { cookie: `token=${endpoint.token}` }, `?token=${endpoint.token}`],
          [403, { ...createAuthHeader(endpoint.token), host: 'rebound.test' }],
          [403, { ...createAuthHeader(endpoint.token), origin: 'http://127.0.0.1:1' }],
        ]
        const responses = await Promise.all(
          attempts.map(([, headers, query = '']) => sendRequest(endpoint, 'POST', path + query, headers, '{}')),
        )
        expect(
          responses.map(({ status }) => status),
          path,
        ).toEqual(attempts.map(([status]) => status))
        expect(JSON.stringify(responses)).not.toMatch(new RegExp(`set-cookie|access-control|${endpoint.token}`))
      }
    }
    for (const path of ownerPaths)
      expect((await sendRequest(agent, 'POST', path, createAuthHeader(agent.token), '{}')).status).toBe(404)
    expect((await sendRequest(agent, 'POST', `/mcp/${owner.token}`, {}, '{}')).status).toBe(401)
    for (const token of [...scopedSecrets, agent.token, ownChat.boundToken]) {
      const { closed, frames } = await openEventSocket(owner, { token })
      expect([await closed, frames]).toEqual([4401, []])
    }
  })

  it('serve nothing outside /api/ but the app and signed URLs, each valid for one resource until a rotation', async () => {
    const { service, listCollection, callWidget, ownChat, otherChat } = await startWithTwoChats()
    const signedUrls = [ownChat.file.url, (await service.act('ui.modules')).modules[0].url]
    const publicRoutes = listCollection(OwnerRoutes).filter(({ path }) => !path.source.startsWith('^\\/api\\/'))
    expect(publicRoutes.map(({ path }) => signedUrls.some((url) => path.test(url)))).toEqual([true, true])
    const getStatus = async (path) => (await sendRequest(service.owner(), 'GET', path)).status
    const getStatuses = (paths) => Promise.all(paths.map(getStatus))
    expect(await getStatuses(signedUrls)).toEqual([200, 200])

    const [fileSignature, moduleSignature] = signedUrls.map((url) => /[\da-f]{32}/.exec(url)[0])
    const invalidUrls = [
      `/files/${otherChat.file.id}/${fileSignature}`,
      `/files/${ownChat.file.id}/${moduleSignature}`,
      `/files/${ownChat.file.id}/${ownChat.key.split('.')[2]}`,
      `/modules/${fileSignature}.js`,
      '/../../package.json',
      '/assets/%2e%2e/%2e%2e/%2e%2e/package.json',
    ]
    expect(await getStatuses(invalidUrls)).toEqual(invalidUrls.map(() => 404))

    await service.act('token.rotate')
    expect(await getStatuses(signedUrls)).toEqual([404, 404])
    expect((await callWidget(ownChat.key, 'chat.view', {})).structuredContent.error.code).toBe('invalid_key')
  })
})

describe('a rotation', () => {
  it("of the owner's token closes its sockets and aborts its incomplete requests", async () => {
    const { service } = await startWithTwoChats()
    const oldEndpoint = service.owner()
    const { frames, closed } = await openEventSocket(oldEndpoint, { token: oldEndpoint.token })
    const incompleteRequest = await sendStalledRequest(oldEndpoint, 'POST /api/token.rotate', '{', 2)
    await expect.poll(() => frames).toHaveLength(1)
    await service.act('service.status')
    const { token } = await service.act('token.rotate')
    incompleteRequest.socket.write('}')
    await closed
    expect([await incompleteRequest.readResponse(), service.owner().token]).toEqual(['', token])
    expect((await sendRequest(oldEndpoint, 'POST', '/api/chat.list', createAuthHeader(oldEndpoint.token))).status).toBe(
      401,
    )
  })

  it("of the agents' token ends its waits, and those of a chat-bound URL", async () => {
    const { service, ownChat, otherChat } = await startWithTwoChats()
    for (const chat of [ownChat, otherChat]) for (const tool of ['chat_read', 'goal_read']) await chat.call(tool)
    const oldEndpoint = service.agent()
    const waits = [
      await sendStalledRequest(
        oldEndpoint,
        'POST /mcp',
        formatToolCall('chat_await', { handle: ownChat.handle, seen: 1 }),
      ),
      await sendStalledRequest(
        { ...oldEndpoint, token: otherChat.boundToken },
        'POST /mcp',
        formatToolCall('chat_await', { seen: 1 }),
      ),
    ]
    for (const chat of [ownChat, otherChat]) await expect.poll(async () => (await chat.summary()).listening).toBe(true)
    await service.act('agent.rotateToken')
    for (const chat of [ownChat, otherChat]) await chat.steer('After the rotation')
    const deliveredFlags = await Promise.all(
      waits.map(async ({ readResponse }) => (await readResponse()).includes('After the rotation')),
    )
    expect(deliveredFlags).toEqual([false, false])
  })
})

describe('an agent', () => {
  it.each(['handle', 'bound URL'])(
    'with a %s gets nothing of another chat, nor its own queue, from any tool',
    async (credential) => {
      const { service, listCollection, ownChat, otherChat } = await startWithTwoChats({
        artifactEgress: { enabled: true },
      })
      const viewBefore = await otherChat.act('chat.view')
      const path = credential === 'handle' ? `/mcp/${service.agent().token}` : `/mcp/${ownChat.boundToken}`
      // A bound URL takes precedence over a handle.
      const handle = credential === 'handle' ? ownChat.handle : otherChat.handle
      const clockTimer = setInterval(() => service.clock.advance(1000), 1)
      onTestFinished(() => clearInterval(clockTimer))
      let allResponses = ''
      for (const { name, input } of listCollection(AgentTools)) {
        for (const [file, query] of [
          [otherChat.file, 'theirs'],
          [ownChat.queuedFile, 'queued'],
        ]) {
          const values = { attachmentId: file.id, query, continuationToken: otherChat.chatId, key: otherChat.chatId }
          allResponses += (
            await sendRequest(
              service.agent(),
              'POST',
              path,
              {},
              formatToolCall(name, { ...buildSchemaInput(input, values), handle }),
            )
          ).text
        }
      }
      expect(allResponses).toContain('mine.txt')
      for (const privateText of ['theirs', otherChat.chatId, 'queued.txt', '"text":"queued"'])
        expect(allResponses).not.toContain(privateText)
      const { messages, queue, chat } = await otherChat.act('chat.view')
      expect([messages, queue, chat.lastSeenAt]).toEqual([
        viewBefore.messages,
        viewBefore.queue,
        viewBefore.chat.lastSeenAt,
      ])
    },
  )

  it('reaches through the widget only the marked actions of its own chat, and after a handoff only reads', async () => {
    const { service, listCollection, callWidget, ownChat, otherChat } = await startWithTwoChats()
    const getErrorCode = async (...args) => (await callWidget(ownChat.key, ...args)).structuredContent.error?.code
    const widgetActions = listCollection(OwnerActions).filter((action) => action.widget)
    for (const { name, input } of widgetActions) {
      expect(name).toMatch(/^(chat|queue|goal|attachment|rollout)\./)
      expect(input.required, name).toContain('chatId')
    }
    for (const { name, input, widget: widgetAccess } of listCollection(OwnerActions)) {
      const chatId = widgetAccess ? otherChat.chatId : ownChat.chatId
      expect(await getErrorCode(name, buildSchemaInput(input.properties, { chatId })), name).toBe('not_for_widget')
    }
    const draft = await otherChat.upload('draft.txt', 'theirs')
    expect(await getErrorCode('chat.send', { id: 'a', text: 'x', attachmentIds: [draft.id] })).toBe(
      'unknown_attachment',
    )

    const { continuationToken } = await ownChat.act('chat.handoff')
    await service.conversation()('continue_task', { continuationToken })
    for (const { name, input, widget: widgetAccess } of widgetActions) {
      const code = await getErrorCode(name, buildSchemaInput(input.properties, { chatId: ownChat.chatId }))
      expect(code === 'handed_off', name).toBe(widgetAccess === 'write')
    }
    expect(
      (await sendRequest(service.agent(), 'POST', `/mcp/${ownChat.boundToken}`, {}, formatToolCall('chat_read'))).text,
    ).toContain('handed_off')
  })
})

it("an import cannot put one chat's file into another", async () => {
  const { ownChat, otherChat } = await startWithTwoChats()
  const attachmentIds = [(await otherChat.upload('draft.txt', 'theirs')).id]
  const records = [
    { kind: 'message', id: 'm', role: 'user', text: 'x', at: 0, attachmentIds },
    { kind: 'queued', id: 'n', text: 'x', attachmentIds },
  ]
  expect((await ownChat.act('import.add', { records })).results).toMatchObject([
    { state: 'refused' },
    { state: 'refused' },
  ])
})

it('no key that names a program, a module or a directory changes through the API', async () => {
  const { service } = await startWithTwoChats()
  const { settings } = await service.act('settings.get')
  const fileOnlySettings = settings.filter(({ key }) =>
    /plugins|mcpServers|commandAgents|command|executable|args|path|origin|^projects/i.test(key),
  )
  expect(fileOnlySettings.length).toBeGreaterThan(5)
  for (const { key, value } of fileOnlySettings) {
    expect(value, key).toBeUndefined()
    await expect(service.act('settings.set', { key }), key).rejects.toMatchObject({ code: 'file_only' })
  }
})

it('the companion accepts only its own token, and no request with an Origin', async () => {
  const { address } = await listen({}, () => ({}))
  const isAccepted = (headers) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`ws://127.0.0.1:${address.port}`, { headers })
      socket
        .on('error', () => resolve(false))
        .on('message', () => {
          socket.terminate()
          resolve(true)
        })
    })
  const attempts = [
    {},
    createAuthHeader('wrong'),
    { ...createAuthHeader(address.token), origin: 'http://127.0.0.1:1' },
    createAuthHeader(address.token),
  ]
  expect(await Promise.all(attempts.map(isAccepted))).toEqual([false, false, false, true])
})
