import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext } from "@playwright/test";
import { serve } from "./server";

// Name, region, country, code, zone, latitude and temperature. The figures are made up.
const PLACES = (
  [
    ["Seoul", "Seoul", "South Korea", "KR", "Asia/Seoul", 37.57, -3.5],
    ["Paris", "Île-de-France", "France", "FR", "Europe/Paris", 48.85, 6.1],
    ["Paris", "Texas", "United States", "US", "America/Chicago", 33.66, 12.4],
    ["Boston", "England", "United Kingdom", "GB", "Europe/London", 52.98, 7.2],
    ["Boston", "Massachusetts", "United States", "US", "America/New_York", 42.36, -1.4],
    ["Lima", "Lima Province", "Peru", "PE", "America/Lima", -12.04, 22.5],
    ["Cairo", "Cairo", "Egypt", "EG", "Africa/Cairo", 30.06, 18.3],
    ["Tokyo", "Tokyo", "Japan", "JP", "Asia/Tokyo", 35.69, 5.8],
    ["Oslo", "Oslo", "Norway", "NO", "Europe/Oslo", 59.91, -8.2],
    ["London", "England", "United Kingdom", "GB", "Europe/London", 51.51, 7.5],
    ["New York", "New York", "United States", "US", "America/New_York", 40.71, 1.5],
    ["Null Island", undefined, undefined, undefined, "GMT", undefined, null],
  ] as const
).map(([name, admin1, country, country_code, timezone, latitude, now]) => ({
  place: { name, admin1, country, country_code, timezone, latitude, longitude: 10.5 },
  now,
}));

/** Follows Open-Meteo's documentation: absent fields, nulls, only the variables asked for, five requests at once. */
export async function standInWeather() {
  const weather = {
    requests: [] as URL[],
    mostAtOnce: 0,
    delayMs: 0,
    isDown: false,
    /** Answers the next requests with 429 and these reasons. */
    refusals: [] as string[],
  };
  let outstanding = 0;

  async function answer(url: URL): Promise<[number, object]> {
    weather.requests.push(url);
    weather.mostAtOnce = Math.max(weather.mostAtOnce, ++outstanding);
    const reason = outstanding > 5 ? "Too many concurrent requests" : weather.refusals.shift();
    await sleep(weather.delayMs);
    outstanding--;
    if (reason) return [429, { error: true, reason }];
    return [200, url.pathname === "/v1/search" ? search(url.searchParams) : forecast(url.searchParams)];
  }

  const server = await serve(async (request, response) => {
    const [status, body] = await answer(new URL(request.url ?? "", "http://weather"));
    response
      .writeHead(status, { "content-type": "application/json", "access-control-allow-origin": "*" })
      .end(JSON.stringify(body));
  });
  const answerFor = (context: BrowserContext) =>
    context.route(/^https:\/\/(geocoding-api|api)\.open-meteo\.com\//, async (route) => {
      if (weather.isDown) return route.abort();
      const [status, json] = await answer(new URL(route.request().url()));
      await route.fulfill({ status, json, headers: { "access-control-allow-origin": "*" } });
    });
  return Object.assign(weather, server, { answerFor });
}

const IN_KOREAN = [{ name: "오슬로", country: "노르웨이", latitude: 59.91, longitude: 10.5, population: 700_000 }];

/** Like the older server, it understands no qualifier. It searches only the names of the language asked for. */
function search(query: URLSearchParams): object {
  const name = (query.get("name") ?? "").toLowerCase();
  const places: { name: string }[] = query.get("language") === "ko" ? IN_KOREAN : PLACES.map(({ place }) => place);
  const results = places.filter((place) => place.name.toLowerCase().startsWith(name));
  return results.length ? { results, generationtime_ms: 0.5 } : { generationtime_ms: 0.5 };
}

function forecast(query: URLSearchParams): object {
  const found = PLACES.find(({ place }) => (place.latitude ?? 0) === Number(query.get("latitude")));
  const now = found?.now ?? null;
  const shifted = (by: number) => (now === null ? null : Math.round((now + by) * 10) / 10);
  const series: Record<string, (number | null)[]> = {
    temperature_2m_min: [shifted(-9), shifted(-2)],
    temperature_2m_max: [shifted(9), shifted(4)],
    precipitation_probability_max: [99, now === null ? null : 35],
  };
  const daily = (query.get("daily") ?? "").split(",").map((name) => [name, series[name]]);
  return {
    utc_offset_seconds: 0,
    timezone: query.get("timezone") === "auto" ? found?.place.timezone : "GMT",
    current: { time: "2027-01-02T09:15", temperature_2m: now },
    daily: { time: ["2027-01-02", "2027-01-03"], ...Object.fromEntries(daily) },
  };
}

export type StandInWeather = Awaited<ReturnType<typeof standInWeather>>;
