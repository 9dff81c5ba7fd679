import { Type, type Static } from '../../../kernel/index.ts'
import type { RetrySchedules } from './policy.ts'

const SECONDS_RANGE = { minimum: 1, maximum: 86_400 }
const createScheduleSchema = (defaultDelays: number[], title: string, description: string) =>
  Type.Array(Type.Integer(SECONDS_RANGE), { minItems: 1, maxItems: 32, default: defaultDelays, title, description })

export const RetriesConfig = Type.Object(
  {
    automaticRetries: Type.Boolean({
      default: true,
      title: 'Automatic retries',
      description: 'Retry a failed wake automatically. First attempts, goals and Retry are not affected.',
    }),
    retryTimings: Type.Object({
      actionDelaysSeconds: createScheduleSchema(
        [30, 60, 120, 240, 480],
        'Retry a failed wake after (seconds)',
        'One delay for each retry, measured from the failure before it.',
      ),
      chatgptAccessDelaysSeconds: createScheduleSchema(
        [180, 300, 600, 1200, 1800, 3600],
        'Retry a refused conversation after (seconds)',
        'For a sign-out, a conversation that does not load, an editor that fails and a rate limit.',
      ),
      goalRecoveryDelaysSeconds: createScheduleSchema(
        [60, 120, 240],
        'Retry an unanswered goal after (seconds)',
        'For an agent that failed or stayed inactive after a goal prompt.',
      ),
      jitterPercent: Type.Number({
        minimum: 0,
        maximum: 100,
        default: 10,
        title: 'Spread retries by (%)',
        description: 'Each delay is longer by up to this much, so that chats do not all retry at once.',
      }),
      approvalResumeGraceSeconds: Type.Integer({
        ...SECONDS_RANGE,
        default: 180,
        title: 'Wait after an approval (seconds)',
        description: 'How long to wait for the agent to continue after an approval before prompting it.',
      }),
    }),
  },
  { title: 'Chats & goals' },
)

export const getSchedules = ({ retryTimings }: Static<typeof RetriesConfig>): RetrySchedules => ({
  short: retryTimings.actionDelaysSeconds,
  long: retryTimings.chatgptAccessDelaysSeconds,
  unanswered: retryTimings.goalRecoveryDelaysSeconds,
})
