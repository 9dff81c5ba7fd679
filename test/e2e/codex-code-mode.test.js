// Under a real model's name Codex calls MCP tools from scripts, and the model sees only what those print.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { createSubdirectory, createOwnerShell } from '../support/owner-shell.js'
import { startBuiltService } from '../support/built.js'
import { findToolNamespace, startScriptedCodex } from '../support/codex.js'
import { createShellStep } from '../support/scripted-model.js'

const OWNER_MESSAGES = ['Euro, please', 'Round half up', 'Then add tests']

/** Asks a question, takes a steer from the result of `chat_write`, then the queued message. It never passes `seen`. */
async function* runConversation(getChat) {
  const chat = getChat((yield ['chat_open', { title: 'Totals' }]).chatId)
  yield ['chat_write', { message: 'Which currency?', question: true }]
  await chat.send('Euro, please')
  yield ['chat_await']
  yield ['chat_write', { message: 'Working in euros.' }]
  await chat.queue('Then add tests')
  await chat.steer('Round half up')
  yield ['chat_write', { message: 'Totals are done.' }]
  yield ['chat_write', { message: 'Rounding is done.' }]
  yield ['turn_completed']
  yield ['chat_write', { message: 'Tests added.' }]
}

async function expectModelSawEveryMessage(codex, chat) {
  await expect.poll(chat.summary).toMatchObject({ activity: 'idle', lastSeq: expect.any(Number) })
  expect((await chat.receipts()).slice(-3)).toEqual(Array(3).fill('acknowledged'))
  expect(new Set(codex.requests.map(({ model }) => model))).toEqual(new Set(['gpt-6.3-astra']))
  // A later result lists what it acknowledges by `preview`, which is not a delivery.
  const requestText = JSON.stringify(codex.requests).replaceAll('\\', '')
  expect(OWNER_MESSAGES.filter((text) => !requestText.includes(`"text":"${text}"`))).toEqual([])
  expect(findToolNamespace(codex.requests[0]).tools.map(({ name }) => name)).toContain('chat_write')
}

it('shows the model every owner message, after `connect`', async () => {
  let chat
  const codex = await startScriptedCodex(() => runConversation((chatId) => (chat = owner.chatWith(chatId))))
  const owner = createOwnerShell(codex.env)
  await owner.run(['connect', 'codex', '--trust-hooks'])
  const options = { input: 'Open Backchannel.', cwd: createSubdirectory(codex.home, 'shop') }
  expect((await codex.run(['exec', '--skip-git-repo-check'], options)).exitCode).toBe(0)
  await expectModelSawEveryMessage(codex, chat)
})

it('shows the model every owner message once, when Backchannel starts Codex', async () => {
  const codex = await startScriptedCodex(async function* (prompt) {
    if (prompt === 'Add up the invoices.') {
      yield ['chat_write', { message: 'Which currency?', question: true }]
      return 'Which currency?'
    }
    if (prompt === 'Euro, please') {
      await chat.queue('Then add tests')
      await chat.steer('Round half up')
      yield ['chat_write', { message: 'Working in euros.' }]
    }
    if (prompt === 'Then add tests') yield createShellStep('true')
    return `Done: ${prompt}`
  })
  const service = await startBuiltService({}, codex.env)
  const chat = service.chatWith((await service.act('chat.create', { agent: 'codex' })).chatId)
  await chat.send('Add up the invoices.')
  await expect
    .poll(async () => (await chat.act('workspace.get')).agentProcess === 'exited' && chat.summary())
    .toMatchObject({ activity: 'waiting' })
  await chat.send('Euro, please')
  await expect.poll(chat.summary).toMatchObject({ activity: 'idle', preview: 'Done: Then add tests' })
  expect(await chat.receipts()).toEqual(Array(4).fill('acknowledged'))
  expect(new Set(codex.requests.map(({ model }) => model))).toEqual(new Set(['gpt-6.3-astra']))
  expect(codex.prompts.map(({ prompt }) => prompt)).toEqual(['Add up the invoices.', ...OWNER_MESSAGES])
  expect(findToolNamespace(codex.requests[0]).tools.map(({ name }) => name)).toContain('chat_write')
  // The script around the shell command is not a call of its own.
  expect((await chat.messages()).at(-1).calls).toBe(1)
})

it('flags entries that leave the tools in code mode, and `connect` fixes them', async () => {
  const codex = await startScriptedCodex()
  const owner = createOwnerShell(codex.env)
  const readConfig = () => readFileSync(join(codex.home, '.codex/config.toml'), 'utf8')
  async function findCodexFindings() {
    const { findings } = JSON.parse((await owner.run(['doctor', '--json'])).stdout)
    return findings.filter(({ check, text }) => check === 'clients' && text.startsWith('Codex'))
  }
  await owner.run(['connect', 'codex', '--trust-hooks'])
  const releasedEntry = readConfig().replace(/^omit_tools_from.*\n/m, '')
  const otherEntries = `
[mcp_servers."my chat"]
command = "backchannel"
args = ["mcp"]
omit_tools_from = ["deferred"]
[mcp_servers.theirs]
command = "theirs"
args = ["mcp"]
`
  owner.write('.codex/config.toml', releasedEntry + otherEntries)
  expect(await findCodexFindings()).toMatchObject([
    {
      state: 'problem',
      text: expect.stringMatching(/"backchannel", "my chat" from scripts/),
      remedy: expect.stringContaining('connect codex'),
    },
  ])

  await owner.run(['connect', 'codex'])
  expect(await findCodexFindings()).toMatchObject([{ state: 'ok' }])
  expect(readConfig().match(/omit_tools_from/g)).toHaveLength(2)
})
