import { join } from 'node:path'
import { expect, it } from 'vitest'
import { DESKTOP, PHONE, useBrowser } from '../support/browser.js'
import { useSharedService } from '../support/shared-service.js'

const openPage = useBrowser()
const service = useSharedService({
  plugins: { 'timeline-caller': join(import.meta.dirname, '../support/timeline-plugin.js') },
})

const DIFF =
  '--- a/src/sum.js\n+++ b/src/sum.js\n@@ -1,3 +1,3 @@\n export function sum(values) {\n-  return values.reduce((total, value) => total + value)\n+  return values.reduce((total, value) => total + value, 0)\n }\n'

async function openTimelineChat(greeting) {
  const chat = await service.openChat(greeting)
  const callTimeline = (...calls) => chat.act('test.callTimeline', { calls })
  return Object.assign(chat, {
    callTimeline,
    saveItems: (...items) => callTimeline(...items.map((item) => ['saveItem', item])),
    appendOutput: (id, text) => callTimeline(['appendOutput', id, text]),
  })
}

it('shows a collapsed group that opens to output, diffs, the plan and subagents, on a phone', async () => {
  const chat = await openTimelineChat('On it.')
  await chat.call('chat_read')
  await chat.saveItems(
    { id: 'plan', kind: 'plan', output: '- [x] Find the cause\n- [ ] Run the tests' },
    { id: 'agent', kind: 'tool', title: 'Explore the tests', status: 'completed' },
    { id: 'remark', kind: 'text', output: 'The **initial value** is missing.', status: 'completed' },
    { id: 'edit', kind: 'file_change', title: 'src/sum.js', diff: DIFF, status: 'completed' },
    { id: 'grep', kind: 'command', title: 'grep -r sum test', parentId: 'agent', status: 'failed', exitCode: 2 },
    { id: 'remove', kind: 'command', title: 'rm -rf build', status: 'denied' },
    { id: 'text', kind: 'text', output: 'Running the tests now.', status: 'completed' },
    { id: 'test', kind: 'command', title: 'npm test', output: '\x1b[32m<b>first</b>\x1b[0m\n' },
  )
  const { page, entry, row, toList } = await openPage(chat.url(), PHONE)
  const group = page.getByRole('group', { name: 'Steps' })
  const getStep = (name) => group.getByRole('listitem').getByRole('button', { name })
  const toggle = group.getByRole('button', { name: '6 steps 1 failed 1 denied npm test' })
  expect((await toggle.boundingBox()).height).toBe(44)
  await entry('Running the tests now.').waitFor()
  await page.getByText('ChatGPT · Running npm test').waitFor()

  await toggle.click()
  const output = group.getByRole('group', { name: 'Output' })
  await expect.poll(() => output.textContent()).toBe('<b>first</b>\n')
  await chat.appendOutput('test', 'second\n')
  await expect.poll(() => output.textContent()).toBe('<b>first</b>\nsecond\n')
  await chat.saveItems({ id: 'test', status: 'completed', exitCode: 0 })
  await getStep('npm test Exit 0').waitFor()
  expect(await getStep(/./).allInnerTexts()).toEqual([
    'Plan',
    'Explore the tests',
    'grep -r sum test\nExit 2',
    'The initial value is missing.',
    'src/sum.js',
    'rm -rf build\nDenied',
    'npm test\nExit 0',
  ])
  await group.getByText('Find the cause').waitFor()
  await getStep('src/sum.js').click()
  const diff = group.getByRole('group', { name: 'Diff' })
  await expect.poll(() => diff.locator('.added').textContent()).toContain('total + value, 0)')
  expect(await diff.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0)

  await chat.saveItems({ id: 'lint', kind: 'command', title: 'npm run lint' })
  await getStep('npm run lint').click()
  await group.getByText('such as Claude Code, report it only when the step ends').waitFor()
  await chat.saveItems({ id: 'remove', status: 'interrupted' })
  await group.getByRole('button', { name: '7 steps 1 failed 1 interrupted' }).waitFor()
  await toList()
  await row('ChatGPT · Running npm run lint').waitFor()
})

