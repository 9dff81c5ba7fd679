import { expect, it } from 'vitest'
import { definePlugin, Type } from '../../../kernel/index.ts'
import { action, allowWidget, implement, OwnerActions } from '../../../plugins/contracts/index.ts'
import { createActionClient } from '../../../plugins/lib/index.ts'
import { createServiceClient } from '../../../plugins/platform/cli/service-client.ts'
import { startService } from '../../support/service.js'
import { WIDGET_HOST } from '../../support/apps-client.js'

const probeActions = {
  'probe.getCaller': allowWidget('read', action('Returns its caller.', { chatId: Type.String() }, Type.Unknown())),
}

async function startProbe() {
  const context = Promise.withResolvers()
  const probe = definePlugin({
    name: 'probe',
    setup(ctx) {
      ctx.add(OwnerActions, ...implement(probeActions, { 'probe.getCaller': (_, { caller }) => caller }))
      context.resolve(ctx)
    },
  })
  return { service: await startService({ plugins: [probe] }), ctx: await context.promise }
}

it('passes a handler the caller of each entry point', async () => {
  const { service, ctx } = await startProbe()
  const request = ['probe.getCaller', { chatId: 'any' }]
  expect(await service.act(...request)).toEqual({ kind: 'device' })
  expect(await createServiceClient(service.kernel).act(...request)).toEqual({ kind: 'cli' })
  expect(await createActionClient(ctx)(...request)).toEqual({ kind: 'plugin', name: 'probe' })
  expect(() => createActionClient(ctx, { kind: 'device' })).toThrow('must not be "device"')
})

it('reports a widget as a widget, whatever its request claims', async () => {
  const client = await (await startProbe()).service.connectMcp(WIDGET_HOST)
  const { _meta, structuredContent } = await client.callTool({ name: 'chat_open', arguments: {} })
  const claim = { caller: { kind: 'device' } }
  const getCaller = (input) =>
    client.callTool({
      name: 'widget_call',
      arguments: { key: _meta.widgetKey, action: 'probe.getCaller', input },
      _meta: claim,
    })
  const expected = { kind: 'widget', chatId: structuredContent.chatId, isReadOnly: false }
  expect((await getCaller({}))._meta.output).toEqual(expected)
  expect((await getCaller(claim)).structuredContent.error.code).toBe('invalid_input')
})

it('rejects an in-process call with the same error as over HTTP', async () => {
  const { service, ctx } = await startProbe()
  const callAction = createActionClient(ctx)
  for (const request of [
    ['chat.send', { id: 1 }],
    ['chat.view', { chatId: 'missing' }],
  ]) {
    const { code, message } = await service.act(...request).catch((error) => error)
    await expect(callAction(...request)).rejects.toMatchObject({ code, message })
  }
  await expect(callAction('chat.explode', {})).rejects.toMatchObject({ code: 'unknown_action' })
})
