import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { findToolNamespace, startScriptedCodex } from '../support/codex.js'

const openApp = useBrowser()

it('relays a whole conversation between the Codex CLI and its owner, across a crash', async () => {
  const service = await startBuiltService()
  const owner = await openApp(/http:\S+#\S+/.exec(service.printed())[0])
  const steerSaved = Promise.withResolvers()
  const serviceKilled = Promise.withResolvers()
  const firstDeliveryChecked = Promise.withResolvers()
  const receivedBatches = []
  const failures = []
  let lastSeenSeq = 0

  /** Retries `tool` until it succeeds, as the server's instructions require of a model. */
  async function* callTool(tool, args) {
    for (;;) {
      const {
        failure,
        status,
        messages = [],
      } = yield [tool, tool === 'chat_open' ? args : { seen: lastSeenSeq, ...args }]
      if (failure) {
        failures.push(failure)
        await sleep(100)
      }
      if (messages.length > 0) receivedBatches.push(messages.map(({ text }) => text))
      lastSeenSeq = messages.at(-1)?.seq ?? lastSeenSeq
      if (status === 'ok' || status === 'messages') return
    }
  }

  async function* runModel() {
    yield* callTool('chat_open', { title: 'Invoice totals' })
    yield* callTool('chat_write', { message: 'Which currency?', question: true, options: ['Euro', 'Yen'] })
    yield* callTool('chat_await')
    yield* callTool('chat_write', { message: 'Working in euros.' })
    await steerSaved.promise
    yield* callTool('chat_read')
    yield* callTool('chat_write', { message: 'Rounding half up.' })
    await serviceKilled.promise
    yield* callTool('turn_completed')
    await firstDeliveryChecked.promise
    yield* callTool('chat_write', { message: 'Tests added.' })
    yield* callTool('turn_completed')
    yield* callTool('chat_write', { message: 'Docs updated.' })
    yield* callTool('turn_completed')
    yield* callTool('chat_write', { message: 'Goodbye.' })
  }

  // Over HTTP, since `backchannel mcp` would restart the service.
  const url = `${service.agent().origin}/mcp/${service.agent().token}`
  const codex = await startScriptedCodex(
    runModel,
    `[mcp_servers.backchannel]\nurl = "${url}"\nrequired = true\nomit_tools_from = ["code_mode", "deferred"]`,
  )
  const codexExited = codex.run(['exec', '--skip-git-repo-check', '--json', 'Open Backchannel.'])

  await owner.expectVisibleText('Waiting for your answer · Codex')
  await owner.page.getByRole('heading', { name: 'Invoice totals' }).waitFor()
  await owner.type('Euro, please')
  await owner.entry('Working in euros.').waitFor()

  await owner.type('Then add tests')
  await owner.type('Then update the docs')
  await owner.type('Round half up', 'Control+Enter')
  await owner
    .entry('Round half up')
    .getByRole('img', { name: /^Saved/ })
    .waitFor()
  steerSaved.resolve()
  await owner
    .entry('Round half up')
    .getByRole('img', { name: /^Acknowledged/ })
    .waitFor()
  expect(await owner.queued()).toEqual(['Then add tests', 'Then update the docs'])

  await service.stop('SIGKILL')
  serviceKilled.resolve()
  await owner.expectVisibleText('Backchannel does not answer')
  await expect.poll(() => failures.length).toBeGreaterThan(0)
  expect(JSON.stringify(codex.requests)).not.toMatch(/Then (add tests|update the docs)/)
  await service.start()

  await owner
    .entry('Then add tests')
    .getByRole('img', { name: /^Delivered/ })
    .waitFor()
  expect(await owner.queued()).toEqual(['Then update the docs'])
  expect(JSON.stringify(codex.requests)).not.toContain('Then update the docs')
  firstDeliveryChecked.resolve()
  await owner.expectVisibleText('Listening')
  await owner.type('That is all')

  expect((await codexExited).exitCode).toBe(0)
  expect(receivedBatches).toEqual([
    ['Euro, please'],
    ['Round half up'],
    ['Then add tests'],
    ['Then update the docs'],
    ['That is all'],
  ])
  await expect
    .poll(async () => (await owner.entries()).slice(1))
    .toEqual([
      'Euro, please',
      'Working in euros.',
      'Round half up',
      'Rounding half up.',
      'Then add tests',
      'Tests added.',
      'Then update the docs',
      'Docs updated.',
      'That is all',
      'Goodbye.',
    ])
  expect(await owner.page.getByRole('img', { name: /^Acknowledged/ }).count()).toBe(5)
  expect(JSON.stringify(findToolNamespace(codex.requests[0]))).toContain('Backchannel is your line to your owner')
  expect((await service.act('chat.list')).chats).toHaveLength(1)
})
