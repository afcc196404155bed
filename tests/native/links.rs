//! Work inside a link.

use crate::support::{begin, mangle, request, run_tools, sum, text, turn};
use base64::Engine;
use glassloop::lab::{EXAMPLE, Lab};
use glassloop::lesson::Lesson;
use glassloop::link;
use glassloop::run::Source;
use glassloop::work::Work;
use std::io::Write;

fn example() -> Work {
    Work::from_lab(Lab::from_toml(EXAMPLE).unwrap())
}

#[test]
fn a_lab_and_its_run_come_back_whole() {
    let mut run = begin("");
    turn(&mut run, text("안녕 # & ?"));
    let (work, read) = link::open(&link::pack(&link::shared(&example(), Some(&run)).unwrap()).unwrap()).unwrap();
    assert_eq!((work.lab, work.is_recording, read.to_file()), (example().lab, true, run.to_file()));
    let own = Work { draft: "half typed".into(), ..example() };
    assert_eq!(link::open(&link::pack(&link::carried(&own, &run)).unwrap()).unwrap().0, own);
}

#[test]
fn the_kept_sample_opens_and_a_newer_version_is_refused() {
    let sample = std::fs::read_to_string("tests/samples/version-1.link.txt").unwrap();
    let (work, run) = link::open(&format!("{}.", sample.trim())).unwrap();
    assert_eq!((&*work.lab.title, run.turns().count()), ("Two cities", 2));
    let newer = link::open(&sample.replacen("=1.", "=2.", 1)).err().unwrap();
    assert_eq!(newer, "This link has format version 2, from a newer Glassloop. This one reads up to 1.");
}

#[test]
fn a_link_that_inflates_hugely_is_refused_at_the_limit() {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&vec![b' '; 51 << 20]).unwrap();
    let data = base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(packer.finish().unwrap());
    assert_eq!(link::unpack(&format!("#work=1.{data}")).unwrap_err(), "What a link unpacks to can be at most 50 MB.");
}

#[test]
fn a_cut_or_mangled_link_never_opens_as_something_else() {
    let mut random = fastrand::Rng::with_seed(9);
    let content = link::shared(&example(), None).unwrap();
    let whole = link::pack(&content).unwrap();
    for length in 0..whole.len() {
        assert!(link::unpack(&whole[..length]).is_err(), "cut at {length}");
    }
    let carried = glassloop::json::parse(&link::carried(&example(), &begin(""))).unwrap();
    for _ in 0..500 {
        let mut value = carried.clone();
        crate::support::mangle_value(&mut random, &mut value);
        link::open(&link::pack(&value.to_string()).unwrap()).map(|(work, _)| work.settings()).ok();
        let read = link::unpack(&String::from_utf8_lossy(&mangle(&mut random, &whole)));
        assert!(read.is_err() || read == Ok(content.clone()));
        link::open(&link::pack(&String::from_utf8_lossy(&mangle(&mut random, &content))).unwrap()).ok();
    }
}

#[test]
fn a_title_cannot_leave_its_attribute() {
    let snippet = link::iframe("https://example.edu/?a&b", "\"><script>", 600);
    assert!(snippet.starts_with("<iframe src=\"https://example.edu/?a&amp;b\" title=\"&quot;&gt;&lt;script&gt;\" "));
}

#[test]
fn a_qr_code_holds_exactly_the_longest_link_to_scan() {
    assert!(link::qr_code(&"a".repeat(link::LONGEST_TO_SCAN)).is_some());
    assert!(link::qr_code(&"a".repeat(link::LONGEST_TO_SCAN + 1)).is_none());
}

#[test]
fn a_hosted_file_stands_for_the_work_only_while_nothing_has_changed() {
    let mut run = begin("");
    let file = (Work::from_run(&run), run.clone());
    run.stop(0, "");
    assert!(link::is_hosted(&file, &file.0, Some(&run)));
    run.resume(0);
    turn(&mut run, text("More."));
    assert!(!link::is_hosted(&file, &file.0, Some(&run)));
    assert!(link::is_hosted(&file, &file.0, None));
    assert!(!link::is_hosted(&(file.0.clone(), run), &file.0, Some(&file.1)));

    let changes: [fn(&mut Work); 3] = [
        |work| work.lab.system = "Be brief.".into(),
        |work| work.lab.model.as_mut().unwrap().name = "another".into(),
        |work| work.source = Source::Person,
    ];
    for change in changes {
        let mut work = file.0.clone();
        change(&mut work);
        assert!(!link::is_hosted(&file, &work, None));
    }
}

#[test]
fn a_lesson_names_its_pictures_and_its_labs_data() {
    let lesson = Lesson::read(
        "# T\n![A](a.png) `![code](no.png)` [link](no.md)\n\n![B][b]\n\n[b]: <그림 b.svg>\n\
         ```question why\nask = \"![C](c.png)\"\n```\n\
         ```experiment e\nprompt = \"Go.\"\ndata = [\"a.csv\"]\n[[variant]]\nname = \"B\"\ndata = [\"b.csv\"]\n```\n",
    )
    .unwrap();
    assert_eq!(link::files::pictures(&lesson), ["a.png", "그림 b.svg", "c.png"]);
    assert_eq!(link::files::data(&lesson.exercise("e").unwrap().lab), ["a.csv", "b.csv"]);
}

#[test]
fn a_presented_run_knows_where_its_last_move_starts_and_how_it_can_go_on() {
    let mut run = begin("max_turns = 1");
    assert_eq!(run.first_row_of_last_move(), Some(0));
    run.stop(0, "");
    assert_eq!([Source::Model, Source::Script].map(|source| run.can_retry(source)), [true, false]);
    run.resume(0);
    request(&mut run);
    run.reply(0, sum("1+1"), Default::default());
    assert_eq!(run.first_row_of_last_move(), Some(run.rows().len() - 1));
    run_tools(&mut run);
    assert_eq!(run.first_row_of_last_move(), None);
    assert!(!run.can_retry(Source::Model));
    assert_eq!([Source::Model, Source::Recording].map(|source| run.can_have_more_turns(source)), [true, false]);
}
