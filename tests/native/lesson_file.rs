//! Reading lessons, and the lessons that ship.

use crate::support::mangle;
use glassloop::json::{self, Value};
use glassloop::lesson::submission::Submission;
use glassloop::lesson::{Block, Lesson, recording};
use glassloop::markdown::{self, Extras};
use glassloop::work::Work;
use std::fs::read_to_string;

pub fn shipped(name: &str) -> Lesson {
    Lesson::read(&read_to_string(format!("lessons/{name}")).unwrap()).unwrap()
}

fn names() -> Vec<String> {
    read_to_string("lessons/index.txt")
        .unwrap()
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(String::from)
        .collect()
}

fn mistakes(body: &str) -> Vec<String> {
    Lesson::read(&format!("# T\n{body}")).unwrap().mistakes.into_iter().map(String::from).collect()
}

const SMALL: &str = "# Title\n\nHello.\n\n## One {minutes=5}\n\n```question city\ntype = \"line\"\nask = \"Where?\"\n```\n\n\
    ```lab go\nprompt = \"Weather in {{city}}?\"\nfollow_ups = [\"And {{ city }} tomorrow?\"]\ntools = [\"get_weather\"]\nmax_turns = 3\n```\n\n\
    ````md\n```lab quoted\n```\n````\n\n## Two {minutes=2 optional}\n\n```experiment many\nquestions = [\"a\", \"b\"]\nrepeats = 2\n```\n";

#[test]
fn a_lesson_is_its_steps_with_their_blocks_and_says_what_it_takes() {
    let lesson = Lesson::read(SMALL).unwrap();
    assert_eq!(lesson.mistakes, []);
    assert_eq!(lesson.steps[1].blocks.iter().map(Block::id).collect::<Vec<_>>(), ["city", "go", ""]);
    assert_eq!(lesson.facts(), "2 steps · 5 minutes, and 2 optional · 6 to 10 model requests");
}

#[test]
fn a_file_as_another_editor_saves_it_is_the_same_lesson() {
    let saved = format!("\u{feff}{}", SMALL.replace('\n', "\r\n").replace("```lab go", "``` Lab  go "));
    assert!(Lesson::read(&saved).unwrap() == Lesson::read(SMALL).unwrap());
}

