// Runs a real service and a reference model side by side. Each step is applied to both, and their states are compared.
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { getTexts } from '../../support/clients.js'
import { createQuestionModel } from './questions.js'
import { createObserver } from './observer.js'

export async function createReferenceModel(service, usesSeen) {
  const chat = await service.openChat()
  const model = {
    activity: 'idle',
    isStopped: false,
    inactiveMs: 0,
    queue: [],
    released: [],
    replies: [],
    goal: 'none',
  }
  const observer = createObserver()
  const questions = createQuestionModel()
  const sentMessages = []
  let lastCall
  /** The wait that the service holds open. */
  let openWait
  let wasLost = false
  let counter = 0

  function appendOwnerMessage(message) {
    model.released.push(message.text)
    if (model.activity !== 'asking' || !questions.isAwaiting()) model.activity = 'working'
  }

  const createMessage = () => ({ id: `m${++counter}`, text: `text ${counter}`, revision: 1 })

  function sendMessage({ id, text }, mode, replyToSeq) {
    sentMessages.push({ id, text, mode, replyToSeq })
    return chat.act('chat.send', { id, text, mode, replyToSeq })
  }

  /** For a message with no `replyToSeq`, which is an answer if one is awaited, or with `null`, which never is. */
  function applySend(message, mode, replyToSeq) {
    const isImplicitAnswer = replyToSeq === undefined && isWaiting() && !model.isStopped
    if (mode === 'steer' || isImplicitAnswer) {
      model.isStopped = false
      if (replyToSeq === undefined) questions.closeAll()
      appendOwnerMessage(message)
    } else model.queue.push(message)
    releaseIfDue()
  }

  function buildCall(tool, question) {
    const write = tool === 'chat_write' && { message: `reply ${++counter}`, requestId: `r${counter}`, question }
    const options = write && question ? [`option ${counter}`] : undefined
    return { tool, args: { ...write, options, ...(usesSeen && { seen: observer.getSeenSeq() }) } }
  }

  const findEntry = async (entryText) => (await chat.messages()).find(({ text }) => text === entryText)

  function releaseIfDue() {
    const isDue = model.activity === 'idle' && !isHeld() && (openWait || model.inactiveMs < 240_000)
    if (isDue && model.queue.length > 0) appendOwnerMessage(model.queue.shift())
  }

  const isHeld = () => model.isStopped || ['paused', 'active', 'blocked'].includes(model.goal)
  const isWaiting = () => ['awaiting', 'asking'].includes(model.activity)

  function handleResult(result, isLost) {
    expect(result.error).toBeUndefined()
    observer.checkResult(result, model.released)
    // Without `seen`, the protocol recovers from one lost result, but not from consecutive ones.
    wasLost = isLost && (usesSeen || !wasLost)
    if (!wasLost) observer.recordReceived(result)
  }

  async function endWait(...statuses) {
    if (!openWait) return
    const { response, isLost } = openWait
    openWait = undefined
    model.inactiveMs = 0
    const result = await response
    expect(statuses).toContain(result.status)
    handleResult(result, isLost)
  }

  /** Resolves with the tool result, or with `undefined` once the call has become an open wait. */
  async function waitForResultOrOpenWait(response) {
    let result
    response.then(
      (value) => (result = value),
      () => {},
    )
    while (!result && !(await chat.summary()).listening) await sleep(1)
    return result
  }

  function applyWorkCall() {
    if (model.activity !== 'asking') model.activity = 'working'
  }

  const hasWithheldMessage = async () =>
    (await chat.messages()).some(
      ({ text, receipt }) => receipt === 'saved' || (receipt === 'delivered' && !observer.hasExpired(text)),
    )

  /** An owner's goal change ends an open wait immediately, with the released message or with `goal_changed`. */
  async function changeGoalAsOwner(action, input, status) {
    const previousStatus = model.goal
    await chat.act(action, input)
    model.goal = status
    if (action === 'goal.run') {
      model.isStopped = false
      applyWorkCall()
    }
    // A goal that starts, or an active one with a new objective, does not wait for an answer.
    if (status === 'active' && (previousStatus !== 'active' || input)) {
      questions.stopWaiting()
      model.activity = 'working'
    }
    releaseIfDue()
    if (status !== previousStatus || input) await endWait('goal_changed', 'messages')
  }

  async function changeGoalAsAgent(tool, args, isAllowed, status) {
    const { revision } = await chat.act('goal.get')
    // Call twice, as a client does after a lost response.
    for (let attemptIndex = 0; attemptIndex < 2; attemptIndex++) {
      const { error } = await chat.call(tool, { ...args, expectedRevision: revision })
      expect(error === undefined).toBe(isAllowed)
    }
    model.inactiveMs = 0
    if (tool !== 'goal_finish') applyWorkCall()
    if (isAllowed) model.goal = status
    if (isAllowed) releaseIfDue()
  }

  async function performCall({ tool, args }, isLost, response = chat.call(tool, args)) {
    const isRepeat = model.replies.includes(args.message)
    await endWait('cancelled')
    const result = await waitForResultOrOpenWait(response)
    model.inactiveMs = 0
    const hasNoUnread = !result?.messages.some(({ text }) => model.released.includes(text))
    if (hasNoUnread && !model.isStopped) observer.expectAllDelivered(model.released)
    if (model.isStopped) expect(result.status).toBe('stopped')

    if (tool === 'chat_write' && !isRepeat) {
      model.replies.push(args.message)
      if (args.question) questions.ask(args.message)
      if (args.question && hasNoUnread) model.activity = 'asking'
      else applyWorkCall()
    }
    const isCompletion = tool === 'turn_completed' && hasNoUnread
    if (tool === 'chat_await' && !result && !isWaiting()) model.activity = 'awaiting'
    if (isCompletion && model.goal === 'active') expect(result.status).toBe('goal_unfinished')
    else if (isCompletion && model.goal !== 'blocked' && !(model.isStopped && (await hasWithheldMessage()))) {
      model.activity = questions.isAwaiting() ? 'asking' : 'idle'
      if (!questions.isAwaiting()) questions.closeAll()
    }
    if (tool === 'turn_completed' || tool === 'chat_read') releaseIfDue()

    if (result) handleResult(result, isLost)
    else openWait = { response, isLost }
  }

  async function runQueueAction(index, action, buildInput, updateModel) {
    const position = index % model.queue.length
    const message = model.queue[position]
    if (!message) return
    const input = { id: message.id, ...buildInput(message) }
    // Call twice, as a client does after a lost response.
    for (let attemptIndex = 0; attemptIndex < 2; attemptIndex++) await chat.act(action, input)
    updateModel(model.queue.splice(position, 1)[0], position, input)
  }

  const steps = {
    async send({ mode, replyToSeq }) {
      const message = createMessage()
      const { state } = await sendMessage(message, mode, replyToSeq)
      applySend(message, mode, replyToSeq)
      expect(state).toBe(model.queue.includes(message) ? 'queued' : 'saved')
    },
    /** Simulates a client whose state may still show the question as open. */
    async answer({ mode, index, isOption }) {
      const question = questions.pick(index)
      if (!question) return
      const { seq, options } = await findEntry(question.text)
      const message = { ...createMessage(), ...(isOption && { text: options[0] }) }
      const pendingSend = sendMessage(message, mode, seq)
      if (!question.isOpen) {
        sentMessages.pop()
        return expect(pendingSend).rejects.toMatchObject({ code: 'question_closed' })
      }
      expect((await pendingSend).state).toBe('saved')
      if (mode === 'steer') model.isStopped = false
      questions.answer(question, isOption)
      appendOwnerMessage(message)
    },
    /** The owner sends while the agent asks. In either order the message is no answer, and the question stays open. */
    async raceQuestion({ mode, isSendStartedFirst }) {
      await steps.call({ tool: 'chat_read', isLost: false })
      const message = createMessage()
      lastCall = buildCall('chat_write', true)
      const earlySending = isSendStartedFirst ? sendMessage(message, mode, null) : undefined
      const pendingQuestion = chat.call(lastCall.tool, lastCall.args)
      await Promise.all([pendingQuestion, earlySending ?? sendMessage(message, mode, null)])

      const questionSeq = (await findEntry(lastCall.args.message)).seq
      const wasSentFirst = (await findEntry(message.text))?.seq < questionSeq
      if (wasSentFirst) applySend(message, mode, null)
      await performCall(lastCall, false, pendingQuestion)
      if (!wasSentFirst) applySend(message, mode, null)
      expect((await chat.summary()).questionSeq).toBe(questionSeq)
    },
    async resend({ index }) {
      const message = sentMessages[index % sentMessages.length]
      if (message) await chat.act('chat.send', message)
    },
    async trashAndRestore({ index }) {
      const message = model.queue[index % model.queue.length]
      if (!message) return
      for (const action of ['queue.remove', 'queue.restore', 'queue.restore'])
        await chat.act(action, { id: message.id })
      releaseIfDue()
    },
    edit: ({ index }) =>
      runQueueAction(
        index,
        'queue.edit',
        ({ revision }) => ({ text: `edit ${++counter}`, expectedRevision: revision }),
        ({ id, revision }, position, { text }) => model.queue.splice(position, 0, { id, text, revision: revision + 1 }),
      ),
    trash: ({ index }) =>
      runQueueAction(
        index,
        'queue.remove',
        () => ({}),
        () => {},
      ),
    moveFirst: ({ index }) =>
      runQueueAction(
        index,
        'queue.move',
        () => ({ before: model.queue[0].id }),
        (message) => model.queue.unshift(message),
      ),
    steer: ({ index }) =>
      runQueueAction(
        index,
        'queue.steer',
        () => ({}),
        (message) => {
          model.isStopped = false
          appendOwnerMessage(message)
        },
      ),
    async stop() {
      await chat.act('chat.stop')
      model.isStopped = true
      if (['active', 'blocked'].includes(model.goal)) model.goal = 'paused'
      await endWait('stopped')
    },
    async resume() {
      await chat.act('chat.resume')
      if (!model.isStopped) return
      model.isStopped = false
      releaseIfDue()
    },

    setGoal: () =>
      changeGoalAsOwner(
        'goal.set',
        { markdown: `goal ${++counter}` },
        ['none', 'completed'].includes(model.goal) ? 'paused' : model.goal,
      ),
    runGoal: () => model.goal !== 'none' && changeGoalAsOwner('goal.run', undefined, 'active'),
    pauseGoal: () => model.goal === 'active' && changeGoalAsOwner('goal.pause', undefined, 'paused'),
    clearGoal: () => changeGoalAsOwner('goal.clear', undefined, 'none'),
    agentSetsGoal: () =>
      changeGoalAsAgent('goal_set', { requestId: `g${++counter}`, markdown: 'goal' }, !model.isStopped, 'active'),
    finishGoal: ({ status }) =>
      changeGoalAsAgent(
        'goal_finish',
        { status, reason: `why ${++counter}` },
        ['active', 'blocked'].includes(model.goal),
        status,
      ),

    async handOff({ isLost }) {
      const { continuationToken } = await chat.act('chat.handoff')
      const callAsRetired = chat.call
      chat.call = service.conversation()
      const result = await chat.call('continue_task', { continuationToken })
      await endWait('cancelled')
      expect((await callAsRetired('chat_read')).error.code).toBe('handed_off')
      Object.assign(model, { activity: 'working', isStopped: false, inactiveMs: 0 })
      observer.changeConversation(result)
      lastCall = undefined
      wasLost = false
      handleResult({ ...result, messages: result.messages.filter(({ earlier }) => !earlier) }, isLost)
    },

    call({ tool, question, isLost }) {
      lastCall = buildCall(tool, question)
      return performCall(lastCall, isLost)
    },
    duplicateCall: ({ isLost }) => lastCall && performCall(lastCall, isLost),
    async passTime({ seconds }) {
      service.clock.advance(55_000)
      model.inactiveMs += 55_000
      await endWait('timeout', 'goal_unfinished')
      service.clock.advance(seconds * 1000)
      model.inactiveMs += seconds * 1000
    },
    async restart({ isCrash }) {
      // The end time of a call is not persisted, so call once more to give the service and the model the same inactive
      // time.
      if (model.inactiveMs > 0) await steps.call({ tool: 'chat_read', isLost: true })
      await (isCrash ? service.crash() : service.restart())
      await endWait('cancelled')
    },
  }

  async function assertStatesMatch() {
    const { chat: summary, messages, queue, details } = await chat.act('chat.view')
    const transcript = messages[0]?.seq > 1 ? await chat.messages() : messages
    const getTextsByRole = (role) =>
      getTexts({ messages: transcript.filter((message) => message.role === role && !message.label) })
    expect({
      queue: queue.map(({ preview }) => preview),
      released: getTextsByRole('user'),
      replies: getTextsByRole('agent'),
      activity: summary.activity,
      isStopped: summary.stopped,
      goal: details.goal.status,
      openQuestions: summary.openQuestionSeqs.map((openSeq) => transcript.find(({ seq }) => seq === openSeq).text),
      isAwaitingAnswer: summary.questionSeq !== undefined,
    }).toEqual({
      queue: getTexts({ messages: model.queue }),
      released: model.released,
      replies: model.replies,
      activity: isWaiting() ? 'waiting' : model.activity,
      isStopped: model.isStopped,
      goal: model.goal,
      openQuestions: questions.listOpenTexts(),
      isAwaitingAnswer: questions.isAwaiting(),
    })
  }

  async function runStep({ name, ...details }) {
    const releasedBefore = model.released.length
    const waitBefore = openWait
    await steps[name](details)
    if (openWait && openWait === waitBefore && model.released.length > releasedBefore) await endWait('messages')
    await assertStatesMatch()
  }

  /** Without further faults, an agent that keeps calling turn_completed must receive every message. */
  async function drainAndVerify() {
    await runStep({ name: 'resume' })
    await runStep({ name: 'clearGoal' })
    if (questions.isAwaiting()) await runStep({ name: 'answer', mode: 'queue', index: 0, isOption: false })
    const maxCallCount = 3 * (model.queue.length + 2)
    for (let calls = 0; calls === 0 || !openWait; calls++) {
      expect(calls, 'the chat is stuck').toBeLessThan(maxCallCount)
      await runStep({ name: 'call', tool: 'turn_completed', isLost: false })
    }
    await runStep({ name: 'passTime', seconds: 0 })
    await runStep({ name: 'call', tool: 'chat_read', isLost: false })
    expect(model.queue).toEqual([])
    observer.expectAllReceived(model.released)
    expect(new Set([...(await chat.receipts()), 'acknowledged']).size).toBe(1)
  }

  return { runStep, drainAndVerify }
}
