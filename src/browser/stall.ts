// A download may be slow, but it may not be silent: Wi-Fi that is up and stalls is as good as none.

/** As `STALL_SECONDS` in http.rs. */
const STALL_MS = 15_000;

/** Shared, because a download that queues behind the others has not stalled. */
let heardAt = 0;

export function unlessStalled<T>(work: Promise<T>): Promise<T> {
  heardAt = Date.now();
  let watch: ReturnType<typeof setInterval>;
  const silence = new Promise<never>((_, fail) => {
    watch = setInterval(() => Date.now() - heardAt > STALL_MS && fail(new Error("The download has stalled.")), 1000);
  });
  return Promise.race([work, silence]).finally(() => clearInterval(watch));
}

/** As `fetch`, except that the request or its body fails once it stalls. */
export function fetchUnlessStalled(url: string, cache?: RequestCache): Promise<Response> {
  const cancel = new AbortController();
  const asking = fetch(url, { cache, signal: cancel.signal });
  // Reading a copy leaves the response itself to the browser, which compiles it as it arrives.
  const listening = asking.then(async (response) => {
    const reader = response.clone().body?.getReader();
    while (reader && !(await reader.read()).done) heardAt = Date.now();
  });
  unlessStalled(listening).catch(() => cancel.abort());
  return asking;
}
