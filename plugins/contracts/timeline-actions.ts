import { Type, type Static } from '../../kernel/index.ts'
import { action } from './owner-actions.ts'
import { TimelineItem } from './timeline.ts'

/** An item without its `output` and `diff`. */
export const TimelineHeader = Type.Object({
  ...Type.Omit(TimelineItem, ['output', 'diff']).properties,
  /** The transcript entry that the item follows, or 0 before the first entry. */
  seq: Type.Integer(),
  /** Increases with each new item of the chat. */
  position: Type.Integer(),
  startedAt: Type.Integer(),
  endedAt: Type.Optional(Type.Integer()),
})
export type TimelineHeader = Static<typeof TimelineHeader>

export const TimelineRecord = Type.Object({
  ...TimelineItem.properties,
  ...TimelineHeader.properties,
  /** The number of characters removed from the middle of `output`, where a line states it. */
  omittedLength: Type.Optional(Type.Integer()),
})
export type TimelineRecord = Static<typeof TimelineRecord>

/** The item counts between the transcript entry `seq` and the next. `stepCount` excludes `text` items. */
export const TimelineGroup = Type.Object({
  seq: Type.Integer(),
  stepCount: Type.Integer(),
  textCount: Type.Integer(),
  failedCount: Type.Integer(),
  deniedCount: Type.Integer(),
  interruptedCount: Type.Integer(),
})
export type TimelineGroup = Static<typeof TimelineGroup>

/** A response includes the effect of each timeline event up to its `revision`, and of no later one. */
const revision = Type.Integer()
const chatId = Type.String()

export const timelineActions = {
  'timeline.list': action(
    "Lists a chat's latest items, oldest first. `before` is an item's id, and `seq` selects the items after one entry.",
    {
      chatId,
      before: Type.Optional(Type.String()),
      limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000 })),
      seq: Type.Optional(Type.Integer({ minimum: 0 })),
    },
    Type.Object({ items: Type.Array(TimelineHeader), hasOlder: Type.Boolean(), revision }),
  ),
  'timeline.get': action(
    'Returns an item with its output and diff.',
    { chatId, id: Type.String() },
    Type.Object({ ...TimelineRecord.properties, revision }),
  ),
  'timeline.view': action(
    "Returns the item counts after each of 500 entries from `fromSeq`, the running step and the agent's latest text.",
    { chatId, fromSeq: Type.Integer({ minimum: 0 }) },
    Type.Object({
      groups: Type.Array(TimelineGroup),
      runningStep: Type.Optional(TimelineHeader),
      latestText: Type.Optional(TimelineRecord),
      revision,
    }),
  ),
  'timeline.listActivity': action(
    'Lists the chats that have a running item, each with a label such as "Running npm test".',
    {},
    Type.Object({ chats: Type.Array(Type.Object({ chatId, label: Type.String() })) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof timelineActions> {}
}
