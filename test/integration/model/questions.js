/** A reference model of a chat's questions. A question is `{ text, isOpen }`; the chat waits for at most one. */
export function createQuestionModel() {
  const questions = []
  let awaitedQuestion

  function close(shouldClose) {
    for (const [index, question] of questions.entries()) if (shouldClose(index)) question.isOpen = false
    if (!awaitedQuestion?.isOpen) awaitedQuestion = undefined
  }

  return {
    ask(text) {
      awaitedQuestion = { text, isOpen: true }
      questions.push(awaitedQuestion)
    },
    /** A selected option closes only its question; free text also closes the earlier ones. */
    answer(question, isOption) {
      const answeredIndex = questions.indexOf(question)
      close((index) => index === answeredIndex || (!isOption && index < answeredIndex))
    },
    closeAll: () => close(() => true),
    stopWaiting: () => void (awaitedQuestion = undefined),
    isAwaiting: () => awaitedQuestion !== undefined,
    /** Picks one of the last three questions, so that both open and closed ones are sampled. */
    pick: (index) => questions.at(-1 - (index % Math.min(questions.length, 3))),
    listOpenTexts: () => questions.filter(({ isOpen }) => isOpen).map(({ text }) => text),
  }
}
