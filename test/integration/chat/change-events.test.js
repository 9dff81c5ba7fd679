import { describe, expect, it } from 'vitest'
import { definePlugin } from '../../../kernel/index.ts'
import { Chat, ChatChanged, ChatPublished, SummaryContributors } from '../../../plugins/contracts/index.ts'
import { startSilentChat } from '../../support/scripted-driver.js'
import { startWorkingChat } from '../../support/service.js'

function createEventCounter() {
  const counts = { changed: 0, published: 0 }
  const plugin = definePlugin({
    name: 'counter',
    setup(ctx) {
      ctx.on(ChatChanged, () => {
        counts.changed++
      })
      ctx.on(ChatPublished, () => {
        counts.published++
      })
    },
  })
  return { plugin, counts, resetCounts: () => Object.assign(counts, { changed: 0, published: 0 }) }
}

describe('chat.refresh', () => {
  it('does not call a ChatChanged listener again that refreshes on every change', async () => {
    const { plugin, counts, resetCounts } = createEventCounter()
    const refresher = definePlugin({
      name: 'refresher',
      needs: { chat: Chat },
      setup: (ctx, { chat }) => ctx.on(ChatChanged, ({ id }) => chat.refresh(id)),
    })
    const { service, chat } = await startWorkingChat({ plugins: [plugin, refresher] })
    await service.clock.pass(0)
    resetCounts()
    await chat.act('chat.rename', { title: 'Renamed' })
    await service.clock.pass(0)
    await expect.poll(() => counts).toEqual({ changed: 1, published: 2 })
  })

  it('publishes a change of the wake status without emitting ChatChanged', async () => {
    const { plugin, counts, resetCounts } = createEventCounter()
    const { service, chat } = await startSilentChat({ plugins: [plugin] })
    await service.clock.pass(0)
    resetCounts()
    await chat.act('pairing.remove')
    await expect.poll(async () => (await chat.summary()).wake).toBeUndefined()
    await expect.poll(() => counts).toEqual({ changed: 0, published: 2 })
  })
})

describe('a summary contributor', () => {
  const createContributorPlugin = (contributor) =>
    definePlugin({ name: 'review', setup: (ctx) => ctx.add(SummaryContributors, { name: 'review', ...contributor }) })

  it('adds fields and a status, but replaces no standard field', async () => {
    const plugin = createContributorPlugin({
      getContribution: () => ({ fields: { reviewCount: 2, id: 'other' }, status: 'needs_owner' }),
      listChatsNeedingOwner: () => [chat.chatId, 'deleted'],
    })
    const { service, chat } = await startWorkingChat({ plugins: [plugin] })
    await chat.act('chat.markRead', { seq: 100 })
    expect(await chat.summary()).toMatchObject({
      id: chat.chatId,
      reviewCount: 2,
      status: 'needs_owner',
      needsOwner: true,
    })
    expect((await service.act('chat.list')).calling).toEqual([chat.chatId])
    await chat.act('chat.stop')
    expect(await chat.summary()).toMatchObject({ status: 'stopped', needsOwner: false })
  })

  it('is omitted if it throws', async () => {
    const plugin = createContributorPlugin({ getContribution: () => JSON.parse('{') })
    const { chat } = await startWorkingChat({ plugins: [plugin] })
    expect((await chat.summary()).status).toBe('working')
  })
})
