// The real Claude Code and Codex, set up by `connect` alone, with no service running beforehand.
import { describe, expect, it } from 'vitest'
import { Conversations } from '../../plugins/contracts/index.ts'
import { createSubdirectory, createOwnerShell } from '../support/owner-shell.js'
import { startScriptedClaude } from '../support/claude.js'
import { getTexts } from '../support/clients.js'
import { startScriptedCodex } from '../support/codex.js'
import { createTempDirectory } from '../support/directories.js'
import { createShellStep } from '../support/scripted-model.js'
import { startService } from '../support/service.js'

const AGENTS = {
  'Claude Code': {
    startAgent: startScriptedClaude,
    connectArgs: ['connect', 'claude'],
    startArgs: ['-p', '--permission-mode', 'default', '--allowedTools', 'Bash'],
    buildResumeArgs: (id) => ['--resume', id],
  },
  Codex: {
    startAgent: startScriptedCodex,
    connectArgs: ['connect', 'codex', '--trust-hooks'],
    startArgs: ['exec', '--skip-git-repo-check'],
    buildResumeArgs: (id) => ['resume', id, '-'],
    // Nine processes that start at once on a busy machine can exceed the grace period that `connect` sets.
    slowStartArgs: ['-c', 'mcp_optional_startup_grace_ms=60000'],
  },
}

describe.each(Object.entries(AGENTS))(
  '%s',
  (title, { startAgent, connectArgs, startArgs, buildResumeArgs, slowStartArgs }) => {
    async function setUpConnectedAgent(script) {
      const agent = await startAgent(script)
      // A custom data directory whose name needs shell quoting. The agent's environment has no BACKCHANNEL_HOME.
      const owner = createOwnerShell({
        ...agent.env,
        BACKCHANNEL_HOME: createSubdirectory(createTempDirectory(), "o'neil $HOME"),
      })
      expect(await owner.run(connectArgs)).toMatchObject({ exitCode: 0, stderr: '' })
      const cwd = createSubdirectory(agent.home, 'shop')
      const runPrompt = async (input, args = [], env) =>
        (await agent.run([...startArgs, ...args], { input, cwd, env })).stdout
      return { agent, owner, runPrompt }
    }

    it('runs a conversation: a question, a steer during its own tools, the queue, and a runaway goal', async () => {
      let chat
      const { owner, runPrompt } = await setUpConnectedAgent(async function* (prompt, { turn }) {
        if (turn === 1) {
          chat = owner.chatWith((yield ['chat_open', { title: 'Totals' }]).chatId)
          yield ['chat_write', { message: 'Which currency?', question: true }]
          await chat.send('Euro')
          expect(getTexts(yield ['chat_await', { seen: 0 }])).toEqual(['Euro'])
          yield ['chat_write', { message: 'Euro it is.', seen: 2 }]

          await chat.queue('Then add tests')
          expect((yield createShellStep('true')).context ?? '').not.toContain('Backchannel')
          await chat.steer('Round half up')
          for (const command of ['true', 'false'])
            expect((yield createShellStep(command)).context).toContain('call chat_read')
          expect(await chat.summary()).toMatchObject({ agent: title, project: 'shop', activity: 'working' })
          expect(getTexts(yield ['chat_read'])).toEqual(['Round half up'])
        } else if (turn === 2) {
          expect(prompt).toContain('call chat_read')
          expect(prompt).not.toContain('Then add tests')
          expect(getTexts(yield ['chat_read'])).toEqual(['Then add tests'])
          await chat.act('goal.set', { markdown: 'Ship it' })
          await chat.act('goal.run')
        } else {
          expect(prompt).toContain('The goal is active')
          expect((yield ['goal_read']).markdown).toBe('Ship it')
        }
        return `Turn ${turn}`
      })
      expect(await runPrompt('Open Backchannel.')).toBe('Turn 5')
      expect(await chat.receipts()).toEqual(Array(3).fill('acknowledged'))
      expect((await chat.act('goal.get')).status).toBe('paused')
      expect(await owner.chats()).toHaveLength(1)
    })

    it('gets a chat for each run in one directory, the same after a resume, and none if it never calls', async () => {
      const { agent, owner, runPrompt } = await setUpConnectedAgent(async function* (message) {
        if (message === 'unrelated') {
          yield createShellStep('true')
          return 'alone'
        }
        return (yield ['chat_write', { message }]).chatId
      })
      const [firstChatId, secondChatId, unrelatedAnswer] = await Promise.all(
        ['one', 'two', 'unrelated'].map((text) => runPrompt(text, slowStartArgs)),
      )
      expect(unrelatedAnswer).toBe('alone')
      const { conversation } = agent.prompts.find(({ prompt }) => prompt === 'one')
      expect(await runPrompt('again', buildResumeArgs(conversation))).toBe(firstChatId)
      expect(getTexts({ messages: await owner.chatWith(firstChatId).messages() })).toEqual(['one', 'again'])
      expect(getTexts({ messages: await owner.chatWith(secondChatId).messages() })).toEqual(['two'])
      expect(await owner.chats()).toMatchObject(Array(2).fill({ activity: 'idle', project: 'shop' }))
    })

    it('uses one chat when Backchannel starts it, with its own work counted once', async () => {
      const { agent, owner } = await setUpConnectedAgent(async function* (prompt, { turn }) {
        if (turn === 1) {
          const writeStep = ['chat_write', { message: 'Started.', requestId: 'start' }]
          const chat = owner.chatWith((yield writeStep).chatId)
          yield createShellStep('true')
          await expect.poll(async () => (await chat.summary()).calls).toBe(1)
          await chat.steer('Use tabs')
          // Codex may discard a response whose request predates the steer, so those repeat a call that has no effect.
          while (!JSON.stringify(agent.requests.at(-1)).includes('Use tabs')) yield writeStep
        }
        yield createShellStep('true')
        return 'Tabs it is.'
      })
      await owner.run(['mcp'], { input: '{"jsonrpc":"2.0","id":1,"method":"ping"}' })
      await owner.act('project.add', { name: 'shop', directory: createSubdirectory(agent.home, 'shop') })
      const chat = owner.chatWith((await owner.act('chat.create', { agent: connectArgs[1], project: 'shop' })).chatId)
      await chat.send('Begin.')
      await expect.poll(chat.summary).toMatchObject({ activity: 'idle', lastSeq: 4 })
      expect((await chat.messages()).slice(1)).toMatchObject([
        { text: 'Started.' },
        { text: 'Use tabs', calls: 1, receipt: 'acknowledged' },
        { text: 'Tabs it is.', calls: 1 },
      ])
      // The hooks that `connect` installed do not point the model to a tool that it lacks.
      expect(JSON.stringify(agent.requests.at(-1))).toContain('Use tabs')
      expect(JSON.stringify(agent.requests.at(-1))).not.toContain('call chat_read')
      expect(await owner.chats()).toHaveLength(1)
    })

    it('passes BACKCHANNEL_MCP_URL on to the server', async () => {
      const { owner, runPrompt } = await setUpConnectedAgent(async function* () {
        return (yield ['chat_open']).chatId
      })
      const service = await startService()
      const { chatId } = await service.act('chat.create')
      const url = `${service.agent().origin}/mcp/${(await service.kernel.use(Conversations)).issueBoundToken(chatId)}`
      expect(await runPrompt('Go.', [], { BACKCHANNEL_MCP_URL: url })).toBe(chatId)
      expect(await owner.isRunning()).toBe(false)
    })
  },
)
