// Keeps one release of the site, and the labs and lessons that were opened, for use with no network.
// It answers nothing else, so a model's or a tool's request is never cached.
import { fetchUnlessStalled } from "./stall";

/** This release's folder, the files in it that every visit may need, and the large ones. The build fills them in. */
declare const RELEASE: string;
declare const LIGHT: string[];
declare const HEAVY: string[];

type Lasting = Event & { waitUntil(work: Promise<unknown>): void };
type Fetching = Lasting & { request: Request; respondWith(response: Promise<Response>): void };
// The DOM's types and a worker's cannot be loaded together, so this names the little that is used.
const worker = self as unknown as {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(name: "install" | "activate", react: (event: Lasting) => void): void;
  addEventListener(name: "fetch", react: (event: Fetching) => void): void;
  addEventListener(name: "message", react: (event: Lasting & MessageEvent<string>) => void): void;
};

const SITE = worker.registration.scope;
const RELEASES = `glassloop release ${SITE} `;
const OWN = RELEASES + RELEASE;
const FILES = `glassloop files ${SITE}`;
/** What the page sends when it opens a lab, a lesson or their data. */
const FILE_ACCEPT = "text/plain, */*";
/** Wi-Fi that is up but stalls is as good as none. */
const PATIENCE_MS = 3000;
/** A larger file is not worth a download that nobody asked for. It is kept from its next use. */
const LARGEST_UNASKED_BYTES = 10 << 20;

/** What offline.rs asks for: labs, lessons and their files by address, and this release's files by name. */
type Wish = { opened: string[]; parts?: string[]; everything: boolean };

const inRelease = (name: string): string => `${SITE}${RELEASE}/${name}`;
const kept = (cacheName: string, url: string): Promise<Response | undefined> =>
  caches.match(url, { cacheName, ignoreVary: true });

/** Some hosts answer with a web page for a file that they lack. */
const isTheFile = (url: string, response: Response): boolean =>
  response.status === 200 && !(url.startsWith(inRelease("")) && response.headers.get("content-type")?.includes("html"));

async function put(cacheName: string, url: string, response: Response): Promise<void> {
  await (await caches.open(cacheName)).put(url, response);
}

async function keep(cacheName: string, url: string): Promise<Response> {
  const response = await fetchUnlessStalled(url, "no-cache");
  if (!isTheFile(url, response)) throw new Error(`${url} is missing.`);
  await put(cacheName, url, response.clone());
  return response;
}

async function keepPart(name: string): Promise<void> {
  if (!(await kept(OWN, inRelease(name)))) await keep(OWN, inRelease(name));
}

async function keepIfSmall(url: string): Promise<void> {
  if (await kept(FILES, url)) return;
  const { headers } = await fetch(url, { method: "HEAD", signal: AbortSignal.timeout(PATIENCE_MS * 5) });
  if (Number(headers.get("content-length")) <= LARGEST_UNASKED_BYTES) await keep(FILES, url);
}

/** With no network, the copy that is there will do. */
async function keepAfresh(url: string): Promise<void> {
  try {
    await keep(FILES, url);
  } catch (error) {
    if (!(await kept(FILES, url))) throw error;
  }
}

