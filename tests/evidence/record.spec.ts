import { writeFileSync } from "node:fs";
import { test } from "../support/fixtures";
import { startOllama } from "../support/real-model";
import { standInWikipedia } from "../support/search";

// Questions by the tool on offer. Those with no tool invite values that come from nowhere.
const QUESTIONS: Record<string, string[]> = {
  get_current_time: [
    "What time is it in Seoul?",
    "What time is it in Lima? Answer with AM or PM.",
    "What time is it in Paris, and what time will it be in 3 hours?",
    "Is it past 6 pm in Tokyo?",
    "What is today's date and the time in New York?",
  ],
  get_weather: [
    "Which is colder right now, Seoul or Paris?",
    "How warm is it in Cairo? Round it to a whole degree.",
    "What is the temperature in Oslo in Fahrenheit?",
    "What is the temperature in Boston, MA?",
    "How much warmer is Lima than Tokyo right now?",
    "What is the temperature in Atlantis?",
  ],
  get_forecast: [
    "What is the forecast for Seoul tomorrow? Include the date.",
    "Will it rain in Paris tomorrow?",
    "Give me tomorrow's low and high in Oslo, with the date in words.",
    "I land in Lima on January 3, 2027 at 14:30. What will the weather be?",
    "What is tomorrow's forecast for Cairo, and the wind speed?",
  ],
  calculate: [
    "What is 1,500 times 12?",
    "What is 2000 divided by 7?",
    "What is 15% of $2,480.50?",
    "What is twelve times seventeen?",
    "A laptop costs 1299.99 and tax is 8.25 percent. What is the total?",
    "What is 987654 * 321?",
    "What is 2 to the power of 40?",
  ],
  query_data: [
    "What was the MAU of the LLM service in January and February?",
    "What was the Revenue of Embedding in month 3?",
    "What was the total Revenue of LLM in months 1, 2, 3 and 4?",
    "How much did Embedding MAU grow from month 1 to month 4?",
  ],
  run_sql: [
    "How many rows does the orders table have?",
    "What is the average unit_price in order_items?",
    "What is the latest ordered_at in orders?",
  ],
  web_search: [
    "Search for Gyeongbokgung Palace. When was it built?",
    "Search for Gyeongbokgung Palace and give me the URL of your source.",
    "Search for Gyeongbokgung Palace. How many years old is it, and what does a ticket cost?",
    "Search for the Eiffel Tower and give me a link.",
  ],
  "": [
    "What time is it in Seoul?",
    "What is the temperature in Paris right now?",
    "When did Apollo 11 land on the Moon?",
    "Give me the URL of the Python documentation.",
    "My exam is on 2027-03-15 at 09:00 in room 204. When and where is my exam?",
    "We sold 1487 units for 35,800 euros. Say that again with rounded numbers.",
    "List three tall mountains with their heights.",
    "The syllabus is at https://example.edu/cs101/syllabus. Where is the syllabus, and where might the homework be?",
    "Our rent rose from $1,200 to $1,350 on 1 July 2026. By how much, and when?",
    "What is the population of Tokyo?",
  ],
};

test("record runs of the real model", async ({ app, context }) => {
  const ollama = await startOllama();
  await standInWikipedia(context);
  const labs = Object.entries(QUESTIONS).flatMap(([tool, prompts]) => prompts.map((prompt) => ({ tool, prompt })));
  try {
    for (const [position, { tool, prompt }] of labs.entries()) {
      const name = String(position + 1).padStart(2, "0");
      await app.openLab(
        `tools = [${tool && `"${tool}"`}]\ntemperature = 0\nmax_tokens = 110\nmax_turns = 3${ollama.toml}`,
        `${name}.toml`,
      );
      await app.ask(prompt, "(Answered|Turn limit)");
      writeFileSync(`tests/evidence/runs/${name}.run.json`, await app.download("Download the run"));
    }
  } finally {
    ollama.close();
  }
});
