import assert from 'node:assert/strict'
import {
  ChatDeleted,
  ChatStopped,
  ConnectAgent,
  HandoffContextProviders,
  Pairing,
  pairingActions,
  PairingChanged,
} from '../../../plugins/contracts/index.ts'
import { getTexts } from '../clients.ts'
import { getPairingReference } from '../scripted-driver.ts'
import { listActions, listMembers, type ContractCoverage } from './coverage.ts'
import { handOffChat } from './handoff.ts'
import { defineContract, getPluginContext, recordCalls, type Contract } from './suite.ts'

const coverage: ContractCoverage = {
  services: [
    listMembers(Pairing, {
      createInvitation: true,
      getPairing: true,
      listPairedChatIds: true,
      createChallengePrompt: true,
      getHandoffPrompt: true,
      recordConversationStart: true,
      setAccess: true,
      setModel: true,
      pairCurrentConversation: true,
      removePairing: true,
      renewPairing: true,
    }),
  ],
  hooks: [PairingChanged],
  listensTo: [ChatDeleted, ChatStopped, ConnectAgent],
  collections: [HandoffContextProviders],
  tools: ['continue_task', 'automation_verify_pairing'],
  actions: listActions(pairingActions),
}

export const pairingContract: Contract = defineContract(
  'pairing',
  {
    async 'hands off a chat to one new conversation, and retires the old'(test) {
      const chat = await test.openChat('On it.')
      await chat.steer('open request')
      await chat.queue('private')
      const { continuationToken } = await chat.act('chat.handoff')
      assert.deepEqual(getTexts(await test.conversation()('continue_task', { continuationToken })), ['open request'])
      assert.ok((await test.conversation()('continue_task', { continuationToken })).error)
      assert.ok((await chat.call('chat_read')).error)
    },

    async "verifies an address only through the chat's own conversation, with a prompt that contains no chat content"(
      test,
      { driver },
    ) {
      const chat = await test.openChat('A secret')
      assert.equal((await chat.act('pairing.start', { agent: 'bot', address: 'room:a' })).state, 'unverified')
      await test.clock.pass(0)
      assert.doesNotMatch(driver.wakes[0]!.prompt!, /secret/)
      const proof = { reference: getPairingReference(driver.wakes[0]!) }
      const pairing = await test.kernel.use(Pairing)
      assert.ok((await test.conversation()('automation_verify_pairing', proof)).error)
      assert.equal(pairing.getPairing(chat.chatId)?.state, 'unverified')
      await chat.call('automation_verify_pairing', proof)
      assert.equal(pairing.getPairing(chat.chatId)?.state, 'verified')
    },

    async 'keeps a pairing across a crash, but not across a handoff'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await test.crash()
      const pairing = await test.kernel.use(Pairing)
      assert.deepEqual(
        [pairing.listPairedChatIds(), pairing.getPairing(chat.chatId)?.state],
        [[chat.chatId], 'verified'],
      )
      await handOffChat(test, chat)
      assert.equal(pairing.getPairing(chat.chatId)?.state, 'lapsed')
    },

    async 'accepts only the latest invitation, whose id is in the chat details until it is used'(test) {
      const chat = await test.openChat()
      const pairing = await test.kernel.use(Pairing)
      const revokedInvitation = pairing.createInvitation(chat.chatId)
      const { continuationToken, prompt, invitationId } = pairing.createInvitation(chat.chatId)
      assert.ok(prompt.includes(continuationToken))
      assert.equal((await chat.act('chat.view')).details.invitationId, invitationId)
      assert.ok(
        (await test.conversation()('continue_task', { continuationToken: revokedInvitation.continuationToken })).error,
      )
      assert.equal((await test.conversation()('continue_task', { continuationToken })).chatId, chat.chatId)
      assert.equal((await chat.act('chat.view')).details.invitationId, null)
    },

    async 'invites an agent to a new chat, or starts the chosen one'(test) {
      const { chatId, continuationToken } = await test.act('chat.create')
      assert.equal((await test.conversation()('continue_task', { continuationToken })).chatId, chatId)
      const pairedChat = await test.act('chat.create', { agent: 'bot' })
      assert.equal((await test.kernel.use(Pairing)).getPairing(pairedChat.chatId)?.agent, 'bot')
    },

    async 'adds the value of each handoff context provider to the result'(test) {
      const chat = await test.openChat()
      const ctx = await getPluginContext(test)
      ctx.add(HandoffContextProviders, {
        name: 'extra',
        getContext: (chatId) => chatId,
        getInstruction: () => 'Read extra.',
      })
      const { extra, next } = await handOffChat(test, chat)
      assert.equal(extra, chat.chatId)
      assert.match(next, /Read extra/)
    },

    async 'replaces the verification reference with each challenge prompt'(test, { driver }) {
      const chat = await test.openChat()
      driver.setStatus({ state: 'busy', message: 'Busy.' })
      await chat.act('pairing.start', { agent: 'bot', address: 'room:a' })
      const pairing = await test.kernel.use(Pairing)
      const createProof = () => ({
        reference: getPairingReference({ prompt: pairing.createChallengePrompt(chat.chatId) }),
      })
      const replacedProof = createProof()
      const proof = createProof()
      assert.ok((await chat.call('automation_verify_pairing', replacedProof)).error)
      assert.equal((await chat.call('automation_verify_pairing', proof)).verified, true)
    },

    async 'returns a handoff prompt from the start of a new conversation until its token is used'(test) {
      const chat = await test.openChat()
      const pairing = await test.kernel.use(Pairing)
      assert.equal(pairing.getHandoffPrompt(chat.chatId, false), undefined)
      assert.match(pairing.getHandoffPrompt(chat.chatId, true) ?? '', /continue_task/)
      const continuationToken = /continuationToken (\w+)/.exec(pairing.getHandoffPrompt(chat.chatId, false) ?? '')?.[1]
      assert.equal((await chat.call('continue_task', { continuationToken })).chatId, chat.chatId)
      assert.equal(pairing.getHandoffPrompt(chat.chatId, false), undefined)
    },

    async 'renews a pairing, and records the address only for the current link id'(test, { driver }) {
      const { chatId } = await driver.pairedChat(test)
      driver.setStatus({ state: 'busy', message: 'Busy.' })
      const pairing = await test.kernel.use(Pairing)
      const previousLinkId = pairing.getPairing(chatId)!.id
      pairing.renewPairing(chatId)
      pairing.recordConversationStart(chatId, previousLinkId, 'room:stale')
      assert.equal(pairing.getPairing(chatId)?.state, 'new')
      pairing.recordConversationStart(chatId, pairing.getPairing(chatId)!.id, 'room:b')
      const { state, address } = pairing.getPairing(chatId)!
      assert.deepEqual([state, address], ['unverified', 'room:b'])
      assert.throws(() => pairing.renewPairing(chatId, { agent: 'missing' }), { code: 'unknown_agent' })
    },

    async 'pairs the current conversation without a challenge, and unpairs it'(test, { driver }) {
      const { chatId } = await test.openChat()
      const pairing = await test.kernel.use(Pairing)
      const emptyChat = await test.act('chat.create')
      assert.throws(() => pairing.pairCurrentConversation(emptyChat.chatId, { agent: 'bot' }), {
        code: 'no_conversation',
      })
      assert.throws(() => pairing.pairCurrentConversation(chatId, { agent: 'other' }), { code: 'unknown_agent' })
      pairing.pairCurrentConversation(chatId, { agent: 'bot', address: 'room:a' })
      await test.clock.pass(0)
      const { state, address } = pairing.getPairing(chatId)!
      assert.deepEqual([state, address, driver.wakes], ['verified', 'room:a', []])
      pairing.removePairing(chatId)
      assert.equal(pairing.getPairing(chatId), undefined)
    },

    async 'rejects an access level that the agent does not offer'(test, { driver }) {
      const { chatId } = await driver.pairedChat(test)
      const pairing = await test.kernel.use(Pairing)
      assert.throws(() => pairing.setAccess(chatId, 'everything'), { code: 'invalid_input' })
      assert.equal(pairing.getPairing(chatId)?.access, undefined)
    },

    async 'sets and resets the model, and rejects a name that is an option'(test, { driver }) {
      const { chatId } = await driver.pairedChat(test)
      const pairing = await test.kernel.use(Pairing)
      pairing.setModel(chatId, 'large')
      assert.throws(() => pairing.setModel(chatId, '--help'), { code: 'invalid_input' })
      assert.equal(pairing.getPairing(chatId)?.model, 'large')
      pairing.setModel(chatId, undefined)
      assert.equal(pairing.getPairing(chatId)?.model, undefined)
    },

    async 'updates and removes a pairing, as the chat details and PairingChanged report'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      const changes = await recordCalls(test, PairingChanged)
      await chat.act('pairing.update', { model: 'large' })
      assert.equal((await chat.act('chat.view')).details.pairing?.model, 'large')
      await chat.act('pairing.remove')
      assert.equal((await chat.act('chat.view')).details.pairing, null)
      assert.deepEqual(changes, [{ chatId: chat.chatId }, { chatId: chat.chatId }])
    },

    async 'clears a Stop only with a token that was issued after it'(test) {
      const chat = await test.openChat('On it.')
      const { continuationToken } = await chat.act('chat.handoff')
      await chat.act('chat.stop')
      await test.conversation()('continue_task', { continuationToken })
      assert.ok((await chat.summary()).stopped)
      await handOffChat(test, chat)
      assert.ok(!(await chat.summary()).stopped)
    },

    async 'deletes the pairing with its chat'(test, { driver }) {
      const chat = await driver.pairedChat(test)
      await chat.act('chat.delete')
      assert.deepEqual((await test.kernel.use(Pairing)).listPairedChatIds(), [])
    },
  },
  coverage,
)