/** A site need not have lessons, and one that is missing must not cost the others. */
async function keepLessons(): Promise<void> {
  const index = `${SITE}lessons/index.txt`;
  const one = async (name: string): Promise<void> => {
    const url = new URL(name, index).href;
    const recordings = /^recordings\s*=\s*["'](.+?)["']/m.exec(await (await keep(FILES, url)).text());
    if (recordings) await keep(FILES, new URL(recordings[1], url).href);
  };
  const listed = await keep(FILES, index).then(
    (response) => response.text(),
    () => "",
  );
  const names = listed.split("\n").map((line) => line.trim());
  await Promise.allSettled(names.filter((name) => name && !name.startsWith("#")).map(one));
}

const olderReleases = async (): Promise<string[]> =>
  (await caches.keys()).filter((name) => name.startsWith(RELEASES) && name !== OWN);

async function install(): Promise<void> {
  // The page is kept once, with the files that it names, and never replaced by another release's.
  const page = await fetchUnlessStalled(SITE, "reload");
  if (!(await page.clone().text()).includes(RELEASE)) throw new Error("The site is changing releases.");
  await put(OWN, SITE, page);
  const had: string[] = [];
  for (const name of await olderReleases()) had.push(...(await (await caches.open(name)).keys()).map(({ url }) => url));
  const wanted = HEAVY.filter((name) => had.some((url) => url.endsWith(`/${name}`)));
  await Promise.all([...[...LIGHT, ...wanted].map(keepPart), keepLessons()]);
  await worker.skipWaiting();
}

/** A server's own error gives way to the kept copy. That the file is gone does not. */
async function networkFirst(event: Fetching, fresh: Promise<Response>, cacheName: string, url: string) {
  event.waitUntil(fresh.catch(() => {}));
  const copy = await kept(cacheName, url).catch(() => undefined);
  if (!copy) return fresh;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, copy));
  return Promise.race([fresh.then((response) => (response.status < 500 ? response : copy)).catch(() => copy), late]);
}

function networkFirstAndKeep(event: Fetching, cacheName: string, url: string): Promise<Response> {
  const fresh = fetch(event.request).then((response) => {
    if (isTheFile(url, response)) event.waitUntil(put(cacheName, url, response.clone()));
    return response;
  });
  return networkFirst(event, fresh, cacheName, url);
}

/** A release's files never change. But the page's second try means that the kept copy may be damaged. */
async function part(event: Fetching): Promise<Response> {
  const [url, again] = event.request.url.split("?");
  return (!again && (await kept(OWN, url))) || networkFirstAndKeep(event, OWN, url);
}

/** Gives the addresses of the files that could not be kept. */
async function grant({ opened, parts = [], everything }: Wish, progress: (text: string) => void): Promise<string[]> {
  // A page that was opened with a forced reload has no worker yet.
  if (!worker.registration.waiting) await worker.clients.claim();
  const names = everything ? [...LIGHT, ...HEAVY] : HEAVY.filter((name) => parts.includes(name));
  const missed: string[] = [];
  const jobs = [
    ...names.map(keepPart),
    ...opened.map((url) => (everything ? keepAfresh(url) : keepIfSmall(url)).catch(() => void missed.push(url))),
  ];
  let done = 0;
  await Promise.all(jobs.map((job) => job.then(() => progress(`${++done} of ${jobs.length} files`))));
  return missed;
}

worker.addEventListener("install", (event) => event.waitUntil(install()));

worker.addEventListener("activate", (event) => {
  const dropOlder = async (): Promise<unknown> =>
    Promise.all((await olderReleases()).map((name) => caches.delete(name)));
  event.waitUntil(dropOlder().then(() => worker.clients.claim()));
});

worker.addEventListener("fetch", (event) => {
  const { method, mode, url, headers, destination } = event.request;
  if (method !== "GET") return;
  if (mode === "navigate") {
    if (![SITE, `${SITE}index.html`].includes(url.replace(/[?#].*/, ""))) return;
    // The browser's own copy of the page may name a release that is gone.
    event.respondWith(networkFirst(event, fetch(event.request, { cache: "reload" }), OWN, SITE));
  } else if (url.startsWith(inRelease(""))) {
    event.respondWith(part(event));
  } else if (headers.get("accept") === FILE_ACCEPT || destination === "image") {
    event.respondWith(networkFirstAndKeep(event, FILES, url));
  }
});

worker.addEventListener("message", (event) => {
  const say = (message: object): void => event.ports[0].postMessage(JSON.stringify(message));
  event.waitUntil(
    grant(JSON.parse(event.data), (progress) => say({ progress })).then(
      (missed) => say({ missed }),
      () => say({ error: "The download broke off, or the browser's storage is full." }),
    ),
  );
});