it('shows streamed text once after a reload and after a lost connection', async () => {
  const chat = await openTimelineChat('On it.')
  let socket
  let isOffline = false
  const prepare = (page) =>
    page.routeWebSocket('**/api/events', (route) => {
      socket = route
      route.connectToServer().onMessage((frame) => isOffline || route.send(frame))
    })
  const { page, entries, entry } = await openPage(chat.url(), { ...DESKTOP, prepare })
  await entry('On it.').waitFor()
  await chat.saveItems({ id: 'text', kind: 'text', output: 'one' })
  await entry('one').waitFor()

  async function appendAroundFetch(route) {
    await chat.appendOutput('text', ' two')
    const response = await route.fetch()
    await chat.appendOutput('text', ' three')
    await route.fulfill({ response })
  }
  // The app may fetch the view again, which must not append again.
  await page.route('**/api/timeline.view', appendAroundFetch, { times: 1 })
  await page.reload()
  await expect.poll(entries).toEqual(['On it.', 'one two three'])

  isOffline = true
  await chat.appendOutput('text', ' four')
  await socket.close()
  isOffline = false
  await chat.appendOutput('text', ' five')
  await expect.poll(entries).toEqual(['On it.', 'one two three four five'])
})

it.each(['before', 'after'])('turns streamed text into the reply in place, if it is removed %s that', async (order) => {
  const chat = await openTimelineChat('On it.')
  const message = 'The sum now starts at **zero**, so that an empty list no longer throws an error.'
  await chat.saveItems({ id: 'test', kind: 'command', title: 'npm test', status: 'completed' })
  await chat.saveItems({ id: 'text', kind: 'text', output: message })
  const { page, entry } = await openPage(chat.url(), PHONE)
  await entry('an empty list').waitFor()
  await page.clock.install()
  await page.clock.pauseAt(Date.now() + 1000)
  await page.getByRole('log').evaluate((log) => {
    window.layouts = new Set()
    function recordLayout() {
      const bubbles = [...log.querySelectorAll('.bubble')]
      window.layouts.add(JSON.stringify(bubbles.map((bubble) => bubble.getBoundingClientRect())))
    }
    recordLayout()
    new MutationObserver(recordLayout).observe(log, { childList: true, subtree: true })
  })

  if (order === 'before') await chat.callTimeline(['removeItem', 'text'])
  await chat.call('chat_write', { message })
  await page.locator('[data-seq="2"]').waitFor()
  await chat.callTimeline(['removeItem', 'text'], ['saveItem', { id: 'test', status: 'failed' }])
  await page.getByRole('button', { name: '1 step 1 failed' }).waitFor()
  expect(await page.evaluate(() => [...window.layouts])).toHaveLength(1)
})

it('replaces the count of tool calls, also before the first entry, and pages through a long group', async () => {
  const chat = await openTimelineChat()
  const createItem = (_, index) => ({ id: `${index}`, kind: 'tool', title: `read ${index}.js`, status: 'completed' })
  await chat.saveItems(...Array.from({ length: 130 }, createItem))
  for (const message of ['First', 'Second']) {
    await chat.call('chat_read')
    await chat.call('chat_write', { message })
  }
  const { page, button } = await openPage(chat.url(), DESKTOP)
  await button('130 steps').click()
  await button('read 129.js').waitFor()
  expect(await page.getByText('1 tool call').count()).toBe(2)
  expect(await page.getByText('1 tool call').filter({ visible: true }).count()).toBe(1)
  await button('Show earlier steps').click()
  await button('read 0.js').waitFor()
  expect(await page.getByRole('log').getByRole('listitem').count()).toBe(130)
  expect(await button('Show earlier steps').count()).toBe(0)
})
