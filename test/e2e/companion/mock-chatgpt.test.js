import { expect, it } from 'vitest'
import { buildVerificationPrompt } from '../../../plugins/core/pairing/prompts.ts'
import { useBrowser } from '../../support/browser.js'
import { startService } from '../../support/service.js'
import { startMockChatGpt } from '../../support/mock-chatgpt/index.js'
import { SWITCH_VALUES } from '../../support/mock-chatgpt/switches.js'

const openPage = useBrowser()
const GENERATIONS = ['new', 'old']

async function openMockConversation(switches, conversationOptions) {
  const site = await startMockChatGpt(switches)
  const conversation = site.addConversation(conversationOptions)
  return { site, conversation, ...createPageActions((await openPage(conversation.url)).page) }
}

function createPageActions(page) {
  const editor = page.locator('.ProseMirror')
  const clickButton = (name) => page.getByRole('button', { name, exact: true }).click()
  async function insertText(text) {
    await editor.focus()
    await page.evaluate((text) => document.execCommand('insertText', false, text), text)
  }
  async function sendMessage(text) {
    await insertText(text)
    await page.locator('main > form [type=submit]').click()
  }
  return {
    page,
    editor,
    clickButton,
    insertText,
    send: sendMessage,
    expectVisibleText: (text) => page.getByText(text).first().waitFor(),
  }
}

it.each(GENERATIONS)('starts a project chat whose agent asks before it writes (%s page)', async (generation) => {
  const mcp = await startService()
  const agent = ({ call }) => call('chat_write', { message: 'Hello' })
  const site = await startMockChatGpt({ generation, mcp, agent })
  const { page, editor, clickButton, send: sendMessage } = createPageActions((await openPage(site.projectUrl)).page)

  await editor.fill('@Backchannel')
  await page.locator('.mentions').getByText('Backchannel', { exact: true }).click()
  await sendMessage('One  two\n\n# three')
  await clickButton('Approval options')
  expect(site.record.calls).toEqual([])
  await page.getByRole('menuitem', { name: 'Allow Backchannel for this conversation' }).click()
  await expect.poll(() => site.record.calls[0]?.result?.chatId).toBeTruthy()

  const [conversation] = site.conversations
  await page.waitForURL(conversation.url)
  expect(site.record).toMatchObject({
    prompts: [
      { text: 'One  two\n\n# three', mention: 'Backchannel', model: 'GPT-6', project: true, outcome: 'accepted' },
    ],
    approvals: [{ choice: 'conversation', latest: true }],
    errors: [],
  })
  await conversation.runTurn()
  expect(await mcp.chatWith(site.record.calls[0].result.chatId).messages()).toHaveLength(2)
})

it('keeps only the first paragraph of fill(), and restores a draft after a reload', async () => {
  const { site, page, editor } = await openMockConversation()
  await editor.fill('first\nsecond')
  expect(await site.getDrafts()).toEqual(['first'])
  await site.typeDraft('mine\n\nalone', { mention: true })
  await page.reload()
  await editor.locator('[app-mention-path]').waitFor()
  expect(await site.getDrafts()).toEqual(['mine\nalone'])
})

it('follows a pairing prompt, and continues after the page is closed', async () => {
  const mcp = await startService()
  const {
    site,
    page,
    send: sendMessage,
  } = await openMockConversation({ mcp, approvals: false, escapeMarkdown: true, answerMs: 200 })
  await sendMessage(buildVerificationPrompt('a_b-c'))
  await expect.poll(() => site.record.prompts[0]?.outcome).toBe('accepted')
  await page.close()
  await site.idle()
  expect(site.record.calls).toMatchObject([{ tool: 'automation_verify_pairing', args: { reference: 'a_b-c' } }])
  expect(site.conversations[0].turns.at(-1).answer).toBe('Done.')
})

