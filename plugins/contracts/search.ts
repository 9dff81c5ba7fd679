import { service, Type, type Static } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'

export const SearchHit = Type.Object({
  chatId,
  chatTitle: Type.String(),
  seq: Type.Integer(),
  role: Type.String(),
  at: Type.Integer(),
  /** Plain text. */
  snippet: Type.String(),
  /** The start and end offsets of each match in `snippet`. */
  marks: Type.Array(Type.Tuple([Type.Integer(), Type.Integer()])),
})
export type SearchHit = Static<typeof SearchHit>

/** Provides only actions. The owner app enables its search feature if any plugin provides this service. */
export const Search = service<object>('search@1')

export const searchActions = {
  'search.query': action(
    'Returns the latest 50 messages that contain every word of `text`. The last word matches as a prefix.',
    { text: Type.String({ maxLength: 1000 }), chatId: Type.Optional(chatId), before: Type.Optional(Type.Integer()) },
    Type.Object({
      hits: Type.Array(SearchHit),
      /** Pass it as `before` for earlier hits. */
      next: Type.Optional(Type.Integer()),
      /** Some history is not yet in the index. */
      isIndexing: Type.Boolean(),
    }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof searchActions> {}
}
