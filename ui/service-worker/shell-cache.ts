// Caches the app's own files, and nothing else. The app empties the cache when the service reports a newer build.
const CACHE_NAME = 'shell'
const SHELL_URL = '/'
const STATIC_PATH = /^\/(assets\/|icon[\w-]*\.|manifest\.)/
/** A plugin may serve any other path itself. */
const CACHE_FIRST_ROUTE = /^\/(chats(\/|$)|$)/

/** Stores the page last, so that a cached page always has its scripts. */
export async function cacheShell(): Promise<void> {
  const page = await fetch(SHELL_URL, { redirect: 'error' })
  const paths = (await page.clone().text()).match(/(?<=(src|href)=")\/[^"]+/g) ?? []
  // A proxy may answer with an error or its own sign-in page.
  if (!page.ok || !paths.some((path) => path.startsWith('/assets/'))) return
  const cache = await caches.open(CACHE_NAME)
  await cache.addAll(paths.filter((path) => STATIC_PATH.test(path)))
  await cache.put(SHELL_URL, page)
}

async function fetchStaticFile(event: FetchEvent): Promise<Response> {
  const cache = await caches.open(CACHE_NAME)
  const cachedResponse = await cache.match(event.request, { ignoreVary: true })
  if (cachedResponse) return cachedResponse
  const response = await fetch(event.request)
  if (response.ok) event.waitUntil(cache.put(event.request, response.clone()))
  return response
}

async function fetchPage(event: FetchEvent, path: string): Promise<Response> {
  const cachedPage = await caches.match(SHELL_URL, { ignoreVary: true })
  event.waitUntil(cacheShell().catch(() => {}))
  if (!cachedPage) return fetch(event.request)
  // An outdated page could not load its pairing script, and has no token with which to detect that it is outdated.
  const isCacheFirst = CACHE_FIRST_ROUTE.test(path) && !event.request.url.includes('#pair=')
  return isCacheFirst ? cachedPage : fetch(event.request).catch(() => cachedPage)
}

export function respondFromCache(event: FetchEvent): void {
  const { origin, pathname } = new URL(event.request.url)
  if (origin !== location.origin || event.request.method !== 'GET') return
  if (STATIC_PATH.test(pathname)) event.respondWith(fetchStaticFile(event))
  else if (event.request.mode === 'navigate' && !pathname.includes('.')) event.respondWith(fetchPage(event, pathname))
}
