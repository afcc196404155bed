import type { BrowserContext } from "@playwright/test";

// Written for these tests, in the style of an encyclopedia.
const PAGES = [
  {
    pageid: 30,
    title: "Gyeongbokgung",
    extract: "Gyeongbokgung is a former royal palace. Built in 1395, it stands in Jongno District, Seoul, South Korea.",
  },
  { pageid: 10, title: "Gyeongbokgung station", extract: "A subway station on Line 3." },
  { pageid: 20, title: "Five Grand Palaces", extract: "" },
];

/** Answers as Wikipedia's action API is documented to. CORS needs `origin=*`. */
export function standInWikipedia(context: BrowserContext) {
  return context.route("https://en.wikipedia.org/**", (route) => {
    const query = new URL(route.request().url()).searchParams;
    const hits = /palace/i.test(query.get("srsearch") ?? "") ? PAGES : [];
    const search = hits.map(({ pageid, title }) => ({
      pageid,
      title,
      snippet: 'The <span class="searchmatch">palace</span> &amp; more',
    }));
    const wantsIntroductions = query.get("prop") === "extracts" && query.has("exintro") && query.has("explaintext");
    const pages = PAGES.filter(({ pageid }) => query.get("pageids")?.split("|").includes(`${pageid}`)).toSorted(
      (a, b) => a.pageid - b.pageid,
    );
    if (query.get("origin") !== "*") return route.abort();
    return route.fulfill({
      json: { query: wantsIntroductions ? { pages } : { search } },
      headers: { "access-control-allow-origin": "*" },
    });
  });
}
