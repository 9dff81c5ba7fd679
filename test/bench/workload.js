// A workload is a label and a function that prepares the input, untimed, and returns the function to time.

/** `send` makes the request. `input` may be a function, which runs untimed. */
export const createWorkloadFactory =
  (send) =>
  (name, input, label = name) => [
    label,
    async () => {
      const resolvedInput = typeof input === 'function' ? await input() : input
      return () => send(name, resolvedInput)
    },
  ]

export const withPreparation = (prepare, input) => async () => {
  await prepare()
  return typeof input === 'function' ? input() : input
}
