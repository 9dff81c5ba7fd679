// A driver that accepts every wake, with an action that returns the pairing reference of the latest wake.
import { definePlugin, Type } from 'backchannel'
import { Drivers, OwnerActions } from 'backchannel/contracts'

export default definePlugin({
  name: 'bench-driver',
  setup(ctx) {
    let reference
    async function wake({ commit }) {
      reference = /reference (\w+)/.exec(commit())?.[1]
      return { kind: 'accepted' }
    }
    ctx.add(Drivers, {
      name: 'bench',
      agents: () => [{ name: 'bench', title: 'Bench' }],
      status: () => ({ state: 'ready' }),
      parseAddress: (text) => text,
      start: wake,
      wake,
    })
    ctx.add(OwnerActions, {
      name: 'bench.takeReference',
      description: 'The latest reference, once.',
      input: Type.Object({}),
      output: Type.Object({}),
      run() {
        const latestWake = { reference }
        reference = undefined
        return latestWake
      },
    })
  },
})