it.each([
  ['rate-limited', 'Too many requests', 1],
  ['challenge', 'Something went wrong', 1],
  ['too-long', 'you submitted was too long', 1],
  ['too-large', 'you submitted was too long', 1],
  ['conversation-full', 'conversation is too long', 1],
  ['dropped', 'Something went wrong', 1],
  ['response-error', 'Something went wrong', 2],
  ['delivery-timeout', 'delivery timed out', 2],
])('shows a send that ends as %s, and records it once', async (outcome, expectedText, turns) => {
  const { site, conversation, send: sendMessage, expectVisibleText } = await openMockConversation({ send: outcome })
  await sendMessage('Hello')
  await expectVisibleText(expectedText)
  expect(site.record).toMatchObject({ prompts: [{ outcome }], errors: [] })
  expect(conversation.turns).toHaveLength(turns)
})

it.each([
  [{ stop: 'confirm' }, ['click', 'confirm']],
  [{ stop: 'confirm-iframe' }, ['click', 'confirm']],
  [{ stop: 'ignored-once' }, ['click', 'click']],
  [{ stop: 'until-reload' }, ['click', 'click']],
])('stops a running response with %j', async (switches, kinds) => {
  const { site, conversation, page, clickButton } = await openMockConversation(switches)
  await conversation.startResponse()
  await clickButton('Stop')
  await expect.poll(() => site.record.stops).toHaveLength(1)
  await site.set({})
  expect(conversation.generating).toBe(true)
  if (switches.stop === 'until-reload') await page.reload()
  const root = switches.stop === 'confirm-iframe' ? page.frameLocator('iframe') : page
  await (kinds[1] === 'confirm' ? root.locator('.codex-dialog [type=submit]').click() : clickButton('Stop'))
  await expect.poll(() => conversation.generating).toBe(false)
  expect(site.record.stops.map(({ kind }) => kind)).toEqual(kinds)
})

it.each([
  [{ generation: 'new' }, ['GPT-6']],
  [{ generation: 'old' }, ['Advanced', /^Model/]],
])('sends the model and effort that were picked with %j', async (switches, modelMenuPath) => {
  const { site, page, send: sendMessage } = await openMockConversation({ ...switches, lockedEfforts: ['Extra High'] })
  await page.getByRole('button', { name: /Select ChatGPT model|Thinking effort/ }).click()
  for (const name of modelMenuPath) await page.getByRole('menuitem', { name }).click()
  await page.getByRole('menuitemradio', { name: 'GPT-5.5' }).click()
  const slider = page.locator('[role=menuitem]:has([role=slider])')
  for (const key of ['ArrowRight', 'ArrowRight', 'Escape']) await slider.press(key)
  await page.getByRole('menu').waitFor({ state: 'detached' })
  await sendMessage('Hello')
  await expect.poll(() => site.record.prompts).toMatchObject([{ model: 'GPT-5.5', effort: 'High' }])
})

it('signs in by cookie, and reports the signed-in user', async () => {
  const { site, page, expectVisibleText } = await openMockConversation({ signedIn: 'cookie', language: 'ja' })
  const getUserId = () => page.evaluate(async () => (await (await fetch('/api/auth/session')).json()).user?.id)
  await expectVisibleText('無料でサインアップ')
  expect(await getUserId()).toBeUndefined()
  await page.goto(site.signInUrl)
  expect(await getUserId()).toBe('user-owner')
  await site.switchAccount('other')
  expect(await getUserId()).toBe('user-other')
  await page.goto(site.conversations[0].url)
  await expectVisibleText('会話を読み込めませんでした')
})

it.each(GENERATIONS)('renders the %s page with every value of every switch', async (generation) => {
  const { site, conversation, page, editor } = await openMockConversation(
    { generation },
    { turns: [{ card: true, mention: true }] },
  )
  await editor.waitFor()
  await page.getByRole('button', { name: /Select ChatGPT model|Thinking effort/ }).click()
  await conversation.startResponse()
  for (const [name, [first, ...others]] of Object.entries(SWITCH_VALUES))
    for (const value of [...others, first]) await site.set({ [name]: value })
  expect(site.record.errors).toEqual([])
  expect(() => site.set({ send: 'rate-limit' })).toThrow('must be one of')
})