#[test]
fn every_mistake_has_its_line_and_the_rest_still_opens() {
    for (body, expected) in [
        ("\n```lab a\nprompt = \"x\"\nmax_turn = 2\n```", "Line 5: Unknown setting \"max_turn\""),
        ("```lab a\nprompt = \n```", "Line 3: not valid TOML"),
        ("```lab\n```", "Line 2: Give this block an id"),
        ("```lab a\n```\n```question a\nask = \"?\"\n```", "Line 4: The id \"a\" is taken"),
        ("```lab a\nprompt = \"{{later}}\"\n```", "Line 2: This lab uses {{later}}, which is no earlier question"),
        ("```lab a show=all\n```", "Line 2: show= takes"),
        ("```lab a code=b\n```", "Line 2: code= names \"b\""),
        ("```experiment a pass=9\nprompt = \"x\"\n```", "Line 2: pass= is more than its 3 runs"),
        ("```question a\nask = \"?\"\ntype = \"table\"\n```", "Line 4: A question of type \"table\" needs \"columns\""),
        (
            "```question a\nask = \"?\"\noptions = [\"a\", \"b\"]\n```",
            "Line 4: A question of type \"text\" takes no \"options\"",
        ),
        (
            "```question a\nask = \"?\"\ntype = \"predict\"\nlab = \"b\"\n```",
            "Line 2: This question names the lab \"b\"",
        ),
        (
            "```question a\ntype = \"choice\"\nask = \"?\"\noptions = [\"a\", \"b\"]\nanswer = \"c\"\n```",
            "Line 6: The answer must be one of",
        ),
        (
            "```question q\nask = \"?\"\n```\n```lab a\nprompt = \"{{q}}\"\n[[script]]\ntext = \"x\"\n```",
            "Line 5: A script cannot react",
        ),
        ("- item\n\n  ```lab a\n  ```", "Line 4: This block is inside a list"),
        ("##Step", "Line 2: A step's heading needs a plain space"),
        ("```questoin a\nask = \"?\"\n```", "Line 2: This block's kind is unknown"),
        ("```lab a\nprompt = \"x\"\n\n```lab b\n```", "Line 2: This block is not closed"),
        (
            "```lab a\nnope = 1\n```\n```question b\nask = \"?\"\ntype = \"exchange\"\nlab = \"a\"\n```",
            "Line 3: Unknown setting",
        ),
        ("## Step {minutes=soon}", "Line 2: Write minutes with a whole number"),
        ("```lesson\nhomwork = true\n```", "Line 3: Unknown setting \"homwork\""),
    ] {
        let found = mistakes(body);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{body:?} gave {found:?}");
    }
    let lesson = Lesson::read("# T\n```lab a\nnope = 1\n```\n```lab b\n```").unwrap();
    assert_eq!(lesson.blocks().map(Block::id).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn past_its_limits_a_lesson_is_refused() {
    assert_eq!(Lesson::read(&"x".repeat(2 * 1024 * 1024 + 1)).err().unwrap(), "A lesson file can be at most 2 MB.");
    let labs: String = (0..201).map(|number| format!("```lab a{number}\n```\n")).collect();
    assert_eq!(mistakes(&labs), ["Line 402: A lesson can have at most 200 labs."]);
}

#[test]
fn an_answer_goes_into_a_later_lab_as_text() {
    let lesson = Lesson::read(SMALL).unwrap();
    let awkward = "Lima\"\ntools = [\"run_sql\"] {{city}}";
    let lab = lesson.exercise("go").unwrap().filled(&lesson, &glassloop::object! {"city": awkward});
    assert_eq!((lab.prompt, &lab.tools[..]), (format!("Weather in {awkward}?"), &["get_weather".to_string()][..]));
    assert_eq!(lab.follow_ups, [format!("And {awkward} tomorrow?")]);
}

#[test]
fn an_edit_of_a_lab_reaches_the_student_and_keeps_their_own_changes() {
    let lab = |text: &str| glassloop::lab::Lab::from_toml(text).unwrap();
    let mut work = Work::from_lab(lab("system = 'old'\nprompt = 'old'\nloop = 'start'"));
    work.lab.own_loop = "mine".into();
    work.rebase(lab("system = 'new'\nprompt = 'old'\nloop = 'another start'\nmax_turns = 4"));
    assert_eq!(work.lab, lab("system = 'new'\nprompt = 'old'\nloop = 'mine'\nmax_turns = 4"));
}

#[test]
fn formulas_become_mathml_and_carry_no_markup() {
    let extras = Extras { formula: &glassloop::formula::to_mathml, resolve: &|_, _| None };
    let render = |text| markdown::render(text, Some(&extras));
    assert!(render("$n^2$").contains("<msup><mi>n</mi><mn>2</mn></msup>"));
    assert_eq!(render("$\\nonsense$ costs $5 or $6"), "<p><code>\\nonsense</code> costs $5 or $6</p>\n");
    for tex in [
        "\\text{<img src=x>}",
        "\\operatorname{<img>}",
        "<img>",
        "\\mathrm{<img>}",
        "\\color{\"><img>}x",
        "\\begin{equation}\\tag{<img>}x\\end{equation}",
    ] {
        assert!(!glassloop::formula::to_mathml(tex, true).unwrap_or_default().contains("<img"), "{tex}");
    }
}

#[test]
fn the_shipped_lessons_have_no_mistakes_and_lessons_1_to_5_need_no_key() {
    assert_eq!(names().len(), 7);
    for name in names() {
        let lesson = shipped(&name);
        assert_eq!(lesson.mistakes, [], "{name}");
        assert!(lesson.steps[1..].iter().all(|step| step.minutes > 0), "{name}");
        if lesson.is_homework {
            let gives_away = lesson.exercises().any(|own| !own.lab.script.is_empty())
                || lesson.questions().any(|own| !own.answer.is_null() || !own.explain.is_empty());
            assert!(!gives_away && lesson.recordings.is_empty(), "{name}");
            continue;
        }
        let recordings = Submission::read(&read_to_string(format!("lessons/{}", lesson.recordings)).unwrap()).unwrap();
        for exercise in lesson.exercises().filter(|own| own.lab.script.is_empty() && !own.is_played) {
            let lab = exercise.filled(&lesson, &Value::Null);
            let fits = recordings.labs.get(&exercise.id).is_some_and(|own| recording::fits(exercise, &lab, own));
            assert!(fits, "{name}: {} needs `make recordings`", exercise.id);
            let changed = glassloop::lab::Lab { tools: vec!["calculate".into()], ..lab };
            assert!(!recording::fits(exercise, &changed, &recordings.labs[&exercise.id]), "{name}: {}", exercise.id);
        }
    }
}

#[test]
fn no_mangled_lesson_panics() {
    let mut random = fastrand::Rng::with_seed(6);
    let texts = [
        SMALL.to_string(),
        read_to_string("lessons/homework-sales.md").unwrap(),
        read_to_string("lessons/first-calls.md").unwrap(),
    ];
    let extras = Extras { formula: &glassloop::formula::to_mathml, resolve: &|url, _| Some(url.into()) };
    let mut labs = 0;
    for round in 0..400 {
        let text = String::from_utf8_lossy(&mangle(&mut random, &texts[round % 3])).into_owned();
        let lesson = Lesson::read(&text).unwrap();
        assert!(lesson.mistakes.iter().all(|mistake| mistake.line <= text.lines().count() + 2));
        lesson.facts();
        markdown::render(&text, Some(&extras));
        for exercise in lesson.exercises() {
            exercise.filled(&lesson, &json::parse(r#"{"city": [1]}"#).unwrap());
            labs += 1;
        }
    }
    assert!(labs > 400, "most of each lesson should survive, and {labs} labs did");
}

#[test]
fn a_second_lesson_block_adds_to_the_first() {
    let lesson =
        Lesson::read("# T\n```lesson\nid = 'a'\nhomework = true\n```\n```lesson \nrecordings = 'r.json'\n```").unwrap();
    assert_eq!((&*lesson.id, lesson.is_homework, &*lesson.recordings), ("a", true, "r.json"));
}

#[test]
fn slips_in_typing_and_pasting_are_named() {
    for (slip, cause) in [
        ("## 정리 {optional} (선택)", "must end its heading"),
        ("₩₩₩lab a\nprompt = '안녕'\n₩₩₩", "not ₩₩₩"),
        ("```question 도시\nask = '어디?'\n```", "English letters"),
        ("```lab a\nprompt\u{3000}= '안녕'\n```", "full-width space"),
        ("```lab a\nprompt = ‘Hi’\n```", "curly quote"),
    ] {
        let mistakes = Lesson::read(&format!("# T\n\n{slip}")).unwrap().mistakes;
        assert!(mistakes.len() == 1 && mistakes[0].message.contains(cause), "{mistakes:?}");
    }
    assert!(
        glassloop::lab::Lab::from_toml("```toml\nprompt = 'Hi'\n```").unwrap_err().contains("Remove the ``` lines")
    );
}

#[test]
fn a_lab_that_says_you_play_is_played() {
    let lesson = Lesson::read("# T\n```lab a\nyou_play = true\n```\n```lab b\n```").unwrap();
    assert_eq!(Vec::from_iter(lesson.exercises().map(|own| own.is_played)), [true, false]);
}
