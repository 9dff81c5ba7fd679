import { Type, type Static } from '../../../../kernel/index.ts'
import { CHATGPT_ORIGIN, type CompanionSettings } from '../../../contracts/index.ts'

const DEFAULT_TIMEOUTS_MS: CompanionSettings['waitsMs'] = {
  phase: 30_000,
  load: 20_000,
  mention: 8000,
  control: 8000,
  stop: 20_000,
  acceptance: 30_000,
  hold: 5000,
  pairingCard: 180_000,
  refresh: 75_000,
}

const DEFAULT_BLOCK_LIST = [
  '.*/rgstr',
  'backend-api/.*/conversations',
  'backend-api/conversations',
  'backend-api/sidebar',
  'backend-api/.*/sidebar',
].map((path) => String.raw`^https?://(www\.)?chatgpt\.com/${path}`)

const createSecondsSchema = (defaultValue: number, title: string, description: string) =>
  Type.Number({ minimum: 0, maximum: 86_400, default: defaultValue, title, description })

export const BrowserConfig = Type.Object(
  {
    connectorName: Type.Optional(
      Type.String({
        maxLength: 128,
        title: 'Connector name',
        description: 'The exact name under which you added Backchannel to ChatGPT.',
      }),
    ),
    chatgptProjectUrl: Type.Optional(
      Type.Union([Type.String(), Type.Null()], {
        pattern: String.raw`^\s*(https://(www\.)?chatgpt\.com|http://127\.0\.0\.1:\d+)/g/g-p-[\w%-]+/project/?([?#]\S*)?\s*$`,
        examples: [`${CHATGPT_ORIGIN}/g/g-p-…/project`],
        title: 'ChatGPT project',
        description: 'New conversations are started in this project. Leave it empty for none.',
      }),
    ),
    autoApproveToolCalls: Type.Boolean({
      default: true,
      title: 'Approve tool calls',
      description: "Answers the connector's approval card, for that conversation only.",
    }),
    requestBlockingEnabled: Type.Boolean({
      default: false,
      title: 'Block matching requests',
      description: "Empties ChatGPT's sidebar by blocking its requests. It applies when the browser is restarted.",
    }),
    requestBlockList: Type.Array(Type.String({ minLength: 1, maxLength: 4096 }), {
      default: DEFAULT_BLOCK_LIST,
      maxItems: 128,
      title: 'Requests to block',
      description: 'RE2 patterns for URLs. Conversations, Send and the sign-in check are never blocked.',
    }),
    retryTimings: Type.Object({
      conversationLoadIntervalSeconds: createSecondsSchema(
        180,
        'Time between loads (seconds)',
        'The minimum interval between conversation loads. An open page is not reloaded.',
      ),
      conversationUnavailableCooldownSeconds: createSecondsSchema(
        300,
        'Cooldown after a failed load (seconds)',
        'No conversation is loaded for this long after one was unavailable.',
      ),
      rateLimitCooldownSeconds: createSecondsSchema(
        180,
        'Cooldown after a rate limit (seconds)',
        'Nothing is loaded or sent for this long, unless ChatGPT sends Retry-After.',
      ),
    }),
    browser: Type.Object({
      selectors: Type.Record(Type.String(), Type.String({ minLength: 1 }), {
        default: {},
        title: 'Selectors',
        description:
          'CSS that replaces a built-in selector, by the name that Inspect shows, for when the site changes.',
      }),
      phrases: Type.Record(Type.String(), Type.Array(Type.String({ pattern: '\\S' })), {
        default: {},
        title: 'Phrases',
        description: 'Additional labels for a button or notice, for an account in another language.',
      }),
      executable: Type.Optional(
        Type.String({
          minLength: 1,
          fileOnly: true,
          title: 'Chromium',
          description: 'The program to use as the browser.',
        }),
      ),
      args: Type.Array(Type.String(), { default: [], fileOnly: true, title: "Chromium's arguments" }),
      headless: Type.Boolean({
        default: false,
        fileOnly: true,
        title: 'Headless',
        description: 'For a mock site. The real site is reported to reject headless browsers.',
      }),
      origin: Type.String({
        default: CHATGPT_ORIGIN,
        pattern: '^https?://[a-z0-9.:-]+$',
        examples: [CHATGPT_ORIGIN],
        fileOnly: true,
        title: 'Site',
      }),
      waitsMs: Type.Record(Type.String(), Type.Integer({ minimum: 1, maximum: 600_000 }), {
        default: {},
        propertyNames: { enum: Object.keys(DEFAULT_TIMEOUTS_MS) },
        fileOnly: true,
        title: 'Page timeouts (ms)',
      }),
    }),
  },
  { title: 'Browser' },
)
export type BrowserConfig = Static<typeof BrowserConfig>

const getConnectorName = (config: BrowserConfig): string => config.connectorName?.trim() ?? ''

export function buildCompanionSettings(config: BrowserConfig, executable: string): CompanionSettings {
  const { browser, retryTimings: timings, chatgptProjectUrl: project } = config
  const { headless, args, origin, selectors, phrases } = browser
  return {
    launch: {
      executable,
      headless,
      args,
      origin,
      blockList: config.requestBlockingEnabled ? config.requestBlockList : [],
    },
    connectorName: getConnectorName(config),
    newChatPath: project ? new URL(project).pathname.replace(/\/$/, '') : '/',
    mayApprove: config.autoApproveToolCalls,
    selectors,
    phrases,
    waitsMs: { ...DEFAULT_TIMEOUTS_MS, ...browser.waitsMs },
    pausesMs: {
      load: timings.conversationLoadIntervalSeconds * 1000,
      unavailable: timings.conversationUnavailableCooldownSeconds * 1000,
      rateLimit: timings.rateLimitCooldownSeconds * 1000,
    },
  }
}
