import { Type, type Static } from '../../kernel/index.ts'

const Option = Type.Object({ id: Type.String(), title: Type.String() })

/** An agent type that a driver can start or wake. */
export const AgentOffer = Type.Object({
  /** The value of `agent` in `chat.create` and `pairing.start`. */
  name: Type.String(),
  title: Type.String(),
  /** The agent accepts `model` and `effort` as free text. Not required if `models` is set. */
  takesModel: Type.Optional(Type.Boolean()),
  models: Type.Optional(Type.Array(Type.Object({ ...Option.properties, efforts: Type.Array(Option) }))),
  /** The name of an owner action, with no input, that reloads `models`. */
  refreshAction: Type.Optional(Type.String()),
  /** The available permission levels. The first is the default. */
  access: Type.Optional(Type.Array(Type.Object({ ...Option.properties, description: Type.String() }))),
  /** An example input for `parseAddress`. */
  addressExample: Type.Optional(Type.String()),
  /** The agent connects through the URL from `Wake.bind`, so its conversations need no pairing verification. */
  isBound: Type.Optional(Type.Boolean()),
})
export type AgentOffer = Static<typeof AgentOffer>

/** While an agent is `busy` or `unavailable`, its wakes are deferred and do not count as attempts. */
export type DriverStatus =
  | { state: 'ready' }
  | {
      state: 'busy' | 'unavailable'
      /** Tells the owner what is missing and how to fix it. */
      message: string
      /** A config key for which the owner app can show an inline input. */
      setting?: string
    }
